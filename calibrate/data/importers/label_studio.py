"""Label Studio's exports (JSON, JSON_MIN and CSV) as labels."""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import pandas as pd

from calibrate.core.errors import InputError
from calibrate.core.label_queue import SKIP
from calibrate.core.messages import joined, msg, plural
from calibrate.core.scales import Scale
from calibrate.data.cells import Mask, cell_text, quoted, translate
from calibrate.data.column_names import LABELS, SAMPLES, column_key, keys_of
from calibrate.data.formats.json_files import records_table
from calibrate.data.importers.importer import Importer, LabelExport
from calibrate.data.importers.joint_forms import CONTROL, objects_in
from calibrate.data.options import ReadOptions, column_option
from calibrate.data.schema.blind_codes import dev_only_ids, open_codes
from calibrate.data.schema.judged_text import JUDGED, recorded_fingerprints
from calibrate.data.schema.label_notes import (
    COMMENT,
    CRITERION,
    NOTES,
    QUEUE,
    notes_in,
    queue_mark,
    with_notes,
)
from calibrate.data.schema.label_rows import (
    holds_labels,
    infer_scale,
    on_scale,
    settle,
    with_skips,
)
from calibrate.data.table import Table, matching_column
from calibrate.data.words import own_word, plain

_BOOKKEEPING = {"id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time"}
_LABEL_FIELDS = ("choices", "rating", "selected", "number")
_SIDES = {"left": "a", "right": "b"}
_COLUMNS = ["id", "rater", "label", "shown_order", "updated", "skipped", *NOTES]


def tasks_table(tasks: Iterable[Mapping[str, Any]], name: str) -> Table:
    """The tasks that a server exports, as the table that a file of them would be."""
    table = records_table(name, enumerate(tasks, 1), "task")
    nothing = pd.DataFrame(columns=["id", "label"], dtype="str")
    return table if len(table.frame) else Table(name, nothing)


def _own_columns(table: Table) -> dict[str, str]:
    """Label Studio's name for each of its columns, which a spreadsheet may have restyled."""
    return {
        column: name
        for name in (*_BOOKKEEPING, "annotations", "shown_order", "data.shown_order")
        if (column := matching_column(name, table.frame.columns))
    }


def _is_export(table: Table) -> bool:
    own = set(_own_columns(table).values())
    full = "annotations" in own and any(plain(name)[:5] == "data." for name in table.frame.columns)
    return full or {"annotation_id", "annotator", "id"} <= own


def _read_export(
    table: Table, scale: Scale | None, options: ReadOptions, pairs: bool
) -> tuple[Table, Scale, frozenset[str]]:
    """The server accepts anything, so what is invalid is only counted."""
    table = replace(table, frame=table.frame.rename(columns=_own_columns(table)))
    flat = "annotation_id" in table
    field = "item_id" if flat else "data.item_id"
    table, scale = open_codes(table, field, scale)
    rows = _flat_annotations(table, scale, options) if flat else _annotations(table, options)
    if own_word(SKIP, options.label_words) is None:  # A page of several questions offers it.
        chose_skip = rows.values("label") == SKIP
        rows = replace(rows, frame=rows.frame.assign(skipped=rows.frame["skipped"] | chose_skip))
    skipped = rows.frame["skipped"].to_numpy(bool)
    empty = rows.values("label").isna() & ~skipped
    # In a queue a skip counts, as the worst case.
    rows = replace(rows, frame=rows.frame.assign(label=rows.frame["label"].mask(skipped).array))
    skipped = skipped & translate(rows.values(QUEUE), queue_mark).isna()
    _left_out(rows, skipped, msg("skipped"))
    _left_out(rows, empty, msg("empty"))
    rows = rows.only(~skipped & ~empty)

    words = options.label_words
    if scale is None:
        if rows.frame["label"].astype("str").str.endswith(" stars").any():
            raise InputError(
                msg(
                    "{table}: these are ratings, and grades need a declared scale. Give the "
                    "lowest and highest, such as `--scale 1-5`, or `scale: 1-5` in a study file.",
                    table=table.name,
                )
            )
        scale = infer_scale(rows, words, pairs)
    read, invalid = on_scale(rows, scale, words)
    why = msg(
        "{labels} is not on the scale {scale}. Say what a word means with `--label-word "
        "YOURS=OURS` (`label_words` in a study or in Python).",
        labels=quoted(rows.frame["label"][invalid].unique()),
        scale=scale,
    )
    _left_out(rows, invalid, msg("invalid"), joined(": ", why))
    read = with_skips(read, read.frame["skipped"].to_numpy(bool))
    read = read.only(read.frame["label"].notna().to_numpy())
    return _settled(_latest(read), scale), scale, dev_only_ids(table, field)


