"""Scoring in a random order, and no further for a judge that cannot plausibly pass."""

from collections.abc import Collection, Iterator, Mapping, Sequence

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
from calibrate.metrics.registry import is_gap
from calibrate.runner.runner import Runner
from calibrate.runner.verdict_frames import rows_without_labels, verdict_frame
from calibrate.stats.bounds import evaluate
from calibrate.stats.gaps import Gap, agreement_gap, recall_gap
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
    floors = _with_bars_for_gaps(items, floors)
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


def _with_bars_for_gaps(items: Items, limits: Mapping[str, float]) -> dict[str, float]:
    """The labels give one rater's level beforehand, so a limit on a gap is a floor as well."""
    floors = {name: limit for name, limit in limits.items() if not is_gap(name)}
    anyone = JudgedItems.always_saying(items, np.zeros(len(items), dtype=np.intp))
    for name, gap in _gaps_in_hits(anyone, limits):
        floors[name] = float(evaluate(gap.rater, gap.mass.sum(axis=0))) + limits[name]
    return floors


def _gaps_in_hits(judged: JudgedItems, metrics: Collection[str]) -> Iterator[tuple[str, Gap]]:
    """Not through `measure`, whose check of the judge needs its verdicts on every item."""
    items, panel = judged.items, judged.items.panel
    if "agreement_gap" not in metrics or panel is None or panel.objection:
        return
    yield "agreement_gap", agreement_gap(panel.turns, judged.shares, within=int(items.graded))
    for label, name in enumerate(("recall_fail_gap", "recall_pass_gap")):
        if name in metrics:
            yield name, recall_gap(panel.turns, judged.shares, label)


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
    plain = measure(judged, [name for name in metrics if not is_gap(name)])
    tables = {name: found.mass for name, found in plain if isinstance(found, Proportion)}
    # A gap's cells are the judge's misses and hits where the rater missed, and then where not.
    tables |= {n: gap.mass[:, :2] + gap.mass[:, 2:] for n, gap in _gaps_in_hits(judged, metrics)}
    credit = {}
    for name, mass in tables.items():
        weight = mass.sum(axis=1)
        credit[name] = np.nan_to_num(ratio(mass[:, 1], weight)) + unanswered, weight
    return credit
