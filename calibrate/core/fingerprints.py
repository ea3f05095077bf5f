"""Short names for the content of tables, so that a certificate can say what it rests on.

Row order, file format and encoding leave a fingerprint as it is.
"""

from collections.abc import Iterable
from hashlib import sha256

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from calibrate.core.records import Dataset

Hashes = NDArray[np.uint64]

VERDICT_CONTENT = ("id", "order", "repeat", "verdict", "score", "confidence", "probe", "probe_side")


def row_hashes(table: pd.DataFrame) -> Hashes:
    """A number for each row, equal for rows of equal content."""
    lists = table.columns[table.dtypes == "object"]
    flat = table.assign(**{name: table[name].map(_joined, na_action="ignore") for name in lists})
    return np.asarray(pd.util.hash_pandas_object(flat, index=False), dtype=np.uint64)


def fingerprint(table: pd.DataFrame) -> str:
    return sha256(np.sort(row_hashes(table)).astype("<u8").tobytes()).hexdigest()[:16]


def label_rows(dataset: Dataset) -> pd.DataFrame:
    """The labels without their raters' names, on which no gate depends."""
    return dataset.labels[["id", "label"]]


def verdict_rows(table: pd.DataFrame, judge: str, dataset: Dataset) -> pd.DataFrame:
    """What a judge said about the labelled items. A failed call counts as an absent one."""
    rows = table.loc[(table["judge"] == judge) & table["failure"].isna(), list(VERDICT_CONTENT)]
    return rows[rows["id"].isin(dataset.labels["id"])].astype({"repeat": "int64"})


def _joined(cell: str | Iterable[str]) -> str:
    return cell if isinstance(cell, str) else "\x1f".join(cell)
