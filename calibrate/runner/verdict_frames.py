"""Between the runner's rows and the tables of the other layers."""

from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any

import pandas as pd

from calibrate.core.packed_lists import unpacked
from calibrate.core.records import VERDICT_COLUMNS, groups_given
from calibrate.judges.interface import Sample

_NUMBERS = {"repeat": "int64", "score": "float64", "confidence": "float64"}
_TYPES = {name: _NUMBERS.get(name, "str") for name in VERDICT_COLUMNS}


def rows_of(samples: pd.DataFrame) -> list[Sample]:
    """Samples as the runner takes them."""
    names = [str(name) for name in samples.columns]
    columns = (column.tolist() for _, column in unpacked(samples).items())
    return [dict(zip(names, cells, strict=True)) for cells in zip(*columns, strict=True)]


def rows_without_labels(samples: pd.DataFrame, labels: pd.DataFrame) -> list[Sample]:
    """A function may put all that it is given in its prompt, and a rater's column is a label."""
    ours = [] if groups_given(samples) else ["group"]
    return rows_of(samples.drop(columns=[*labels["rater"].unique(), *ours], errors="ignore"))


def verdict_frame(rows: Iterable[Mapping[str, Any]]) -> pd.DataFrame:
    """A verdict table, built a part at a time, since a row takes far more memory as a dict."""
    remaining = iter(rows)
    parts = [_part(list(islice(remaining, 2000)))]
    while some := list(islice(remaining, 2000)):
        parts.append(_part(some))
    return pd.concat(parts, ignore_index=True)


def join_frames(tables: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """Verdict tables, asked or recorded, as one."""
    return pd.concat([table.astype(_TYPES) for table in tables], ignore_index=True)


def _part(rows: list[Mapping[str, Any]]) -> pd.DataFrame:
    return pd.DataFrame(
        {name: pd.Series([row[name] for row in rows], dtype=kind) for name, kind in _TYPES.items()}
    )
