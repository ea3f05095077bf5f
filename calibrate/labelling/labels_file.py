"""The CSV file in which labels are gathered: reading it whole, and writing it safely."""

import codecs
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from hashlib import sha256
from itertools import count
from pathlib import Path
from tempfile import gettempdir

import pandas as pd
from filelock import FileLock

from calibrate.core.errors import InputError
from calibrate.core.messages import msg
from calibrate.core.text_files import replacing, writing
from calibrate.data.column_names import LABELS, TEXTS, column_key, keys_of
from calibrate.data.formats.write import append_csv
from calibrate.data.importers.registry import label_export_of
from calibrate.data.options import DEFAULT_OPTIONS, FilePath
from calibrate.data.sources import NoRowsError, load_table
from calibrate.data.table import Table, with_our_names

NO_LABELS = pd.DataFrame(columns=["id", "rater", "label"], dtype="str")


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


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Two commands at once would each write the file without the other's labels."""
    lock = f"calibrate-{sha256(bytes(path.resolve())).hexdigest()[:16]}.lock"
    with writing(path), FileLock(Path(gettempdir(), lock), mode=0o666):
        yield


def stored_rows(path: Path) -> Table:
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


def rewrite(path: Path, before: pd.DataFrame, after: pd.DataFrame) -> Path | None:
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
