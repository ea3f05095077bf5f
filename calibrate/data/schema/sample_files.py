"""Several files of samples as one table."""

from collections.abc import Sequence

import pandas as pd

from calibrate.core.errors import InputError
from calibrate.core.messages import msg
from calibrate.data.column_names import TEXTS
from calibrate.data.places import OF_FILE
from calibrate.data.table import Table


def joined_samples(tables: Sequence[Table]) -> Table:
    """The tables have our column names. Each row still knows its file."""
    if not tables:
        raise InputError(msg("samples: the list is empty. Name at least one file."))
    if len(tables) == 1:
        return tables[0]
    for name in ("id", "contexts", *TEXTS):
        lacking = [table for table in tables if name not in table]
        if lacking and (name == "id" or len(lacking) < len(tables)):
            raise lacking[0].lacks(name, msg("Each of several samples files needs it."))
    frames = [
        # As objects, so that whole numbers beside another file's blanks never become floats.
        table.frame.astype(
            {name: object for name, cells in table.frame.items() if cells.dtype != "str"}
        ).set_axis([f"{number}{OF_FILE}{table.name}" for number in table.frame.index])
        for table in tables
    ]
    warnings = [warning for table in tables for warning in table.warnings]
    return Table(
        " + ".join(table.name for table in tables),
        pd.concat(frames),
        "row",
        warnings,
        tables[0].sources,
    )
