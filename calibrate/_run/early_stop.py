"""Scoring in a random order, and no further for a judge that cannot plausibly pass."""

from collections.abc import Sequence

import numpy as np

from calibrate.core.policy import Policy
from calibrate.core.records import FAILURE_KINDS, Dataset, JudgeProfile, Verdicts
from calibrate.design.stopping import is_hopeless, random_blocks
from calibrate.judges.interface import Sample
from calibrate.metrics.calls import calls_by_judge
from calibrate.metrics.items import Items, labelled_items
from calibrate.runner.runner import Runner
from calibrate.runner.verdict_frames import rows_without_labels, verdict_frame
from calibrate.stats.arrays import Flags, Floats


def ask_while_hopeful(
    runner: Runner, dataset: Dataset, judges: Sequence[JudgeProfile], policy: Policy
) -> dict[str, frozenset[str]]:
    """Ask about the test items. Return the judges that were stopped, with the ids that they saw."""
    items = labelled_items(dataset).test
    rows = rows_without_labels(dataset.samples.iloc[items.rows], dataset.labels)
    # A judge whose replies are all stored costs nothing, so it is measured on every item.
    hopeful = {judge.name: judge for judge in judges if runner.needs_calls(judge.name, rows)}
    credit = {name: np.zeros(items.human.shape) for name in hopeful}
    seen = np.zeros(len(items), dtype=bool)
    stopped = {}
    for block in random_blocks(len(items), items.groups)[:-1]:
        some = [rows[place] for place in block]
        runner.ask(some, hopeful)
        seen[block] = True
        for name, judge in list(hopeful.items()):
            if runner.is_stopped(name):
                del hopeful[name]
                continue
            credit[name][block] = _credit(runner, dataset, judge, items, some)[block]
            if _cannot_pass(credit[name], items, seen, policy):
                stopped[name] = frozenset(rows[place]["id"] for place in np.flatnonzero(seen))
                del hopeful[name]
    return stopped


def _credit(
    runner: Runner, dataset: Dataset, judge: JudgeProfile, items: Items, rows: Sequence[Sample]
) -> Floats:
    """Items x labels: the share of the judge's calls that would agree, were that the label."""
    table = verdict_frame(runner.read(judge.name, rows, count=False))
    [(_, on_samples)] = calls_by_judge(dataset, Verdicts(table, (judge,)))
    calls = on_samples.take(items.rows)
    codes = calls.codes[:, :, None]
    distance = np.abs(codes - np.arange(len(items.scale.labels)))
    agrees = (codes >= 0) & (distance <= (1 if items.graded else 0))
    if calls.failures is not None:
        # The next run asks these again, so they are not held against the judge.
        agrees |= (calls.failures == FAILURE_KINDS.index("error"))[:, :, None]
    return np.asarray(agrees.mean(axis=1))


def _cannot_pass(credit: Floats, items: Items, seen: Flags, policy: Policy) -> bool:
    held = [((credit * items.human).sum(axis=1), np.ones(len(items)), policy.min_agreement)]
    if items.scale.task == "binary":
        held += [(credit[:, label], items.human[:, label], policy.min_recall) for label in (0, 1)]
    return any(
        limit is not None and is_hopeless(earned, weight, seen, limit, items.groups)
        for earned, weight, limit in held
    )
