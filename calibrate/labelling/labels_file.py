"""Adding labels to the file that keeps them. No label in it is ever lost."""

import codecs
import shutil
from dataclasses import dataclass, replace
from datetime import datetime
from hashlib import sha256
from itertools import count
from pathlib import Path
from tempfile import gettempdir

import numpy as np
import pandas as pd
from filelock import FileLock

from calibrate.core.errors import InputError
from calibrate.core.scales import Scale
from calibrate.core.text_files import replacing, writing
from calibrate.data.cells import quoted
from calibrate.data.column_names import LABELS, TEXTS, column_key, keys_of
from calibrate.data.formats.write import append_csv
from calibrate.data.importers.registry import label_export_of
from calibrate.data.options import DEFAULT_OPTIONS, FilePath
from calibrate.data.schema.judged_text import JUDGED, changed_columns, refuse_other_text
from calibrate.data.schema.label_notes import CRITERION, NOTES, distinct_criteria, note_column
from calibrate.data.schema.label_rows import UNNAMED_RATER, Labels
from calibrate.data.schema.labels import read_labels
from calibrate.data.sources import NoRowsError, load_table
from calibrate.data.table import Table, with_our_names

_KEY = ["id", "rater"]


@dataclass(frozen=True)
class Merged:
    path: Path
    added: int
    known: int
    """How many of the labels that arrived were in the file already."""
    differing: pd.DataFrame
    """`id`, `rater`, `label` as it arrived, and `on_disk`."""
    updated: bool
    """Whether the differing labels took the place of those on disk."""
    total: int
    earlier_copy: Path | None
    """Where the file is kept as it was, if anything happened to it but additions."""
    warnings: tuple[str, ...]


def labels_path(out: FilePath) -> Path:
    path = Path(out).expanduser()
    if path.suffix.lower() != ".csv":
        raise InputError(
            f"{path}: labels are gathered in a .csv file. Name one, and bring in labels of any "
            "other format with `calibrate labels import`."
        )
    return path


def merge_labels(arrived: Labels, path: Path, *, update: bool) -> Merged:
    """Add what is new. Where a rater's label differs, the file's stands unless `update`."""
    # Two commands at once would each write the file without the other's labels.
    lock = f"calibrate-{sha256(bytes(path.resolve())).hexdigest()[:16]}.lock"
    with writing(path), FileLock(Path(gettempdir(), lock), mode=0o666):
        return _merge(arrived, path, update)


def refuse_a_mixture(labels: pd.DataFrame, where: str) -> None:
    """One file holds the answers to one question, about one text under each id."""
    if len(criteria := distinct_criteria(labels.get(CRITERION, []))) > 1:
        raise InputError(
            f"{where}: these labels answer different questions: {quoted(criteria)}. Give each its "
            f"own --out file. If they are one question, give them one name under '{CRITERION}'."
        )
    if JUDGED in labels:
        refuse_other_text(
            labels,
            labels,
            what=f"{where}: some of these labels",
            where="others under the same id",
            fix="Give each version of the answers its own --out file.",
        )


def _merge(arrived: Labels, path: Path, update: bool) -> Merged:
    rows, stored = _on_disk(path, arrived.scale)
    labels, stored = (_with_every_note(table) for table in (arrived.table, stored))
    _refuse_misfits(labels, rows, stored, update)
    earlier = labels[_KEY].merge(stored, "left", on=_KEY)
    new = earlier["label"].isna()
    other_text = [
        bool(changed_columns(*pair)) for pair in zip(earlier[JUDGED], labels[JUDGED], strict=True)
    ]
    differs = ~new & ((labels["label"] != earlier["label"]) | np.array(other_text, bool))
    incoming, known = labels[new | (differs & update)], labels[~new & ~differs]
    frame = _with_notes_added(rows, known, update)
    earlier_copy = None
    if len(incoming) or not frame.equals(rows.frame):
        frame = _joined(replace(rows, frame=frame), incoming.sort_values(_KEY), arrived.dev_only)
        earlier_copy = _rewrite(path, rows.frame, frame)
    return Merged(
        path,
        added=int(new.sum()),
        known=len(known),
        differing=labels[[*_KEY, "label"]]
        .assign(on_disk=earlier["label"])[differs]
        .reset_index(drop=True),
        updated=update,
        total=len(stored) + int(new.sum()),
        earlier_copy=earlier_copy,
        warnings=(*arrived.warnings, *_under_two_names(labels, stored, path)),
    )


def _with_every_note(labels: pd.DataFrame) -> pd.DataFrame:
    return labels.reindex(columns=[*_KEY, "label", *NOTES]).astype("str").reset_index(drop=True)


