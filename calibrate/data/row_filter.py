"""The `rows` option: one long table, told apart by a column."""

import re
from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from calibrate.core.errors import InputError, suggest
from calibrate.core.messages import msg
from calibrate.data.cells import quoted, translate
from calibrate.data.options import ReadOptions
from calibrate.data.table import Table, matching_column
from calibrate.data.words import plain

ROLES = ("samples", "labels", "verdicts")
BY_PEOPLE = re.compile(r"annotat|human|manual|expert|人工(?!智能)|专家", re.IGNORECASE)
BY_A_JUDGE = re.compile(
    r"eval|llm|judge|model|auto|^api$|^code$|gpt|模型|机器|裁判|自动", re.IGNORECASE
)


def wanted_rows(table: Table, role: str, options: ReadOptions) -> Table:
    """The rows that `rows` picks. A key such as `verdicts.source` is for that table alone."""
    for key, values in options.rows.items():
        owner, _, typed = key.partition(".")
        if owner in ROLES and owner != role:
            continue
        typed = typed if owner == role else key
        if (column := matching_column(typed, table.frame.columns)) is None:
            fix = suggest(typed, table.frame.columns)
            raise InputError(
                msg(
                    "{table}: no column '{typed}', which `rows` names. {fix}",
                    table=table.name,
                    typed=typed,
                    fix=fix,
                )
            )
        cells, wanted = translate(table.values(column), plain), set(map(plain, values))
        kept = cells.isin(list(wanted)) | (cells.isna() & ("" in wanted))
        picked = {"rows": f"{column}={','.join(values)}"}
        table = replace(table.only(kept), sources=table.sources | picked)
    return table


def rows_for_each(options: ReadOptions, tables: Mapping[str, Table]) -> ReadOptions:
    """`rows` with each key given to the tables that have its column.

    Where one file holds people's rows and a judge's, naming either side leaves the other its own.
    """
    rows: dict[str, list[str]] = {}
    people = "labels" if "labels" in tables else "samples"
    for key, values in options.rows.items():
        owner, _, typed = key.partition(".")
        if owner in ROLES:
            rows[f"{people if owner == 'labels' else owner}.{typed}"] = values
            continue
        found = {role: matching_column(key, table.frame.columns) for role, table in tables.items()}
        if not any(found.values()):
            headers = [name for table in tables.values() for name in table.frame.columns]
            raise InputError(
                msg(
                    "No table has the column '{key}' of `rows`. {fix}",
                    key=key,
                    fix=suggest(key, headers),
                )
            )
        shared = {people, "verdicts"} <= set(tables) and tables["verdicts"].name == tables[
            people
        ].name
        for role, column in found.items():
            if column:
                own = _side(tables[role].values(column), values, role) if shared else values
                rows.setdefault(f"{role}.{key}", own)
    return options.model_copy(update={"rows": rows})


def _side(cells: pd.Categorical, named: list[str], role: str) -> list[str]:
    humans = [value for value in cells.categories if BY_PEOPLE.search(value)]
    judges = [
        value for value in cells.categories if BY_A_JUDGE.search(value) and value not in humans
    ]
    names_people = any(map(BY_PEOPLE.search, named))
    if not humans or not judges or names_people != (role == "verdicts"):
        return named
    if names_people and judges[1:]:
        raise InputError(
            msg("Say which of {names} are the judge's rows, with `rows`.", names=quoted(judges))
        )
    return judges if names_people else humans


def rows_flags(table: Table, ids: pd.Series) -> list[str]:
    """The option that would pick one row for each id, if some column tells them apart."""
    for name in table.frame.columns:
        cells = table.values(name)
        judges = [value for value in cells.categories[:10] if BY_A_JUDGE.search(value)]
        if judges and len(cells.categories) < 10 and ids[cells == judges[0]].is_unique:
            return ["--rows", f"{name}={judges[0]}"]
    return []
