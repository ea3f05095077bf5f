"""Which sample each row of labels or verdicts is about."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from calibrate.core.errors import InputError
from calibrate.data.cells import quoted, read_number, trimmed
from calibrate.data.column_names import TEXTS
from calibrate.data.options import ReadOptions, column_option
from calibrate.data.schema.samples import NUMBERED
from calibrate.data.table import Table, with_our_names


def positions_by_id(table: Table, samples: pd.DataFrame) -> NDArray[Any]:
    """For each row, the position of the sample that has its id."""
    ids = table.filled("id")
    if samples.attrs.get(NUMBERED):
        raise InputError(
            f"The samples have no 'id' column, so the ids in {table.name} cannot be matched to "
            f"them. Add one, or name it with {column_option('id')}. Row numbers "
            "stand in only when one file holds everything."
        )
    positions = np.asarray(pc.index_in(pa.array(ids), pa.array(samples["id"])).fill_null(-1))
    if (unknown := positions < 0).any():
        first = ids.iloc[int(unknown.argmax())]
        problem = f"no sample has the id {quoted([first])}"
        raise table.error(unknown, problem, _unknown_id_fix(first, samples["id"].tolist()))
    return positions


def _unknown_id_fix(unknown: str, known: list[str]) -> str:
    number = read_number(unknown)
    for other in known:
        if other.casefold() == unknown.casefold():
            return f"The samples have {quoted([other])}: letter case counts in an id."
        if np.isfinite(number) and read_number(other) == number:
            return (
                f"The samples have {quoted([other])}: a spreadsheet or pandas may have turned the "
                "ids into numbers. Keep that column as text."
            )
    return f"The samples' ids look like {quoted(known[:3])}. Correct the id, or delete the row."


def positions_by_text(table: Table, samples: pd.DataFrame, options: ReadOptions) -> NDArray[Any]:
    """For each row, the sample with its question and answer. Ragas, for one, writes no ids."""
    texts = with_our_names(table, TEXTS, options)
    shared = [name for name in TEXTS if name in texts and name in samples]
    if not {"answer", "answer_a"} & set(shared):
        raise table.lacks("id")

    def keys(frame: pd.DataFrame) -> pd.MultiIndex:
        return pd.MultiIndex.from_arrays([trimmed(frame[name]).fillna("") for name in shared])

    known = keys(samples)
    distinct = np.flatnonzero(~known.duplicated(keep=False))
    found = known[distinct].get_indexer(keys(texts.frame))
    if (found < 0).any():
        problem = f"there is no id, and not exactly one sample has this {' and '.join(shared)}"
        raise table.error(found < 0, problem, "Add an 'id' column.")
    table.warn(f"no 'id' column, so rows are matched to samples by {' and '.join(shared)}.")
    return distinct[found]
