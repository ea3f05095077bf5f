"""Cells of any type as text and numbers, a distinct value at a time."""

import json
import math
import re
from collections.abc import Callable, Iterable
from datetime import datetime, time
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from calibrate.core.messages import listed, msg
from calibrate.core.packed_lists import PackedList
from calibrate.data.words import plain

Mask = NDArray[np.bool_]
Numbers = NDArray[np.float64]

_NUMBER = re.compile(r"([+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[+-]?\d+)?)\s*(%?)")
_NO_NUMBER = frozenset({"", "nan", "na", "n/a", "#n/a", "<na>", "none", "null", "-"})


def cell_text(cell: Any) -> str | None:
    """A cell as a person would type it: 4.0 is `4`, and a list is JSON."""
    if isinstance(cell, str):
        # Half an emoji, which a model's cut-off reply can end in, cannot be stored as it is.
        storable = cell if cell.isascii() else cell.encode(errors="backslashreplace").decode()
        return cell if storable == cell else storable  # No second copy of a long passage.
    if isinstance(cell, PackedList):
        cell = list(cell)
    if isinstance(cell, list | tuple | dict | np.ndarray):
        try:
            return cell_text(json.dumps(cell, ensure_ascii=False, default=jsonable))
        except (TypeError, ValueError):  # keys that JSON cannot hold, or a list inside itself
            return cell_text(str(cell))
    if pd.isna(cell):
        return None
    if isinstance(cell, bool | np.bool_):
        return "true" if cell else "false"
    if (
        isinstance(cell, float | np.floating)
        and float(cell).is_integer()
        and abs(float(cell)) < 2**53
    ):
        return str(int(cell))
    if isinstance(cell, datetime) and cell.time() == time():
        return cell.date().isoformat()
    return cell.decode(errors="backslashreplace") if isinstance(cell, bytes) else str(cell)


def jsonable(value: Any) -> Any:
    """What `json.dumps` should write for a value that it does not know."""
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else cell_text(value)


def may_nest(column: pd.Series) -> bool:
    """Whether cells can be lists, or of mixed types, which cannot be told apart by hashing."""
    return column.dtype == object or isinstance(column.dtype, pd.ArrowDtype)


def as_typed(column: pd.Series) -> pd.Series:
    """A column as text, with every space kept."""
    if isinstance(column.dtype, pd.StringDtype):
        return column.astype("str")
    if may_nest(column):
        return pd.Series([cell_text(cell) for cell in column.tolist()], column.index, dtype="str")
    codes, distinct = pd.factorize(column)
    texts = pd.array([cell_text(cell) for cell in distinct.to_numpy(object)], dtype="str")
    return pd.Series(texts.take(codes, allow_fill=True), column.index)


def trimmed(column: pd.Series) -> pd.Series:
    """A column as text without stray spaces; a blank is missing."""
    text = as_typed(column).str.strip()
    return text.mask(text == "")


def categories(column: pd.Series) -> pd.Categorical:
    """`trimmed`, as categories in the order in which they first appear."""
    if may_nest(column) and pd.api.types.infer_dtype(column) != "string":
        column = as_typed(column)
    codes, distinct = pd.factorize(column)
    return _recoded(codes, trimmed(pd.Series(distinct)))


def translate(values: pd.Categorical, read: Callable[[str], str | None]) -> pd.Categorical:
    """Apply `read` once to each distinct value."""
    return _recoded(values.codes, pd.Series(map(read, values.categories.tolist()), dtype="str"))


def _recoded(codes: NDArray[Any], meanings: pd.Series) -> pd.Categorical:
    new_codes, distinct = pd.factorize(meanings)
    return from_codes(np.append(new_codes, -1)[codes], distinct)


def from_codes(codes: NDArray[Any], names: Any) -> pd.Categorical:
    """Categories from positions in `names`; -1 is missing."""
    return pd.Categorical.from_codes(codes, pd.Index(names, dtype="str"), validate=False)


def read_number(text: str) -> float:
    """A number with a decimal point or comma, or a percentage. NaN for none, inf for other text."""
    word = plain(text).replace("−", "-")
    if number := _NUMBER.fullmatch(word):
        return float(number[1].replace(",", ".")) / (100 if number[2] else 1)
    return math.nan if word in _NO_NUMBER else math.inf


def numbers(column: pd.Series) -> Numbers:
    """`read_number` of each cell."""
    if column.dtype == np.float64:
        return column.to_numpy(copy=True)
    text = trimmed(column)
    try:
        return np.asarray(pc.cast(pa.array(text.str.replace(",", ".")), pa.float64())).copy()
    except pa.ArrowInvalid:
        codes, distinct = pd.factorize(text)
        return np.array([*map(read_number, distinct.tolist()), math.nan])[codes]


def quoted(texts: Iterable[Any], limit: int = 5) -> str:
    """A few values for a message, each on one line and cut short."""
    values = [str(text) for text in texts]
    shown = [repr(text if len(text) <= 60 else text[:57] + "...") for text in values[:limit]]
    names = listed(msg("'{text}'", text=each[1:-1]) if each[0] == "'" else each for each in shown)
    if len(values) <= limit:
        return names
    return msg("{names} and {more:,} more", names=names, more=len(values) - limit)
