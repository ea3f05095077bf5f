"""Adding labels to the file that keeps them. No label in it is ever lost."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from calibrate.core.errors import InputError
from calibrate.core.messages import msg
from calibrate.data.cells import Mask, quoted, translate
from calibrate.data.column_names import column_key
from calibrate.data.schema.label_notes import CRITERION, distinct_criteria, note_column
from calibrate.data.schema.label_rows import Labels
from calibrate.data.table import Table
from calibrate.labelling.arriving import name_of
from calibrate.labelling.labels_file import NO_LABELS, locked, rewrite, stored_rows
from calibrate.labelling.merge_rows import change_from


@dataclass(frozen=True)
class Merged:
    path: Path
    added: int
    known: int
    """How many of the labels that arrived were in the file already."""
    differing: pd.DataFrame
    """`id`, `rater`, `label` as it arrived, `on_disk`, and `criterion` if there are several."""
    updated: bool
    """Whether the differing labels took the place of those on disk."""
    total: int
    earlier_copy: Path | None
    """Where the file is kept as it was, if anything happened to it but additions."""
    warnings: tuple[str, ...]
    criteria: Mapping[str, int]
    """How many labels the file holds for each criterion that it names."""
    dev_only: bool = False
    """Whether all of the file's labels are marked as of dev items."""


def merge_labels(
    arrived: Sequence[Labels], path: Path, *, update: bool, warnings: Sequence[str] = ()
) -> Merged:
    """Add what is new. Where a rater's label differs, the file's stands unless `update`.

    Each of `arrived` answers a criterion of its own.
    """
    with locked(path):
        warnings = [*warnings, *(warning for part in arrived for warning in part.warnings)]
        return _merge([part for part in arrived if len(part.table)], path, update, warnings)


def _merge(arrived: list[Labels], path: Path, update: bool, warnings: list[str]) -> Merged:
    rows = stored_rows(path)
    on_disk = rows.values(note_column(CRITERION, rows.frame.columns))
    names = distinct_criteria([*map(name_of, arrived), *on_disk.categories])
    several = len(names) > 1
    if several:
        _refuse_unnamed(arrived, rows, on_disk.isna(), names)
        if len(distinct_criteria(on_disk.categories)) == 1:
            warnings.append(
                msg(
                    "{path} now holds labels for several criteria: {names}. A study that reads it "
                    "must list its own under 'criteria'.",
                    path=path,
                    names=quoted(names),
                )
            )
    keys = translate(on_disk, column_key)
    untouched, changes = np.ones(len(keys), bool), []
    for part in arrived:
        own = keys == column_key(name_of(part) or "") if several else untouched
        changes.append(change_from(part, rows.only(own), update))
        untouched = untouched & ~own
    kept = pd.concat([rows.frame[untouched], *(each.kept for each in changes)]).sort_index()
    frame = pd.concat([kept, *(each.incoming for each in changes)], ignore_index=True)
    is_same = not any(len(each.incoming) for each in changes) and kept.equals(rows.frame)
    differing = [
        each.differing.assign(**{CRITERION: name_of(part)} if several else {})
        for part, each in zip(arrived, changes, strict=True)
    ]
    return Merged(
        path,
        added=sum(each.added for each in changes),
        known=sum(each.known for each in changes),
        differing=pd.concat(differing or [NO_LABELS.assign(on_disk="")], ignore_index=True),
        updated=update,
        total=sum(each.total for each in changes)
        + rows.only(untouched).values("label").notna().sum().item(),
        earlier_copy=None if is_same else rewrite(path, rows.frame, frame),
        warnings=tuple(dict.fromkeys([*warnings, *(w for each in changes for w in each.warnings)])),
        criteria=_counts(replace(rows, frame=frame)),
        dev_only="split" in frame and bool(frame["split"].eq("dev").all()),
    )


def _counts(rows: Table) -> dict[str, int]:
    named = rows.values(note_column(CRITERION, rows.frame.columns))
    keys = translate(named, column_key)[rows.values("label").notna()]
    names = distinct_criteria(named.categories)
    return {name: int((keys == column_key(name)).sum()) for name in names}


def _refuse_unnamed(arrived: list[Labels], rows: Table, unnamed: Mask, names: list[str]) -> None:
    """Among several criteria, a label that names none could be counted for the wrong one."""
    if not all(map(name_of, arrived)):
        raise InputError(
            msg(
                "Some labels do not say which of {names} they answer. Import those apart, with "
                "--criterion NAME.",
                names=quoted(names),
            )
        )
    if (unnamed := unnamed & rows.values("label").notna()).any():
        raise rows.error(
            unnamed,
            msg("this label does not say which of {names} it answers", names=quoted(names)),
            msg("Say so in a column 'criterion', or give --out a new file."),
        )