def _refuse_misfits(labels: pd.DataFrame, rows: Table, stored: pd.DataFrame, update: bool) -> None:
    """With `update`, a rater's label of the new text takes the place of theirs of the old."""
    if labels[CRITERION].notna().any():
        on_disk = rows.values(note_column(CRITERION, rows.frame.columns)).categories
        criteria = pd.DataFrame({CRITERION: [*on_disk, *labels[CRITERION].unique()]})
        refuse_a_mixture(criteria, f"{rows.name} and what arrived")
    again = pd.MultiIndex.from_frame(stored[_KEY]).isin(pd.MultiIndex.from_frame(labels[_KEY]))
    refuse_other_text(
        labels,
        stored[~(again & update)],
        what="The labels that arrived",
        where=f"those in {rows.name}",
        fix="Give each version of the answers its own --out file. If the old text is gone for "
        "good, --update replaces the same rater's labels; delete those of other raters.",
    )


def _with_notes_added(rows: Table, known: pd.DataFrame, update: bool) -> pd.DataFrame:
    """A label that arrives again may bring notes. One on disk gives way only with `update`."""
    frame = rows.frame.copy()
    notes = known.set_index(_KEY).reindex(_keys(rows)).set_axis(frame.index)
    for note in NOTES:
        column = note_column(note, frame.columns)
        on_disk = pd.Series(rows.values(column), frame.index).astype("str")
        taken = notes[note].notna() & (on_disk.isna() | ((on_disk != notes[note]) & update))
        if (taken := taken & rows.values("label").notna()).any():
            frame[column] = notes[note].where(taken, frame.get(column))
    return frame


def _keys(rows: Table) -> pd.MultiIndex:
    raters = pd.Series(rows.values("rater")).astype("str").fillna(UNNAMED_RATER)
    return pd.MultiIndex.from_arrays([pd.Series(rows.values("id")).astype("str"), raters])


def _under_two_names(arrived: pd.DataFrame, stored: pd.DataFrame, path: Path) -> list[str]:
    """The server names a rater by email and its export files by number."""
    labels = pd.concat([arrived, stored])
    numbered = set(labels["id"][labels["rater"].str.isdecimal()])
    if numbered.isdisjoint(labels["id"][labels["rater"].str.contains("@")]):
        return []
    return [
        f"{path}: some items have labels from both a numbered rater and an email address. If one "
        "project was both pulled and imported from an export, each person now counts twice: "
        "delete the numbered rows."
    ]


def _on_disk(path: Path, scale: Scale) -> tuple[Table, pd.DataFrame]:
    """The file's rows with all of their columns, and the labels that they hold."""
    nothing = pd.DataFrame(columns=[*_KEY, "label"], dtype="str")
    if not path.exists() or not path.stat().st_size:
        return Table(str(path), nothing), nothing
    try:
        table = load_table(path, "labels", DEFAULT_OPTIONS)
    except NoRowsError:
        return Table(str(path), nothing), nothing
    rows = with_our_names(table, LABELS, DEFAULT_OPTIONS)
    holds_samples = not keys_of(TEXTS).isdisjoint(map(column_key, rows.frame.columns))
    if label_export_of(table) or holds_samples or "id" not in rows or "label" not in rows:
        raise InputError(
            f"{path}: this is not a plain table of id, rater and label, so it is left as it is. "
            "Give --out a new file; `calibrate labels import` can add these labels to that."
        )
    try:
        return rows, read_labels(path, scale=scale).table
    except InputError as error:
        raise InputError(
            f"{error}\nThe labels that arrived are on the scale {scale}. If {path} holds the "
            "answers to another question, give --out a new file."
        ) from None


def _joined(rows: Table, incoming: pd.DataFrame, dev_only: frozenset[str]) -> pd.DataFrame:
    arriving = pd.MultiIndex.from_frame(incoming[_KEY])
    replaced = _keys(rows).isin(arriving) & rows.values("label").notna()
    headers = {note: note_column(note, rows.frame.columns) for note in NOTES}
    blank = [note for note in NOTES if incoming[note].isna().all()]
    incoming = incoming.drop(columns=blank).rename(columns=headers)
    was_dev = rows.values("id")[replaced & (rows.values("split") == "dev")]
    is_dev = incoming["id"].isin([*dev_only, *was_dev])
    if is_dev.any():
        incoming = incoming.assign(split=is_dev.map({True: "dev", False: None}))
    return pd.concat([rows.frame[~replaced], incoming], ignore_index=True)


def _rewrite(path: Path, before: pd.DataFrame, after: pd.DataFrame) -> Path | None:
    """Write the file, first copying it aside unless all of it is still there as it was written."""
    with replacing(path) as draft:
        append_csv(after[before.columns], draft)
        old = path.read_bytes().removeprefix(codecs.BOM_UTF8) if path.exists() else b""
        whole = draft.read_bytes().removeprefix(codecs.BOM_UTF8).startswith(old)
        draft.write_bytes(b"")
        append_csv(after, draft)
        if whole:
            return None
        day = datetime.now().date()
        names = (path.with_stem(f"{path.stem}.before-{day}-{number}") for number in count(1))
        return Path(shutil.copy2(path, next(name for name in names if not name.exists())))