def _left_out(rows: Table, which: Mask, kind: str, ending: str = ".") -> None:
    if which.any():
        said = plural(
            "{n:,} {kind} annotation left out, on {ids}",
            "{n:,} {kind} annotations left out, on {ids}",
            int(which.sum()),
            kind=kind,
            ids=quoted(rows.frame["id"][which].unique()),
        )
        rows.warn(joined(said, ending))


def _settled(rows: Table, scale: Scale) -> Table:
    """A task's annotations share its row number, so their notes are found by position."""
    notes = notes_in(rows, recorded_fingerprints(rows)).reset_index(drop=True)
    settled = settle(rows, scale, {})
    by_position = replace(rows, frame=rows.frame.reset_index(drop=True), warnings=[])
    noted = with_notes(settle(by_position, scale, {}), notes)
    return replace(settled, frame=noted.frame.set_axis(settled.frame.index))


IMPORTER = Importer(labels=LabelExport(_is_export, _read_export))


def _latest(rows: Table) -> Table:
    """A rater who labels an item again has changed their mind."""
    frame = rows.frame.reset_index(drop=True)
    by_time = frame.sort_values("updated", kind="stable", na_position="first")
    last = by_time.groupby(["id", "rater"], dropna=False)["label"].transform("last")
    outdated = (frame["label"] != last.sort_index()).to_numpy()
    if outdated.any():
        rows.warn(
            plural(
                "{n:,} annotation left out because the same rater later gave another "
                "label, on {ids}.",
                "{n:,} annotations left out because the same rater later gave another "
                "label, on {ids}.",
                int(outdated.sum()),
                ids=quoted(frame["id"][outdated].unique()),
            )
        )
    return replace(rows, frame=rows.frame[["id", "rater", "label", *NOTES]]).only(~outdated)


def _item_ids(table: Table, prefix: str, options: ReadOptions) -> list[Any]:
    """The samples' ids. The task's own `id` is only Label Studio's counter."""
    fields = {
        name[len(prefix) :]: name for name in table.frame.columns if plain(name).startswith(prefix)
    }
    named = [str(options.columns.get("id", "item_id")), "item_id", *(["id"] if prefix else [])]
    for name in [*named, *sorted(LABELS["id"][1])]:
        if field := matching_column(name, fields):
            return list(table.values(fields[field]))
    if table.frame.empty:
        return []
    raise InputError(
        msg(
            "{table}: the tasks have no 'item_id' to say which sample each is; their fields are "
            "{fields}. Name the field with {option}. If your field is called 'id', export as "
            "JSON: the other formats overwrite it.",
            table=table.name,
            fields=quoted(fields, 20),
            option=column_option("id", "YOUR_FIELD"),
        )
    )


def _control(table: Table, controls: list[str], options: ReadOptions) -> str:
    """Which question of the project is the label."""
    named = options.columns.get("label")
    if control := matching_column(str(named or CONTROL), controls):
        return control
    if len(controls) > 1 or (named and controls):
        raise InputError(
            msg(
                "{table}: the label could be in {controls}. Name one with {option}.",
                table=table.name,
                controls=quoted(controls),
                option=column_option("label", "YOUR_CONTROL"),
            )
        )
    return controls[0] if controls else CONTROL


def _answers(annotation: dict[str, Any]) -> list[tuple[str, str]]:
    """Each control that holds something like a label, and what it holds."""
    return [
        (str(result.get("from_name")), label)
        for result in objects_in(annotation.get("result"))
        if isinstance(result.get("value"), dict) and (label := _label(result["value"]))
    ]


def _label(value: dict[str, Any]) -> str | None:
    field = next((field for field in _LABEL_FIELDS if value.get(field) is not None), None)
    if field is None:
        return None
    if isinstance(value[field], list):
        return " + ".join(map(str, value[field]))
    text = cell_text(value[field]) or ""
    if field == "rating":
        return f"{text} stars"  # so that one star is never taken for the 1 that means pass
    return _SIDES.get(text, text)


