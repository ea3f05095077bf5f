"""Short names for the content of tables, so that a certificate can say what it rests on.

Row order, file format and encoding leave a fingerprint as it is.
"""

from collections.abc import Callable, Iterable
from hashlib import sha256

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from calibrate.core.records import Dataset

Hashes = NDArray[np.uint64]

VERDICT_CONTENT = ("id", "order", "repeat", "verdict", "score", "confidence", "probe", "probe_side")
_BYTES_AT_ONCE = 4_000_000


def row_hashes(table: pd.DataFrame) -> Hashes:
    """A number for each row, equal for rows of equal content."""
    lists = table.columns[table.dtypes == "object"]
    filled = [name for name in lists if table[name].notna().any()]
    # Hashing copies the text several times, so a large table goes in parts.
    size = sum(column.nbytes for _, column in table.items() if column.dtype == "str")
    size += sum(len(text) for name in filled for cell in table[name].dropna() for text in cell)
    step = 1 + len(table) // (1 + size // _BYTES_AT_ONCE)
    hashes = np.empty(len(table), np.uint64)
    for start in range(0, len(table), step):
        part = table.iloc[start : start + step]
        flat = part.assign(**{name: part[name].map(_joined, na_action="ignore") for name in lists})
        flat = flat.astype(dict.fromkeys(filled, "str"))
        hashes[start : start + step] = pd.util.hash_pandas_object(flat, index=False)
    return hashes


def fingerprint(table: pd.DataFrame) -> str:
    return _digest(row_hashes(table))


def verdict_fingerprints(table: pd.DataFrame, dataset: Dataset) -> Callable[[str], str]:
    """From a judge's name to the fingerprint of its `verdict_rows`. Each id is hashed only once."""
    counted = _counted(table, dataset)
    hashes, judges = row_hashes(_content(table, counted)), table["judge"][counted]
    return lambda judge: _digest(hashes[(judges == judge).to_numpy()])


def with_line_ends(table: pd.DataFrame, end: str) -> pd.DataFrame:
    """The table's text, with `end` at the end of every line."""

    def converted(cell: str | Iterable[str]) -> str:
        return _joined(cell).replace("\r\n", "\n").replace("\n", end)

    return table.map(converted, na_action="ignore").astype("str")


def label_rows(dataset: Dataset) -> pd.DataFrame:
    """The labels without their raters' names, on which no gated figure depends."""
    return dataset.labels[["id", "label"]]


def verdict_rows(table: pd.DataFrame, judge: str, dataset: Dataset) -> pd.DataFrame:
    """What a judge said about the labelled items."""
    return _content(table, _counted(table, dataset) & (table["judge"] == judge))


def member_rows(table: pd.DataFrame, judge: str, dataset: Dataset) -> pd.DataFrame:
    """As `verdict_rows`, but on the whole pool of a queue, which is the same at every look."""
    if dataset.look is None:
        return verdict_rows(table, judge, dataset)
    in_pool = table["id"].isin(dataset.look.queue.pool)
    return _content(table, in_pool & table["failure"].isna() & (table["judge"] == judge))


def _counted(table: pd.DataFrame, dataset: Dataset) -> "pd.Series[bool]":
    """A failed call counts as an absent one."""
    return table["failure"].isna() & table["id"].isin(dataset.labels["id"])


def _content(table: pd.DataFrame, rows: "pd.Series[bool]") -> pd.DataFrame:
    return table[list(VERDICT_CONTENT)][rows].astype({"repeat": "int64"})


def _digest(hashes: Hashes) -> str:
    return sha256(np.sort(hashes).astype("<u8").tobytes()).hexdigest()[:16]


def _joined(cell: str | Iterable[str]) -> str:
    # Always a new string: Arrow leaves a UTF-8 copy inside each string that it reads.
    return cell if isinstance(cell, str) else "\x1f".join([*cell, ""])[:-1]
