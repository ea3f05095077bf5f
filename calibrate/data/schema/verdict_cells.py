"""The numbers, text and failures in the columns of a verdict table."""

import math
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from calibrate.core.messages import msg
from calibrate.core.records import FAILURE_KINDS, Dataset
from calibrate.core.scales import BINARY
from calibrate.data.cells import (
    Numbers,
    as_typed,
    categories,
    numbers,
    quoted,
)
from calibrate.data.schema.failed_calls import NO_FAILURE
from calibrate.data.schema.profiles import (
    Stated,
)
from calibrate.data.sheet_cells import opening_score, read_column
from calibrate.data.table import (
    Table,
)
from calibrate.data.words import plain


def _numbers(table: Table, name: str) -> Numbers:
    return numbers(table.frame[name]) if name in table else np.full(len(table.frame), np.nan)


def score_numbers(cells: pd.Series, given: Stated, dataset: Dataset) -> Numbers:
    """`4/5` and `80%` are 4 and 80 where a scale, range or threshold says so, and else 0.8."""
    values = numbers(cells)
    if pd.api.types.is_numeric_dtype(cells):
        return values
    scale, top = given.scale or dataset.scale, (given.score_range or (0, 1))[1]
    highest_grade = int(scale.labels[-1]) if scale.task == "graded" else None
    unusual = np.isinf(values) | as_typed(cells).str.contains("[%％]").to_numpy(bool)
    texts = categories(cells[unusual])
    read = []
    for value, most in map(opening_score, texts.categories):
        as_written = math.isnan(most) or most in (top, highest_grade)
        as_written = as_written or (top == 1 and (given.score_threshold or 0) > 1)
        read.append(value if as_written else top * value / most if most else math.nan)
    found = np.array([*read, math.nan])[texts.codes]
    values[unusual] = np.where(np.isnan(found), values[unusual], found)
    return values


def scores_in(table: Table, given: Stated, dataset: Dataset) -> Numbers:
    """A yes-or-no metric writes its scores as true and false."""
    if "score" not in table:
        return np.full(len(table.frame), np.nan)
    scores = score_numbers(table.frame["score"], given, dataset)
    if (words := np.isinf(scores)).any():
        said = read_column(table.only(words).values("score"), BINARY, {})
        scores[words] = np.where(said.isna(), np.inf, said == "pass")
    return scores


def text_in(table: Table, name: str) -> Any:
    if name not in table:
        return pd.array([], dtype="str").take(np.full(len(table.frame), -1), allow_fill=True)
    text = as_typed(table.frame[name])
    return text.mask(text == "").array


def repeats_in(table: Table) -> NDArray[np.int64]:
    repeats = np.nan_to_num(_numbers(table, "repeat"), nan=0, posinf=-1, neginf=-1)
    if (wrong := (repeats < 0) | (repeats > 1e9) | (repeats != np.floor(repeats))).any():
        problem = msg("'repeat' is {value}", value=quoted(table.values("repeat")[wrong][:1]))
        raise table.error(wrong, problem, msg("Number the repeats 0, 1, 2 and so on."))
    return repeats.astype(np.int64)


def confidences_in(table: Table) -> Numbers:
    confidences = _numbers(table, "confidence")
    if (wrong := (confidences < 0) | (confidences > 1 + 1e-6)).any():
        problem = msg(
            "'confidence' is {value}", value=quoted(table.values("confidence")[wrong][:1])
        )
        fix = msg("Write a number from 0 to 1 or a percentage such as 85%, or rename the column.")
        raise table.error(wrong, problem, fix)
    return np.minimum(confidences, 1)


def failures_in(table: Table) -> NDArray[np.int8]:
    def kind(word: str) -> int:
        if word in NO_FAILURE:
            return -1
        return FAILURE_KINDS.index(word if word in FAILURE_KINDS else "error")

    written = table.values("failure")
    kinds = [kind(plain(text)) for text in written.categories.tolist()]
    return np.array([*kinds, -1], np.int8).take(written.codes)