def _comment(value: Any) -> str:
    """A text area holds a list of texts. A flat export has one bare, and several as JSON."""
    if isinstance(value, str) and value.startswith(('{"text"', '["')):
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    if isinstance(value, dict):
        value = value.get("text")
    return "\n".join(map(str, value)) if isinstance(value, list) else cell_text(value) or ""


def _rows(table: Table, rows: list[tuple[Any, ...]], numbers: list[Any]) -> Table:
    frame = pd.DataFrame(rows, pd.Index(numbers, dtype=int), _COLUMNS, dtype=object)
    return replace(table, frame=frame)


def _annotations(table: Table, options: ReadOptions) -> Table:
    ids = _item_ids(table, "data.", options)
    tasks = table.frame.reindex(columns=["annotations", "data.shown_order"])
    asked = zip(*(table.values(f"data.{name}") for name in (CRITERION, JUDGED, QUEUE)), strict=True)
    found = [
        (number, item, order, notes, annotation, _answers(annotation))
        for item, notes, (number, annotations, order) in zip(
            ids, asked, tasks.itertuples(), strict=True
        )
        for annotation in objects_in(annotations)
    ]
    controls = dict.fromkeys(control for *_, answers in found for control, _ in answers)
    control = _control(table, list(controls), options)
    rows = []
    for _, item, order, notes, annotation, answers in found:
        user = annotation.get("completed_by")
        rater = user.get("email") or user.get("id") if isinstance(user, dict) else user
        label = " + ".join(dict.fromkeys(label for name, label in answers if name == control))
        updated = str(annotation.get("updated_at") or "")
        skipped = bool(annotation.get("was_cancelled"))
        comment = "\n".join(
            _comment(result.get("value"))
            for result in objects_in(annotation.get("result"))
            if result.get("from_name") == COMMENT
        )
        rows.append(
            (item, cell_text(rater), label, order, updated, skipped, *notes[:2], comment, notes[2])
        )
    return _rows(table, rows, [number for number, *_ in found])


def _flat_label(cell: Any) -> str:
    """A rating or a pairwise choice is a list of objects, and in CSV the JSON text of one."""
    text = cell_text(cell) or ""
    try:
        value = json.loads(text) if text.startswith(("[{", "{")) else text
    except (ValueError, RecursionError):
        return text
    parts = [value] if isinstance(value, dict) else objects_in(value)
    return " + ".join(filter(None, map(_label, parts))) if parts else text


def _flat_annotations(table: Table, scale: Scale | None, options: ReadOptions) -> Table:
    table = table.only(~table.values("annotation_id").isna())  # a blank one is an untouched task
    ids = _item_ids(table, "", options)
    sample_keys = keys_of({name: ranks for name, ranks in SAMPLES.items() if name != "label"})
    labels = {
        name: [_flat_label(cell) for cell in table.frame[name].tolist()]
        for name in table.frame.columns
        if name not in (*_BOOKKEEPING, CRITERION, JUDGED, QUEUE)
        and column_key(name) not in sample_keys
    }
    named = matching_column(str(options.columns.get("label", CONTROL)), labels)
    controls = [named] if named else _flat_controls(labels, scale, options)
    if not controls and ids:
        raise table.lacks(msg("label"), msg("Grades also need their scale, such as `--scale 1-5`."))
    chosen = labels.get(_control(table, controls, options), [])
    names = ("annotator", "shown_order", "updated_at", CRITERION, JUDGED, COMMENT, QUEUE)
    rows = [
        (item, rater, label, order, updated, False, criterion, judged, _comment(comment), queue)
        for item, label, rater, order, updated, criterion, judged, comment, queue in zip(
            ids, chosen, *map(table.values, names), strict=True
        )
    ]
    return _rows(table, rows, list(table.frame.index))


def _flat_controls(
    labels: dict[str, list[str]], scale: Scale | None, options: ReadOptions
) -> list[str]:
    """A flat export does not tell the project's questions from the task's own fields."""
    return [
        name
        for name, cells in labels.items()
        if any(cell.endswith(" stars") and cell[:-6].isdecimal() for cell in cells)
        or holds_labels(
            pd.Categorical([cell or None for cell in cells]), scale, options.label_words
        )
    ]
