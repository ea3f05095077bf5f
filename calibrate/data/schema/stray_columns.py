"""Columns that belong with the samples, found in a labels or verdict table."""

import pandas as pd

from calibrate.core.errors import InputError
from calibrate.core.messages import msg
from calibrate.core.records import groups_given
from calibrate.data.column_names import SAMPLES, column_key
from calibrate.data.table import Table

_WITHOUT_IT = {
    "group": msg("the items would count as independent"),
    "split": msg("dev items would count toward the certificate"),
    "queue": msg("items that were escalated would count as a random sample"),
}


def refuse_stray_columns(table: Table, samples: pd.DataFrame, *names: str) -> None:
    """Passing over one of `names` could certify a judge that should not be."""
    given = set(samples.columns) - (set() if groups_given(samples) else {"group"})
    for name in set(names) - given:
        keys = set().union(*SAMPLES.get(name, [{name}]))
        for column in table.frame.columns:
            if column_key(column) in keys and "id" in table and _divides_items(table, column):
                fix = (
                    msg("Run a study on queue.csv instead")
                    if name == "queue"
                    else msg("Add it to the samples")
                )
                raise InputError(
                    msg(
                        "{table}: '{column}' is read from the samples only, and they have no such "
                        "column, so {without_it}. {fix}, or rename it if it means something else.",
                        table=table.name,
                        column=column,
                        without_it=_WITHOUT_IT[name],
                        fix=fix,
                    )
                )


def _divides_items(table: Table, column: str) -> bool:
    """A column that differs between judges or raters is about them, not about the items."""
    pairs = pd.DataFrame({"id": table.values("id"), "value": table.values(column)})
    pairs = pairs.drop_duplicates()
    return pairs["id"].is_unique and 1 < pairs["value"].nunique() < len(pairs)
