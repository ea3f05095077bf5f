"""A table as it arrived, which can say where each of its rows came from."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from calibrate.core.errors import InputError, suggest
from calibrate.core.messages import msg, quoting_data, sentences
from calibrate.data.candidates import likely_columns
from calibrate.data.cells import Mask, categories, quoted, trimmed
from calibrate.data.column_names import DOUBTFUL_KEYS, Names, column_key
from calibrate.data.options import ReadOptions, column_option
from calibrate.data.places import place, place_in, unit_word
from calibrate.data.questions import about_columns


@dataclass(frozen=True)
class Table:
    """Cells under unique headers. The frame's index holds the row numbers that the user sees."""

    name: str
    frame: pd.DataFrame
    unit: str = "row"
    warnings: list[str] = field(default_factory=list)
    sources: dict[str, str] = field(default_factory=dict)
    """For each of our columns, its header as it arrived; under `rows`, which were picked."""

    def __contains__(self, column: str) -> bool:
        return column in self.frame.columns

    def at(self, position: int) -> str:
        """Such as `row 7`."""
        return place(self.unit, self.frame.index[position])

    def error(self, rows: Mask, problem: str, fix: str) -> InputError:
        """An error that names the first of `rows`, and counts the others."""
        others = int(rows.sum()) - 1
        where = place_in(self.name, self.unit, self.frame.index[int(rows.argmax())])
        if others:
            units = unit_word(self.unit, others)
            problem = msg(
                "{problem} ({others:,} more {units} like it)",
                problem=problem,
                others=others,
                units=units,
            )
        return InputError(msg("{where}: {problem}. {fix}", where=where, problem=problem, fix=fix))

    def warn(self, message: str) -> None:
        self.warnings.append(
            quoting_data(msg("{name}: {message}", name=self.name, message=message))
        )

    def only(self, rows: Mask) -> "Table":
        """The same table with just `rows`."""
        return self if rows.all() else replace(self, frame=self.frame[rows])

    def values(self, column: str) -> pd.Categorical:
        """A column's text without stray spaces. All is missing if there is no such column."""
        if column in self:
            return categories(self.frame[column])
        return pd.Categorical.from_codes(np.full(len(self.frame), -1), pd.Index([], dtype="str"))

    def filled(self, column: str) -> pd.Series:
        """The text, without stray spaces, of a column that every row must fill."""
        if column not in self:
            raise self.lacks(column)
        text = trimmed(self.frame[column])
        if (blank := text.isna().to_numpy()).any():
            fix = msg("Fill it in, or delete the {unit}.", unit=unit_word(self.unit))
            raise self.error(blank, msg("'{column}' is blank", column=column), fix)
        return text

    def lacks(self, column: str, other_fix: str = "") -> InputError:
        """The error for a column that is needed and absent."""
        problem = sentences(
            msg(
                "{table}: no '{column}' column; it has {names}. Rename one, or name it with "
                "{option}.",
                table=self.name,
                column=column,
                names=quoted(self.frame.columns, 20),
                option=column_option(column),
            ),
            other_fix,
        )
        if likely := likely_columns(column, self.frame):
            return about_columns(
                msg("{problem} The likeliest: {names}.", problem=problem, names=quoted(likely)),
                **{column: likely[0]},
            )
        return InputError(problem)


def matching_column(typed: str, columns: Iterable[str]) -> str | None:
    """The one column that `typed` names, whatever its case and spacing."""
    alike = [column for column in columns if column_key(column) == column_key(typed)]
    return typed if typed in alike else alike[0] if len(alike) == 1 else None


def displaced(header: str) -> str:
    """What a column is called once another has been given its name."""
    return f"{header} (original)"


def with_our_names(table: Table, names: Names, options: ReadOptions) -> Table:
    """The table with each of `names` in place of the user's or another tool's name for it."""
    headers = list(table.frame.columns)
    chosen = {
        ours: column
        for ours, theirs in options.columns.items()
        if ours in names and isinstance(theirs, str)
        if (column := matching_column(theirs, headers))
    }
    # A question's text can serve as its id too.
    taken = {column for ours, column in chosen.items() if ours != "id"}
    keys = {column: column_key(column) for column in headers if column not in taken}
    for ours, ranks in names.items():
        if (
            ours not in chosen
            and options.columns.get(ours) != ""
            and (column := _best_column(table, ours, ranks, keys))
        ):
            chosen[ours] = column

    columns = {}
    for header in headers:
        own = displaced(header) if header in chosen else header
        for name in [ours for ours, column in chosen.items() if column == header] or [own]:
            columns[name] = table.frame[header]
    return replace(
        table,
        frame=pd.DataFrame(columns, table.frame.index, copy=False),
        sources=table.sources | chosen,
    )


def _best_column(
    table: Table, ours: str, ranks: tuple[frozenset[str], ...], keys: dict[str, str]
) -> str | None:
    found = [[column for column, key in keys.items() if key in rank] for rank in ranks]
    best = next(filter(None, found), [])
    if len(best) > 1:
        raise about_columns(
            msg(
                "{table}: the columns {names} could each be '{ours}'. Rename all but the right "
                "one, or name it with {option}.",
                table=table.name,
                names=quoted(best),
                ours=ours,
                option=column_option(ours),
            ),
            **{ours: best[0]},
        )
    if not best:
        return None
    # The wrong labels or answers change every metric, so there every other candidate is named.
    candidates = found if ours in ("label", "answer") else found[:2]
    others = [column for rank in candidates for column in rank if column != best[0]]
    if others or keys[best[0]] in DOUBTFUL_KEYS:
        table.warn(
            msg(
                "'{column}' is used as the {ours}{instead}. To use another column, name it with "
                "`--column {ours}=YOUR_COLUMN` (`columns` in a study or in Python).",
                column=best[0],
                ours=ours,
                instead=msg(", not {columns}", columns=quoted(others)) if others else "",
            )
        )
    return best[0]


def check_named_columns(table: Table, ours: Iterable[str], options: ReadOptions) -> None:
    """Refuse a `columns` entry that found nothing: a mistyped `group` would go unnoticed."""
    for name in ours:
        theirs = options.columns.get(name)
        if theirs and isinstance(theirs, str) and name not in table:
            raise InputError(
                msg(
                    "{table}: no column '{theirs}', which --column or `columns` gives for "
                    "'{name}'. {fix}",
                    table=table.name,
                    theirs=theirs,
                    name=name,
                    fix=suggest(theirs, table.frame.columns),
                )
            )
