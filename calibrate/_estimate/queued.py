"""A pass rate from the labels of a planned queue: their mean, weighted by stratum."""

from dataclasses import replace

import numpy as np

from calibrate._estimate.system_versions import version_of
from calibrate.core.intervals import Interval, tidy
from calibrate.core.label_queue import LabelQueue
from calibrate.core.messages import counted
from calibrate.core.records import Dataset, Verdicts
from calibrate.metrics.items import labelled_items
from calibrate.queues.progress import at_look
from calibrate.results.estimate import Estimate
from calibrate.stats.means import proportion
from calibrate.stats.shares import points
from calibrate.stats.skips import worst_case

_ASSUMPTION = "The queue's pool is a random sample of the judged items."


def queued_estimate(
    dataset: Dataset, verdicts: Verdicts, queue: LabelQueue, confidence: float
) -> Estimate:
    """The strata were cut by the judges' verdicts, so they do the work of a correction."""
    version = version_of(replace(dataset, labels=dataset.labels[:0]), verdicts)
    dataset = at_look(dataset, queue)
    items = labelled_items(dataset).test
    label = items.human @ points(len(items.scale.labels))
    skipped = np.zeros(len(items), bool) if items.skipped is None else items.skipped
    either_way = [proportion(np.where(skipped, value, label)) for value in (0.0, 1.0)]
    found = worst_case(either_way, skipped, items.design, signed=False).interval(
        (1 - confidence) / 2
    )
    assert isinstance(found, Interval)
    warnings = [*version.warnings]
    if skipped.any():
        warnings.append(
            f"Raters skipped {counted(int(skipped.sum()), 'item')}. The estimate takes each for a "
            "fail, and the interval allows for either."
        )
    verdict = version.outcomes.verdict
    return Estimate(
        found.estimate,
        found.low,
        found.high,
        confidence,
        "queue",
        judge=version.judge.name,
        metric=version.metric,
        pairwise=items.pairwise,
        judge_rate=tidy(np.nan_to_num(verdict).mean()),
        items=len(verdict),
        labelled=len(items),
        failures=int(np.isnan(verdict).sum()),
        labels_only=None,
        assumptions=(_ASSUMPTION,),
        warnings=tuple(warnings),
    )
