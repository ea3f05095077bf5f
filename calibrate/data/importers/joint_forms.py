"""A sheet or a Label Studio task that asks several criteria, as an ordinary table for each.

Where the item's code would stand, it has one for each criterion, with that criterion's own scale
and queue: `faithful=blind1-... relevant=blind1-...`. `judged` lists fingerprints in that order.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from calibrate.core.errors import InputError
from calibrate.core.messages import msg, plural
from calibrate.data.cells import quoted, trimmed
from calibrate.data.column_names import LABELS, column_key, keys_of
from calibrate.data.schema.judged_text import JUDGED
from calibrate.data.schema.label_notes import COMMENT, CRITERION, note_column
from calibrate.data.table import Table, matching_column
from calibrate.data.words import plain

CODE_FIELD, CONTROL = "item_id", "verdict"
"""In Label Studio: the task's field for the code, and the page's control for the label."""

_NAMED_CODE = re.compile(r"\s*([^=]+)=(blind[12]-\w+)", re.IGNORECASE)
_CODE_KEYS = keys_of({"id": LABELS["id"]}) | {column_key(f"data.{CODE_FIELD}")}
_LABEL_KEYS = keys_of({"label": LABELS["label"]})
_BETWEEN_FINGERPRINTS = " | "


def joint_code(codes: Mapping[str, str]) -> str:
    """One cell for the codes of several criteria. A lone one stands bare."""
    named = [f"{name}={code}" for name, code in codes.items()]
    return " ".join(named if named[1:] else codes.values())


def joint_fingerprint(fingerprints: Iterable[str]) -> str:
    return _BETWEEN_FINGERPRINTS.join(fingerprints)


def codes_in(cell: str) -> dict[str, str]:
    """Undo `joint_code`. A bare code has no name, and is left out."""
    return {name.strip(): code for name, code in _NAMED_CODE.findall(cell)}


def numbered(control: str, place: int) -> str:
    """The name of a page's control for the criterion in this place, from 0."""
    return f"{control}_{place + 1}"


def for_each_criterion(table: Table) -> dict[str, Table]:
    """The table as it would be had each criterion been asked alone. Empty for any other table."""
    column = _code_column(table)
    if column is None:
        return {}
    codes = [codes_in(cell) for cell in table.filled(column)]
    names = [*max(codes, key=len)]
    if (damaged := np.array([list(each) != names for each in codes])).any():
        raise table.error(
            damaged,
            msg("the code in '{column}' is not like the others", column=column),
            msg("Copy it back from the sheet as it was sent out, or delete the row."),
        )
    prefix = "data." if plain(column).startswith("data.") else ""
    judged = _fingerprints(table, prefix + JUDGED, len(names))
    is_flat_export = matching_column("annotation_id", table.frame.columns) is not None
    tables = {}
    for place, name in enumerate(names):
        if prefix:
            frame = _from_tasks(table, place)
        else:
            frame = _from_flat_export(table, place) if is_flat_export else _from_sheet(table, name)
        own: dict[str, Any] = {
            prefix + CODE_FIELD if prefix or is_flat_export else "id": [c[name] for c in codes],
            prefix + CRITERION: name,
            prefix + JUDGED: [each[place] for each in judged],
        }
        tables[name] = replace(table, frame=frame.assign(**own))
    return {name: _called(part, name) for name, part in tables.items()}


def _called(part: Table, criterion: str) -> Table:
    return replace(part, name=f"{part.name} ({criterion})", warnings=list(part.warnings))


def _code_column(table: Table) -> str | None:
    for header in table.frame.columns:
        is_text = column_key(header) in _CODE_KEYS and table.frame[header].dtype in ("str", object)
        if is_text and trimmed(table.frame[header]).str.contains("=blind", case=False).any():
            return str(header)
    return None


def _fingerprints(table: Table, header: str, criteria: int) -> list[list[Any]]:
    """A cell that was cleared is not checked, as anywhere else."""
    column = matching_column(header, table.frame.columns) or header
    blank: list[Any] = [None] * criteria
    parts = [
        cell.split(_BETWEEN_FINGERPRINTS) if isinstance(cell, str) else blank
        for cell in table.values(column)
    ]
    if (damaged := np.array([len(each) != criteria for each in parts])).any():
        raise table.error(
            damaged,
            msg("the fingerprint in '{column}' has been changed", column=column),
            msg("Copy it back from the sheet as it was sent out, or delete the row."),
        )
    return parts


def _kept(table: Table, wanted: Callable[[str], bool]) -> pd.DataFrame:
    return table.frame[[header for header in table.frame.columns if wanted(column_key(header))]]


def _from_sheet(table: Table, name: str) -> pd.DataFrame:
    """Its columns are headed `label: NAME` and `comment: NAME`, in any order."""
    own = {
        kind: header
        for header in table.frame.columns
        for kind, _, criterion in [plain(header).partition(":")]
        if column_key(criterion) == column_key(name)
    }
    label = next((header for kind, header in own.items() if column_key(kind) in _LABEL_KEYS), None)
    if label is None:
        raise InputError(
            msg(
                "{table}: no column holds the labels for '{name}'; it has {columns}. Head that "
                "column 'label: {name}'.",
                table=table.name,
                name=name,
                columns=quoted(table.frame.columns, 20),
            )
        )
    comment = own.get(note_column(COMMENT, own), "")
    if (alone := table.values(label).isna() & ~table.values(comment).isna()).any():
        table.warn(
            plural(
                "{n} comment under '{column}' has no label beside it, and is left out ({row}).",
                "{n} comments under '{column}' have no label beside them, and are left out "
                "(the first in {row}).",
                int(alone.sum()),
                column=comment,
                row=table.at(int(alone.argmax())),
            )
        )
    raters = _kept(table, keys_of({"rater": LABELS["rater"]}).__contains__)
    return raters.assign(label=table.frame[label], comment=table.frame.get(comment))


def _from_flat_export(table: Table, place: int) -> pd.DataFrame:
    """A control that nobody has used has no column."""
    own = {
        control: table.frame.get(matching_column(numbered(control, place), table.frame.columns))
        for control in (CONTROL, COMMENT)
    }
    return _kept(table, ("id", "annotator", "annotationid", "updatedat").__contains__).assign(**own)


def _from_tasks(table: Table, place: int) -> pd.DataFrame:
    controls = {numbered(control, place): control for control in (CONTROL, COMMENT)}

    def own_part(annotation: dict[str, Any]) -> dict[str, Any]:
        results = [
            result | {"from_name": controls[name]}
            for result in objects_in(annotation.get("result"))
            if (name := str(result.get("from_name"))) in controls
        ]
        return annotation | {"result": results}

    column = matching_column("annotations", table.frame.columns)
    if column is None:
        raise table.lacks("annotations")
    cells = [list(map(own_part, objects_in(cell))) for cell in table.frame[column]]
    return pd.DataFrame({"annotations": pd.Series(cells, table.frame.index, dtype=object)})


def objects_in(value: Any) -> list[dict[str, Any]]:
    """The objects in what should be a list of them."""
    if value is None or isinstance(value, str | float | int | dict):
        return []
    return [part for part in value if isinstance(part, dict)]
