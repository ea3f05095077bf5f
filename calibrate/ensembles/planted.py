"""The damaged answers on which a combined judge's verdict can be worked out."""

from collections.abc import Collection
from dataclasses import replace

import pandas as pd

from calibrate.core.records import Dataset
from calibrate.ensembles.text_features import TEXT_COLUMNS, text_rows
from calibrate.rubrics.planted.faults import Fault
from calibrate.rubrics.samples import text_of


def shown_to_all(
    asked: pd.DataFrame, members: Collection[str], dataset: Dataset, *, reads_text: bool
) -> tuple[pd.DataFrame, Dataset]:
    """Of the rows on one kind of fault, those where every member saw the same damage.

    For a judge that reads the text too, the data set comes back with that damage in it.
    """
    asked = asked[asked["judge"].isin(members)]
    by_item = asked.groupby("id", observed=True)
    same = by_item["details"].transform("nunique") <= 1
    asked = asked[same & (by_item["judge"].transform("nunique") == len(members))]
    if not reads_text:
        return asked, dataset
    whole = dict(zip(dataset.samples["id"], text_rows(dataset.samples), strict=True))
    damaged = {}
    for item, details in zip(asked["id"], asked["details"], strict=True):
        fault = Fault.from_details(details)
        if fault and item in whole and (lender := whole.get(fault.passages_of or item)):
            answer = fault.in_answer(text_of(whole[item], "answer"))
            damaged[item] = {"answer": answer, "contexts": lender["contexts"]}
    cells = (whole | damaged).values()
    samples = dataset.samples.assign(**{name: [c[name] for c in cells] for name in TEXT_COLUMNS})
    return asked[asked["id"].isin(damaged)], replace(dataset, samples=samples)
