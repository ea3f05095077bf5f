"""For a judge that gives more than a verdict: its best cut-off, and its retrieval measures."""

import json
from dataclasses import asdict, replace

import numpy as np
import pandas as pd

from calibrate.core.intervals import tidy
from calibrate.core.records import JudgeProfile
from calibrate.design.sampling import SamplingDesign
from calibrate.metrics.calls import Calls
from calibrate.metrics.items import Labelled
from calibrate.results.judge import CutOff, MeanMeasure
from calibrate.stats import scores
from calibrate.stats.means import mean_or_nan


def suggested_cut_off(
    labelled: Labelled, calls: Calls, dev_only: bool, judge: JudgeProfile
) -> CutOff | None:
    """The best score threshold on the items that may be tuned on. `calls` covers all samples."""
    items = labelled.readable
    if calls.scores is None or not items.binary:
        return None
    best = scores.best_cut_off(
        mean_or_nan(calls.scores[items.rows]), items.human[:, 1], items.design
    )
    if best is None:
        return None
    best = replace(best, threshold=tidy(judge.upright(best.threshold)))
    return CutOff(
        **asdict(best), tuned_on="test" if labelled.dev is None and not dev_only else "dev"
    )


def mean_measures(
    table: pd.DataFrame, calls: Calls, design: SamplingDesign
) -> dict[str, MeanMeasure]:
    """The mean of each measure, such as NDCG, that the judge's passage verdicts gave."""
    if calls.table_rows is None:
        return {}
    item, call = np.nonzero(calls.table_rows >= 0)
    details = table["details"].iloc[calls.table_rows[item, call]]
    has_details = details.notna().to_numpy()
    means = {}
    for name, values in pd.DataFrame([_measures(text) for text in details[has_details]]).items():
        known = values.notna().to_numpy()
        mean = design.repeated(item[has_details][known]).mean(values.to_numpy(float)[known])
        means[str(name)] = MeanMeasure(mean=tidy(mean), n=int(known.sum()))
    return means


def _measures(details: str) -> dict[str, float]:
    """A recorded table may hold anything under this column's name."""
    try:
        given = json.loads(details)["measures"].items()
        return {
            name: float(value) for name, value in given if value is not None and np.isfinite(value)
        }
    except (ValueError, LookupError, TypeError, AttributeError):
        return {}
