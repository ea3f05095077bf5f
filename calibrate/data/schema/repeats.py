"""Repeated items. Counted as independent, they would make every interval too narrow."""

from dataclasses import replace

import numpy as np
import pandas as pd

from calibrate.core.arrays import Ints
from calibrate.core.fingerprints import row_hashes
from calibrate.core.messages import msg, plural
from calibrate.core.records import ALONE, SAME_TEXT
from calibrate.data.cells import numbers
from calibrate.data.column_names import TEXTS
from calibrate.data.schema.judged_text import tidied
from calibrate.data.table import Table

_FEWEST_ANSWERS, _FEWEST_TEXTS = 10, 20


def without_repeated_rows(table: Table, samples: pd.DataFrame) -> tuple[Table, pd.DataFrame]:
    """Where there are no ids, each whole row once. `samples` is `samples_frame(table)`."""
    if "id" in table:
        return table, samples
    cells = samples.drop(columns="id")
    if "group" in cells:
        cells["group"] = np.asarray(table.values("group"))  # A blank was named after its row.
    if cells.columns.empty:
        return table, samples
    again = pd.Series(row_hashes(cells)).duplicated().to_numpy()
    if not again.any():
        return table, samples
    telling = _telling_columns(cells[~again])
    if not telling and not set(TEXTS).isdisjoint(cells.columns):
        table.warn(
            msg(
                "with no id or question and so few different answers, equal rows are taken for "
                "different items. If they are copies, delete them: the intervals are too narrow."
            )
        )
    # With no text, many items rightly have the same label and verdict.
    again = again & cells[telling].notna().any(axis=1).to_numpy()
    if not again.any():
        return table, samples
    table.warn(
        plural(
            "{n:,} row repeats an earlier one in every column, and is left out (number {first}). "
            "Each item counts once.",
            "{n:,} rows repeat an earlier one in every column, and are left out (the first is "
            "number {first}). Each item counts once.",
            int(again.sum()),
            first=table.frame.index[int(again.argmax())],
        )
    )
    return replace(table, frame=table.frame[~again]), samples[~again].reset_index(drop=True)


def _telling_columns(distinct: pd.DataFrame) -> list[str]:
    """The columns that tell items apart. A few stock answers, such as yes and no, do not."""

    def tells(name: str, cells: pd.Series) -> bool:
        if name in TEXTS:
            return name == "question" or cells.nunique() >= _FEWEST_ANSWERS
        if cells.dtype == object or cells.nunique() < max(_FEWEST_TEXTS, 0.8 * len(cells)):
            return False
        return bool(np.isinf(numbers(cells)).any())  # Words: a text or a key, and no score.

    return [name for name in distinct.columns if tells(name, distinct[name])]


def with_same_text_grouped(
    table: Table, samples: pd.DataFrame, labelled: "pd.Series[str]"
) -> pd.DataFrame:
    """Labelled items with the same question and answer as one group, joined to any given groups.

    Unlabelled items decide nothing, so more of them must not change what a certificate rests on.
    """
    answers = ["answer_a", "answer_b"] if "answer_a" in samples else ["answer"]
    if not {"question", *answers} <= set(samples.columns):
        return samples
    known = samples["id"].astype(object).isin(labelled) & samples["question"].notna()
    texts = samples[["question", *answers]].itertuples(index=False, name=None)
    keys = [
        hash((tidied(question), *sorted(map(tidied, said))))
        for usable, (question, *said) in zip(known, texts, strict=True)
        if usable
    ]
    rows, same = np.flatnonzero(known), pd.factorize(np.array(keys, np.int64))[0]
    if len(same) == len(set(keys)):
        return samples
    given = samples["group"] if "group" in samples else ALONE + samples["id"]
    codes = pd.factorize(given)[0]
    joined = joined_groups(codes, rows, same)
    merged = given.groupby(joined).transform("nunique") > 1
    if not merged.any():
        return samples
    apart = pd.Series(codes[rows]).groupby(same).transform("nunique") > 1
    table.warn(
        plural(
            "{n:,} labelled item has the same question and answer as another, such as '{first}'. "
            "Such items are not independent, so they count as one group.",
            "{n:,} labelled items have the same question and answer as another, such as "
            "'{first}'. Such items are not independent, so they count as one group.",
            int(apart.sum()),
            first=samples["id"].iloc[rows[apart]].min(),
        )
    )
    first = given[merged].groupby(joined[merged]).transform("min")
    return samples.assign(group=given.mask(merged, first.str.replace(ALONE, SAME_TEXT, n=1)))


def joined_groups(groups: Ints, rows: Ints, texts: Ints) -> Ints:
    """For each item, its group once the groups that share a text are one. `rows` have `texts`."""
    from scipy.sparse import coo_array, csgraph  # Slow to import, and seldom needed.

    size = len(groups) + len(texts)
    links = coo_array((np.ones(len(rows)), (groups[rows], len(groups) + texts)), (size, size))
    return np.asarray(csgraph.connected_components(links, directed=False)[1][groups], np.intp)
