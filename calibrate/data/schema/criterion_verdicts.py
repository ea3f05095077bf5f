"""One criterion's verdicts, out of a table that may hold those of several."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from calibrate.core.errors import InputError
from calibrate.core.messages import msg
from calibrate.data.cells import quoted, translate
from calibrate.data.column_names import KNOWN_KEYS, column_key
from calibrate.data.schema.criterion_names import Among, Criterion
from calibrate.data.schema.label_notes import CRITERION, note_column
from calibrate.data.table import Table, matching_column

_NOTE = re.compile("reason|explan|comment|note|confiden|理由|备注|说明|解释|置信", re.IGNORECASE)


class OtherCriteriaError(InputError):
    """The table is sound, and all its verdicts are about other criteria."""


def own_verdicts(
    table: Table, among: Among, *, only_own: bool, unnamed: str, beside_labels: bool
) -> Table:
    """By a `criterion` column, by the judges' names, or by a column for each criterion.

    A table that is `only_own` need not say. `unnamed` names a judge that the table does not.
    `beside_labels` says that the labels were read from this same file.
    """
    cells = table.values(note_column(CRITERION, table.frame.columns))
    if any(map(among.named, cells.categories)):
        own = [cell for cell in cells.categories if among.named(cell) == among.own]
        if (blank := np.asarray(cells.isna())).any() and not only_own:
            raise table.error(blank, msg("'criterion' is blank"), msg("Fill it in."))
        return _some(table.only(np.asarray(cells.isin(own)) | blank), among)
    judges = table.values("judge")
    found = {name: among.judge_in(name) for name in judges.categories}
    if any(found.values()) and not only_own:
        _mention(table, [name for name, each in found.items() if not each])
        names = {name: each[1] for name, each in found.items() if each and each[0] == among.own}
        renamed = pd.Series(translate(judges, distinct_names(names).get), table.frame.index)
        table = replace(table, frame=table.frame.assign(judge=renamed.astype("str")))
        return _some(table.only(renamed.notna().to_numpy()), among)
    found = _verdict_columns(table, among, beside_labels)
    if found and "verdict" not in table and "score" not in table:
        names = {name: each[1] for name, each in found.items() if each and each[0] == among.own}
        return _some(_by_columns(table, distinct_names(names), unnamed), among)
    if only_own or len(among.every) == 1:
        return table
    raise InputError(
        msg(
            "{file} does not say which criterion each verdict is about. Give it a 'criterion' "
            "column, or put the criterion in each judge's name, such as 'gpt_{name}'. In a study, "
            "it can also stand under one criterion's `judges`.",
            file=table.name,
            name=among.own.name,
        )
    )


def is_plain_sheet(table: Table, among: Among, beside_labels: bool) -> bool:
    """Read as an evaluation tool's results, its columns of labels would pass for metrics."""
    headers, theirs = list(table.frame.columns), _verdict_columns(table, among, beside_labels)
    has_labels = any(name not in theirs for name in among.every_label_column(headers))
    return has_labels or bool(theirs and matching_column("id", headers))


def _verdict_columns(
    table: Table, among: Among, beside_labels: bool
) -> dict[str, tuple[Criterion, str] | None]:
    """Never people's columns, or a judge would be held against its own verdicts."""
    headers = [name for name in table.frame.columns if column_key(name) not in KNOWN_KEYS]
    found = {name: each for name in headers if (each := among.judge_in(name))}
    found = {
        name: each for name, each in found.items() if each[1] == name or not _NOTE.search(each[1])
    }
    people = among.every_label_column(list(found))
    # A bare `faithful` is a judge's only in a file of its own, where no column names a judge.
    if not beside_labels and set(people) == set(found):
        people = [name for name in people if not among.named(name)]
    return {name: each for name, each in found.items() if name not in people}


def _by_columns(table: Table, judges: dict[str, str], unnamed: str) -> Table:
    """Columns such as `faithful` or `gpt_faithful`, as rows. Each holds verdicts or scores."""
    parts = []
    for column, judge in judges.items():
        values = pd.to_numeric(table.frame[column], errors="coerce").dropna()
        kind = "score" if (values % 1 != 0).any() else "verdict"
        name = judge if judge != column else table.frame.get("judge", unnamed)
        parts.append(table.frame.assign(judge=name, **{kind: table.frame[column]}))
    return replace(table, frame=pd.concat(parts) if parts else table.frame[:0])


def distinct_names(names: dict[str, str]) -> dict[str, str]:
    """Two judges that would get one name keep their own."""
    short = list(names.values())
    return {name: each if short.count(each) == 1 else name for name, each in names.items()}


def _some(table: Table, among: Among) -> Table:
    if table.frame.empty:
        raise OtherCriteriaError(
            msg(
                "{file} has no verdict on the criterion '{name}'.",
                file=table.name,
                name=among.own.name,
            )
        )
    return table


def _mention(table: Table, judges: list[str]) -> None:
    if judges:
        table.warn(
            msg(
                "the verdicts of {judges} are not used, since the name holds no one criterion.",
                judges=quoted(judges),
            )
        )
