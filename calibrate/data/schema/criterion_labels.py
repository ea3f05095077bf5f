"""One criterion's labels, out of a table that may hold those of several."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from calibrate.core.errors import InputError
from calibrate.core.messages import msg
from calibrate.core.records import Dataset
from calibrate.data.cells import Mask, quoted, trimmed
from calibrate.data.column_names import KNOWN_KEYS, column_key
from calibrate.data.options import ReadOptions
from calibrate.data.schema.criterion_names import Among, find_words
from calibrate.data.schema.label_notes import CRITERION, NOTE_KEYS, note_column
from calibrate.data.schema.label_rows import UNNAMED_RATER
from calibrate.data.table import Table, matching_column

_LONGEST_LABEL = 40


def own_labels(table: Table, among: Among, options: ReadOptions) -> tuple[Table, ReadOptions]:
    """A table of one question, from the criterion's columns and from the rows that name it."""
    own, header = among.own, note_column(CRITERION, table.frame.columns)
    cells = table.values(header)
    whose = {cell: among.named(cell) for cell in cells.categories}
    columns = _own_columns(table, among)
    if own.own_file and not columns and not whose:
        return table, options
    named = np.asarray(cells.isin([cell for cell, each in whose.items() if each == own]))
    unnamed = np.asarray(cells.isna())
    if own.own_file and not columns:
        named |= unnamed
    elif (orphans := unnamed & ~table.values("label").isna()).any() and not columns:
        raise table.error(
            orphans,
            msg("this label does not say which criterion it answers"),
            _how_to_name(own.name),
        )
    strangers = [cell for cell, each in whose.items() if each is None]
    if strangers and "label" in table:
        table.warn(
            msg(
                "the labels for {names} are not used, since no criterion has that name.",
                names=quoted(strangers),
            )
        )
    table = replace(table, frame=table.frame.drop(columns=header, errors="ignore"))
    if not columns and whose:
        rows = table.only(named)
        rows = replace(rows, frame=rows.frame.assign(**{CRITERION: own.name}))
        return rows if named.any() else _without_labels(table), options
    if not columns:
        return _without_labels(table), _unlisted(options)
    # A file may have begun with a column for each criterion, and gained rows that name theirs.
    others = np.asarray(cells.isin([cell for cell, each in whose.items() if each and each != own]))
    table = _stacked(table.only(~others), columns, named[~others])
    return table, options.model_copy(update={"columns": options.columns | {"label": "label"}})


def with_control(options: ReadOptions, among: Among) -> ReadOptions:
    """In a Label Studio export, each criterion is the control of its name."""
    if among.own.own_file or among.own.columns:
        return options
    return options.model_copy(update={"columns": options.columns | {"label": among.own.name}})


def of_criterion(dataset: Dataset, among: Among, judges: Sequence[str]) -> Dataset:
    """The ledger knows a criterion by its rubric, which a new name does not change.

    The samples lose every criterion's labels, since a function may show its model all of a row.
    """
    samples, kept = Table("samples", dataset.samples), set(map(column_key, judges))
    hidden = [
        name
        for name in among.every_label_column(list(dataset.samples.columns))
        if column_key(name) not in kept and not _holds_prose(samples.values(name))
    ]
    return replace(
        dataset,
        samples=dataset.samples.drop(columns=hidden),
        criterion=among.own.names[-1],
        other_criteria=tuple(each.names[-1] for each in among.every if each != among.own),
    )


def _holds_prose(cells: pd.Categorical) -> bool:
    """A column `summary` may be what the criterion of that name is about."""
    return any(len(text) > _LONGEST_LABEL for text in cells.categories)


def no_labels(table_name: str, among: Among) -> str:
    return msg(
        "{file} has no label for the criterion '{name}'. {fix}",
        file=table_name,
        name=among.own.name,
        fix=_how_to_name(among.own.name),
    )


def _how_to_name(name: str) -> str:
    return msg(
        "Put its labels in a column '{name}' (for several raters, '{name}_1', '{name}_2'), or in "
        "rows whose 'criterion' says '{name}'. In a study, a criterion also takes its own "
        "`labels` file, or `columns` with a `label`.",
        name=name,
    )


def _own_columns(table: Table, among: Among) -> list[str]:
    headers, own = list(table.frame.columns), among.own
    if not own.columns:
        found = among.label_columns(headers)
        taken = among.every_label_column(headers)
        near = [h for h in headers if h not in taken and find_words(own.name, h, exact=True)]
        if near and not found:
            table.warn(
                msg(
                    "{columns} could be people's or a judge's, so they are not read as labels.",
                    columns=quoted(near),
                )
            )
        return found
    # One that is named like a column of ours has that name by now.
    renamed = {column_key(theirs): ours for ours, theirs in table.sources.items() if ours in table}
    found = []
    for typed in own.columns:
        if not (column := matching_column(typed, headers) or renamed.get(column_key(typed))):
            raise InputError(
                msg(
                    "{file} has no column '{column}', which the criterion '{name}' names.",
                    file=table.name,
                    column=typed,
                    name=own.name,
                )
            )
        found.append(column)
    return found


def _stacked(table: Table, columns: list[str], named: Mask) -> Table:
    """A row for each label. Several columns are a rater each."""
    frame = table.frame
    rater = trimmed(frame["rater"]) if "rater" in table else UNNAMED_RATER
    parts = [
        frame.assign(label=trimmed(frame[column]), rater=column if columns[1:] else rater)
        for column in columns
    ]
    if named.any() and "label" in table and "label" not in columns:
        parts.append(frame.assign(label=trimmed(frame["label"]), rater=rater)[named])
    stacked = pd.concat(parts).sort_index(kind="stable")
    sources = table.sources | {"label": ", ".join(columns)}
    return replace(table, frame=_only_label_column(stacked), sources=sources)


def _without_labels(table: Table) -> Table:
    return replace(table, frame=_only_label_column(table.frame.assign(label=None)))


def _only_label_column(frame: pd.DataFrame) -> pd.DataFrame:
    """Another criterion's column must not be taken for a rater's."""
    return frame[[name for name in frame.columns if column_key(name) in KNOWN_KEYS | NOTE_KEYS]]


def _unlisted(options: ReadOptions) -> ReadOptions:
    columns = {ours: theirs for ours, theirs in options.columns.items() if ours != "label"}
    return options.model_copy(update={"columns": columns})
