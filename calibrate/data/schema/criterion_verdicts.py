"""One criterion's verdicts, out of a table that may hold those of several."""

from dataclasses import replace

import numpy as np
import pandas as pd

from calibrate.core.errors import InputError
from calibrate.core.messages import msg
from calibrate.data.cells import quoted, translate
from calibrate.data.column_names import KNOWN_KEYS, column_key
from calibrate.data.schema.criterion_names import Among
from calibrate.data.schema.label_notes import CRITERION, note_column
from calibrate.data.table import Table


class OtherCriteriaError(InputError):
    """The table is sound, and all its verdicts are about other criteria."""


def own_verdicts(table: Table, among: Among, *, only_own: bool, unnamed: str) -> Table:
    """By a `criterion` column, by the judges' names, or by a column for each criterion.

    A table that is `only_own` need not say. `unnamed` names a judge that the table does not.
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
        renamed = pd.Series(translate(judges, _distinct(names).get), table.frame.index)
        table = replace(table, frame=table.frame.assign(judge=renamed.astype("str")))
        return _some(table.only(renamed.notna().to_numpy()), among)
    headers = [name for name in table.frame.columns if column_key(name) not in KNOWN_KEYS]
    found = {name: among.judge_in(name) for name in headers}
    if any(found.values()) and "verdict" not in table and "score" not in table:
        names = {name: each[1] for name, each in found.items() if each and each[0] == among.own}
        return _some(_by_columns(table, _distinct(names), unnamed), among)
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


def _by_columns(table: Table, judges: dict[str, str], unnamed: str) -> Table:
    """Columns such as `faithful` or `gpt_faithful`, as rows. Each holds verdicts or scores."""
    parts = []
    for column, judge in judges.items():
        values = pd.to_numeric(table.frame[column], errors="coerce").dropna()
        kind = "score" if (values % 1 != 0).any() else "verdict"
        name = judge if judge != column else table.frame.get("judge", unnamed)
        parts.append(table.frame.assign(judge=name, **{kind: table.frame[column]}))
    return replace(table, frame=pd.concat(parts) if parts else table.frame[:0])


def _distinct(names: dict[str, str]) -> dict[str, str]:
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
