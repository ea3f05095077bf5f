"""The slices of a card, from the columns that its versions have."""

from collections.abc import Mapping, Sequence

import pandas as pd

from calibrate._estimate.figures import Part
from calibrate.core.errors import InputError
from calibrate.core.messages import msg
from calibrate.core.records import EARLIER_TURNS
from calibrate.data.column_names import TEXTS
from calibrate.data.words import plain
from calibrate.metrics.slices import BLANK, MAX_SLICE_VALUES

_TEXT_COLUMNS = (*TEXTS, "contexts", "reference", "relevant_contexts", EARLIER_TURNS)


def parts_by(columns: Sequence[str], versions: Mapping[str, pd.DataFrame]) -> list[Part]:
    """The tables have a row for each item of one shared list, with no `id` where a version lacks
    the item. A version without the column takes each item's value from the others."""
    parts = []
    for column in dict.fromkeys(columns):
        if column in _TEXT_COLUMNS:
            raise InputError(
                msg("'{column}' holds text. Slice by a column of categories.", column=column)
            )
        own = {name: table[column] for name, table in versions.items() if column in table}
        borrowed = pd.concat(own.values()).groupby(level=0).first()
        cells = {
            name: own.get(name, borrowed).astype("str").fillna(BLANK).where(table["id"].notna())
            for name, table in versions.items()
        }
        spelling = _usual_spellings(pd.concat(cells.values()))
        cells = {name: each.map(spelling) for name, each in cells.items()}
        values = sorted(pd.concat(cells.values()).dropna().unique())
        if len(values) > MAX_SLICE_VALUES:
            raise InputError(
                msg(
                    "'{column}' has {count:,} different values, and at most {most} make sense as "
                    "slices. Slice by a column of categories.",
                    column=column,
                    count=len(values),
                    most=MAX_SLICE_VALUES,
                )
            )
        parts += [
            Part(column, value, {name: (each == value).to_numpy() for name, each in cells.items()})
            for value in values
        ]
    return parts


def _usual_spellings(cells: "pd.Series[str]") -> dict[str, str]:
    """If `EN` in one version and `en` in another were two slices, neither would be compared."""
    usual: dict[str, str] = {}
    commonest_first = cells.value_counts(sort=False).sort_values(ascending=False, kind="stable")
    return {cell: usual.setdefault(plain(cell), cell) for cell in map(str, commonest_first.index)}
