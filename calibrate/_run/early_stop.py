"""Scoring in a random order, and no further for a judge that cannot plausibly pass."""

from collections.abc import Collection, Sequence

import numpy as np

from calibrate.core.arrays import Floats
from calibrate.core.policy import Policy
from calibrate.core.records import FAILURE_KINDS, Dataset, JudgeProfile, Verdicts
from calibrate.design.stopping import is_hopeless, random_blocks
from calibrate.judges.interface import Sample
from calibrate.metrics.calls import calls_by_judge
from calibrate.metrics.gates import gates_for
from calibrate.metrics.items import Items, labelled_items
from calibrate.metrics.judged import JudgedItems
from calibrate.metrics.measures import measure
from calibrate.runner.runner import Runner
from calibrate.runner.verdict_frames import rows_without_labels, verdict_frame
from calibrate.stats.means import Proportion, ratio


def ask_with_early_stop(
    runner: Runner, dataset: Dataset, judges: Sequence[JudgeProfile], policy: Policy
) -> dict[str, frozenset[str]]:
    """Ask about the test items. Return the judges that were stopped, with the ids that they saw."""
    items = labelled_items(dataset).test
    rows = rows_without_labels(dataset.samples.iloc[items.rows], dataset.labels)
    # A judge whose replies are all stored costs nothing, so it is measured on every item.
    hopeful = {judge.name: judge for judge in judges if runner.needs_calls(judge.name, rows)}
    floors = {g.name: g.limit for g in gates_for(policy, items.scale) if g.floor and g.limit}
    hits = {(name, metric): np.zeros(len(items)) for name in hopeful for metric in floors}
    seen = np.zeros(len(items), dtype=bool)
    stopped = {}
    for block in random_blocks(len(items), items.design.groups)[:-1]:
        some = [rows[place] for place in block]
        runner.ask(some, hopeful)
        seen[block] = True
        for name, judge in list(hopeful.items()):
            if runner.is_stopped(name):
                del hopeful[name]
                continue
            hopeless = False
            credit = _credit(_calls(runner, dataset, judge, items, some), floors)
            for metric, (shares, weight) in credit.items():
                so_far = hits[name, metric]
                so_far[block] = shares[block]
                hopeless |= is_hopeless(so_far, weight, seen, floors[metric], items.design.groups)
            if hopeless:
                stopped[name] = frozenset(rows[place]["id"] for place in np.flatnonzero(seen))
                del hopeful[name]
    return stopped


def _calls(
    runner: Runner, dataset: Dataset, judge: JudgeProfile, items: Items, rows: Sequence[Sample]
) -> JudgedItems:
    table = verdict_frame(runner.read(judge.name, rows, count=False))
    [(_, on_samples)] = calls_by_judge(dataset, Verdicts(table, (judge,)))
    return JudgedItems.of(judge, items, on_samples, dataset)


def _credit(judged: JudgedItems, metrics: Collection[str]) -> dict[str, tuple[Floats, Floats]]:
    """For each of the metrics that is a proportion: each item's share of hits, and its weight."""
    assert judged.calls.failures is not None
    # The next run asks these again, so they are not held against the judge.
    unanswered = (judged.calls.failures == FAILURE_KINDS.index("error")).mean(axis=1)
    credit = {}
    for name, found in measure(judged, metrics):
        if isinstance(found, Proportion):
            weight = found.mass.sum(axis=1)
            credit[name] = np.nan_to_num(ratio(found.mass[:, 1], weight)) + unanswered, weight
    return credit
