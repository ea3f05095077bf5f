"""Answers' lengths, which stand in for text that cannot be shared."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from calibrate.core.arrays import Floats
from calibrate.core.messages import msg
from calibrate.data.cells import quoted, read_number, trimmed
from calibrate.data.column_names import LENGTHS
from calibrate.data.table import Table

_THOUSANDS = re.compile(r"\d{1,3}([,. '\u00a0\u202f])\d{3}(?:\1\d{3})*")


def answer_lengths(samples: pd.DataFrame, answers: Sequence[str]) -> Floats | None:
    """The characters in each of these columns: counted where there is text, or else as given.

    An unknown length is 0. None if a column has neither text nor lengths.
    """
    if not all(name in samples or f"{name}_length" in samples for name in answers):
        return None
    columns = []
    for name in answers:
        counted = np.full(len(samples), np.nan)
        if name in samples:
            counted = samples[name].astype("str").str.len().to_numpy(float, na_value=np.nan)
        if _stands_in(samples, f"{name}_length"):
            counted = np.where(np.isnan(counted), _read(samples[f"{name}_length"]), counted)
        columns.append(np.nan_to_num(counted))
    return np.column_stack(columns)


def standing_in(samples: pd.DataFrame) -> list[str]:
    """The columns of lengths that are used, because some answer has no text."""
    return [name for name in LENGTHS if _stands_in(samples, name)]


def holds_pairs(samples: pd.DataFrame) -> bool:
    return all(name in samples or f"{name}_length" in samples for name in ("answer_a", "answer_b"))


def warn_of_unreadable_lengths(table: Table, samples: pd.DataFrame) -> None:
    """No error, since such a column may as well be a slice, with `short` and `long`."""
    for name in standing_in(samples):
        cells = samples[name]
        if (unread := cells.notna().to_numpy() & np.isnan(_read(cells))).any():
            table.warn(
                msg(
                    "'{column}' should be a number of characters, but holds {values}. Those "
                    "answers count as of unknown length.",
                    column=table.sources.get(name, name),
                    values=quoted(cells[unread].unique(), limit=3),
                )
            )


def _stands_in(samples: pd.DataFrame, length: str) -> bool:
    text = length.removesuffix("_length")
    return length in samples and (text not in samples or bool(samples[text].isna().any()))


def _read(cells: pd.Series) -> Floats:
    codes, distinct = pd.factorize(trimmed(cells))
    return np.array([*map(_length, distinct.tolist()), np.nan])[codes]


def _length(text: str) -> float:
    # A length is a whole number, so the mark in 1,234 or 1.234 is no decimal point.
    if grouped := _THOUSANDS.fullmatch(text):
        text = text.replace(grouped[1], "")
    number = read_number(text)
    return number if 0 <= number < np.inf else np.nan
