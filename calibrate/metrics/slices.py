"""Items divided by a column of the samples."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from calibrate.core.arrays import Flags
from calibrate.core.errors import InputError, suggest
from calibrate.core.messages import msg, sentences
from calibrate.core.policy import Policy
from calibrate.data.schema.samples import find_column
from calibrate.metrics.items import Items

MAX_SLICE_VALUES = 200
BLANK = "(blank)"


@dataclass(frozen=True)
class Slice:
    """The items that share one value of one column."""

    column: str
    value: str
    kept: Flags
    required: bool
    """Whether the policy must hold on this slice too."""

    @property
    def name(self) -> str:
        return f"{self.column}={self.value}"


def find_slices(
    samples: pd.DataFrame, items: Items, columns: Sequence[str], policy: Policy
) -> list[Slice]:
    """The slices that were asked for, and those that the policy requires."""
    required = {
        find_column(samples, name): values for name, values in policy.required_slices.items()
    }
    slices = []
    for column in dict.fromkeys([*(find_column(samples, name) for name in columns), *required]):
        codes, distinct = pd.factorize(
            samples[column].iloc[items.rows].map(str, na_action="ignore").fillna(BLANK), sort=True
        )
        values = [str(value) for value in distinct]
        if len(values) > MAX_SLICE_VALUES:
            raise InputError(
                msg(
                    "The slice column '{column}' has {count:,} different values; at most {most} "
                    "make sense. Slice by a column of categories.",
                    column=column,
                    count=len(values),
                    most=MAX_SLICE_VALUES,
                )
            )
        named = required.get(column, [])
        must_pass = values if named is None else [_value(column, one, values) for one in named]
        slices += [
            Slice(column, value, np.asarray(codes == code), value in must_pass)
            for code, value in enumerate(values)
        ]
    return slices


def _value(column: str, typed: str | int | bool, values: list[str]) -> str:
    text = str(typed).strip()
    alike = [value for value in values if value.casefold() == text.casefold()]
    if text not in values and len(alike) != 1:
        absent = msg(
            "The policy requires the slice {column}={value}, but no labelled test item has that "
            "value.",
            column=column,
            value=typed,
        )
        raise InputError(sentences(absent, suggest(text, values)))
    return text if text in values else alike[0]
