"""Adding labels to the file that keeps them. No label in it is ever lost."""

import codecs
import shutil
from collections.abc import Mapping, Sequence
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
from calibrate.core.messages import msg
from calibrate.core.text_files import replacing, writing
from calibrate.data.cells import Mask, quoted, translate
from calibrate.data.column_names import LABELS, TEXTS, column_key, keys_of
from calibrate.data.formats.write import append_csv
from calibrate.data.importers.registry import label_export_of
from calibrate.data.options import DEFAULT_OPTIONS, FilePath
from calibrate.data.schema.label_notes import CRITERION, distinct_criteria, note_column
from calibrate.data.schema.label_rows import Labels
from calibrate.data.sources import NoRowsError, load_table
from calibrate.data.table import Table, with_our_names
from calibrate.labelling.arriving import name_of
from calibrate.labelling.merge_rows import NO_LABELS, change_from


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


def labels_path(out: FilePath) -> Path:
    path = Path(out).expanduser()
    if path.suffix.lower() != ".csv":
        raise InputError(
            msg(
                "{path}: labels are gathered in a .csv file. Name one, and bring in labels of "
                "any other format with `calibrate labels import`.",
                path=path,
            )
        )
    return path


def merge_labels(
    arrived: Sequence[Labels], path: Path, *, update: bool, warnings: Sequence[str] = ()
) -> Merged:
    """Add what is new. Where a rater's label differs, the file's stands unless `update`.

    Each of `arrived` answers a criterion of its own.
    """
    # Two commands at once would each write the file without the other's labels.
    lock = f"calibrate-{sha256(bytes(path.resolve())).hexdigest()[:16]}.lock"
    with writing(path), FileLock(Path(gettempdir(), lock), mode=0o666):
        warnings = [*warnings, *(warning for part in arrived for warning in part.warnings)]
        return _merge([part for part in arrived if len(part.table)], path, update, warnings)


def _merge(arrived: list[Labels], path: Path, update: bool, warnings: list[str]) -> Merged:
    rows = _on_disk(path)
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
        earlier_copy=None if is_same else _rewrite(path, rows.frame, frame),
        warnings=tuple(dict.fromkeys([*warnings, *(w for each in changes for w in each.warnings)])),
        criteria=_counts(replace(rows, frame=frame)),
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


def _on_disk(path: Path) -> Table:
    """The file's rows with all of their columns."""
    if not path.exists() or not path.stat().st_size:
        return Table(str(path), NO_LABELS)
    try:
        table = load_table(path, "labels", DEFAULT_OPTIONS)
    except NoRowsError:
        return Table(str(path), NO_LABELS)
    rows = with_our_names(table, LABELS, DEFAULT_OPTIONS)
    holds_samples = not keys_of(TEXTS).isdisjoint(map(column_key, rows.frame.columns))
    if label_export_of(table) or holds_samples or "id" not in rows or "label" not in rows:
        raise InputError(
            msg(
                "{path}: this is not a plain table of id, rater and label, so it is left as it "
                "is. Give --out a new file; `calibrate labels import` can add these labels to "
                "that.",
                path=path,
            )
        )
    return rows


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
