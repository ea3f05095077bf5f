"""Which sample each row of labels or verdicts is about."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from calibrate.core.errors import InputError
from calibrate.core.messages import all_of, msg, plural
from calibrate.core.records import Dataset
from calibrate.data.cells import quoted, read_number, trimmed
from calibrate.data.column_names import TEXTS, column_key, keys_of
from calibrate.data.options import ReadOptions, column_option
from calibrate.data.schema.samples import NUMBERED, other_ids, with_other_id
from calibrate.data.table import Table, with_our_names

_ANSWER_KEYS = keys_of({name: TEXTS[name] for name in ("answer", "answer_a")})


def matched_rows(
    table: Table, dataset: Dataset, options: ReadOptions
) -> tuple[Table, NDArray[Any]]:
    """The rows of verdicts, and the position of each one's sample."""
    samples = dataset.samples
    has_text = any(column_key(name) in _ANSWER_KEYS for name in table.frame.columns)
    if has_text and "id" not in table and not {"answer", "answer_a"}.isdisjoint(samples.columns):
        with suppress(InputError):
            return table, positions_by_text(table, samples, options)
    if samples.attrs.get(NUMBERED):
        named = with_other_id(Table(msg("the samples"), samples.drop(columns="id")))
        if "id" in named:
            samples = named.frame[["id"]]
            samples.attrs = {}
        elif has_text:  # Its `id`, if it has one, names the question.
            return table, positions_by_text(table, samples, options)
    table = with_other_id(table, unique=False)
    if "id" not in table:
        return table, positions_by_text(table, samples, options)
    table = without_other_items(table, samples, dataset.sources)
    return table, positions_by_id(table, samples)


def with_lasting_ids(samples: pd.DataFrame, where: str) -> pd.DataFrame:
    """Samples to send out: under a column such as `trace_id`, rather than under row numbers."""
    if not samples.attrs.get(NUMBERED):
        return samples
    table = Table(where, samples.drop(columns="id").set_axis(samples["id"]), "item")
    if not (names := other_ids(table)):
        return samples
    if "id" in (named := with_other_id(table)):
        return samples.assign(id=named.frame["id"].array)
    ids = trimmed(table.frame[names[0]])
    blank = ids.isna().to_numpy()
    fault = (
        msg("'{column}' is blank", column=names[0])
        if blank.any()
        else msg("'{column}' is used earlier too", column=names[0])
    )
    raise table.error(
        blank if blank.any() else ids.duplicated().to_numpy(),
        msg("{fault}, so labels could not be matched to their items later", fault=fault),
        msg(
            "Give each item its own, or name another column with {option}.",
            option=column_option("id"),
        ),
    )


def without_other_items(table: Table, samples: pd.DataFrame, sources: Mapping[str, str]) -> Table:
    """Where `rows` picked the samples, another table may speak of those that it left out."""
    if "rows" not in sources or not (known := table.values("id").isin(samples["id"])).any():
        return table
    if not known.all():
        table.warn(
            plural(
                "{n:,} row left out, on items that `rows` did not pick.",
                "{n:,} rows left out, on items that `rows` did not pick.",
                (~known).sum(),
            )
        )
    return table.only(known)


def positions_by_id(table: Table, samples: pd.DataFrame) -> NDArray[Any]:
    """For each row, the position of the sample that has its id."""
    ids = table.filled("id")
    if samples.attrs.get(NUMBERED):
        raise InputError(
            msg(
                "The samples have no 'id' column, so the ids in {table} cannot be matched to "
                "them. Add one, or name it with {option}. Row numbers stand in only when one file "
                "holds everything.",
                table=table.name,
                option=column_option("id"),
            )
        )
    positions = np.asarray(pc.index_in(pa.array(ids), pa.array(samples["id"])).fill_null(-1))
    if (unknown := positions < 0).any():
        first = ids.iloc[int(unknown.argmax())]
        problem = msg("no sample has the id {id}", id=quoted([first]))
        raise table.error(unknown, problem, _unknown_id_fix(first, samples["id"].tolist()))
    return positions


def _unknown_id_fix(unknown: str, known: list[str]) -> str:
    number = read_number(unknown)
    for other in known:
        if other.casefold() == unknown.casefold():
            return msg(
                "The samples have {other}: letter case counts in an id.", other=quoted([other])
            )
        if np.isfinite(number) and read_number(other) == number:
            return msg(
                "The samples have {other}: a spreadsheet or pandas may have turned the ids into "
                "numbers. Keep that column as text.",
                other=quoted([other]),
            )
    return msg(
        "The samples' ids look like {names}. Correct the id, or delete the row.",
        names=quoted(known[:3]),
    )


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
        problem = msg(
            "there is no id, and not exactly one sample has this {names}", names=all_of(shared)
        )
        raise table.error(found < 0, problem, msg("Add an 'id' column."))
    table.warn(
        msg("no 'id' column, so rows are matched to samples by {names}.", names=all_of(shared))
    )
    return distinct[found]
