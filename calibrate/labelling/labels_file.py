"""Adding labels to the file that keeps them. No label in it is ever lost."""

import codecs
import shutil
from dataclasses import dataclass
from datetime import datetime
from hashlib import sha256
from itertools import count
from pathlib import Path
from tempfile import gettempdir

import pandas as pd
from filelock import FileLock

from calibrate.core.errors import InputError
from calibrate.core.scales import Scale
from calibrate.core.text_files import replacing, writing
from calibrate.data.column_names import LABELS, TEXTS, column_key, keys_of
from calibrate.data.formats.write import append_csv
from calibrate.data.importers.registry import label_export_of
from calibrate.data.options import DEFAULT_OPTIONS, FilePath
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
    """Where the file is kept as it was, if anything happened to it but rows being added."""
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


def _merge(arrived: Labels, path: Path, update: bool) -> Merged:
    rows, stored = _on_disk(path, arrived.scale)
    both = arrived.table.merge(stored.rename(columns={"label": "on_disk"}), "left", on=_KEY)
    new = both["on_disk"].isna()
    differs = ~new & (both["label"] != both["on_disk"])
    incoming = arrived.table[(new | (differs & update)).to_numpy()]
    earlier_copy = None
    if len(incoming):
        frame = _joined(rows, incoming.sort_values(_KEY), arrived.dev_only)
        earlier_copy = _rewrite(path, frame)
    return Merged(
        path,
        added=int(new.sum()),
        known=int((~new & ~differs).sum()),
        differing=both[differs].reset_index(drop=True),
        updated=update,
        total=len(stored) + int(new.sum()),
        earlier_copy=earlier_copy,
        warnings=(*arrived.warnings, *_under_two_names(arrived.table, stored, path)),
    )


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
    raters = pd.Series(rows.values("rater")).astype("str").fillna(UNNAMED_RATER)
    keys = pd.MultiIndex.from_arrays([rows.values("id"), raters])
    replaced = keys.isin(pd.MultiIndex.from_frame(incoming[_KEY])) & rows.values("label").notna()
    was_dev = rows.values("id")[replaced & (rows.values("split") == "dev")]
    is_dev = incoming["id"].isin([*dev_only, *was_dev])
    if is_dev.any():
        incoming = incoming.assign(split=is_dev.map({True: "dev", False: None}))
    return pd.concat([rows.frame[~replaced], incoming], ignore_index=True)


def _rewrite(path: Path, frame: pd.DataFrame) -> Path | None:
    """Write the file, first copying it aside unless all of it is still there byte for byte."""
    with replacing(path) as draft:
        append_csv(frame, draft)
        before = path.read_bytes() if path.exists() else b""
        after = draft.read_bytes().removeprefix(codecs.BOM_UTF8)
        if after.startswith(before.removeprefix(codecs.BOM_UTF8)):
            return None
        day = datetime.now().date()
        names = (path.with_stem(f"{path.stem}.before-{day}-{number}") for number in count(1))
        return Path(shutil.copy2(path, next(name for name in names if not name.exists())))
