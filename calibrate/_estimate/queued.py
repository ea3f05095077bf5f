"""A pass rate from the labels of a planned queue: their mean, weighted by stratum."""

from dataclasses import replace

import numpy as np

from calibrate._estimate.random_labels import item_count
from calibrate._estimate.result import ShownEstimate
from calibrate._estimate.system_versions import version_of
from calibrate.core.arrays import Flags
from calibrate.core.intervals import Interval, Measured, Undefined, tidy
from calibrate.core.label_queue import LabelQueue
from calibrate.core.messages import msg
from calibrate.core.records import Dataset, Verdicts
from calibrate.core.undefined import NO_ITEMS
from calibrate.metrics.items import Items, labelled_items
from calibrate.queues.progress import at_look
from calibrate.stats.means import proportion
from calibrate.stats.shares import points
from calibrate.stats.skips import worst_case

ASSUMPTION = msg("The queue's pool is a random sample of the judged items.")


def queued_rate(labelled: Items, among: Flags, confidence: float) -> Measured:
    """The rate on some rows of the samples, from the queue's `labelled` items."""
    if not among[labelled.rows].any():
        return Undefined(NO_ITEMS)
    items = labelled.subset(among[labelled.rows])
    label = items.human @ points(len(items.scale.labels))
    skipped = np.zeros(len(items), bool) if items.skipped is None else items.skipped
    either_way = [proportion(np.where(skipped, value, label)) for value in (0.0, 1.0)]
    evidence = worst_case(either_way, skipped, items.design, signed=False)
    return evidence.interval((1 - confidence) / 2)


def queued_estimate(
    dataset: Dataset, verdicts: Verdicts, queue: LabelQueue, confidence: float
) -> ShownEstimate:
    """The strata were cut by the judges' verdicts, so they do the work of a correction."""
    version = version_of(replace(dataset, labels=dataset.labels[:0]), verdicts)
    dataset = at_look(dataset, queue)
    items = labelled_items(dataset).test
    found = queued_rate(items, np.ones(len(dataset.samples), bool), confidence)
    assert isinstance(found, Interval)
    warnings = [*version.warnings]
    if items.skipped is not None and items.has_skips:
        warnings.append(
            msg(
                "Raters skipped {items}. The estimate takes each for a fail, and the interval "
                "allows for either.",
                items=item_count(items.skipped),
            )
        )
    verdict = version.outcomes.verdict
    return ShownEstimate(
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
        assumptions=(ASSUMPTION,),
        warnings=tuple(warnings),
    )
