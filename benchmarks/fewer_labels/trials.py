"""Many queued studies, decided by the lab's own gates at every look."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from math import exp, log

import numpy as np
from scipy.special import ndtri

from benchmarks.fewer_labels.populations import Population
from calibrate._plan.pools import ImaginedPool, Pool
from calibrate._plan.queue_power import QueuedStudy
from calibrate.core.arrays import Ints
from calibrate.core.policy import Policy
from calibrate.metrics.gates import Gate, gates_for
from calibrate.metrics.judged import JudgedItems
from calibrate.metrics.measures import evidence_for, measure
from calibrate.metrics.registry import is_bias
from calibrate.stats.bounds import evaluate
from calibrate.stats.measurement import Measurement

JUST_MISSES_BY = 0.001
POOL = 3000


@dataclass(frozen=True)
class FalseRate:
    limit: float
    strata: int
    """In the last study."""
    rate: float


def false_certification(
    population: Population,
    metric: str,
    size: int,
    studies: int,
    *,
    pool_size: int = POOL,
    later: bool = False,
    beside: Sequence[ImaginedPool] = (),
) -> FalseRate:
    """How often a judge that just misses one gate passes it at any look.

    Other gates, and earlier candidates, could only lower this. With `later`, the judge is the first
    rival, on the strata that were made for the candidate. `beside` are other criteria that share
    the queue.
    """
    tested = _swapped(population.whole) if later else population.whole
    truth = population.truth(metric, tested.candidate.calls.codes)
    gate = Gate((metric,), truth + (-JUST_MISSES_BY if is_bias(metric) else JUST_MISSES_BY))
    policy = Policy(min_agreement=gate.limit) if metric in ("agreement", "within_one") else Policy()
    [(_, measured)] = measure(tested.candidate, [metric])
    mass = measured.mass * tested.slices[0][:, None] if tested.slices else measured.mass
    random, passed = np.random.default_rng([size, int(truth * 1e9)]), 0
    for seed in range(studies):
        pool = population.pool(pool_size, random)
        others = [replace(each, items=len(pool.candidate.items))(random) for each in beside]
        study = QueuedStudy.drawn(replace(pool, beside=others), policy, size, seed)
        study = replace(study, pool=_swapped(study.pool)) if later else study
        rows, sizes = study.pool.candidate.items.rows[study.order], study.strata.sizes
        for count, alpha in zip(study.looks.counts, study.looks.alphas, strict=True):
            sample = replace(measured, mass=mass[rows[:count]])
            stratum = study.strata.of_item[study.order[:count]]
            hopeful = _could_pass(gate, sample, stratum, sizes, alpha)
            if hopeful and _passes(study, gate, count, alpha):
                passed += 1
                break
    return FalseRate(gate.limit, len(study.strata.sizes), passed / studies)


def labels_for_power(
    pools: Callable[[np.random.Generator], Pool],
    start: int,
    studies: int,
    policy: Policy,
    *,
    stratified: bool = True,
) -> int:
    """The planned size by which 80% of studies certify: `plan`'s search, from `start`."""
    drawn_by = policy if stratified else Policy(min_agreement=None)
    random, log_size, settled = np.random.default_rng(0), log(start), []
    for seed in range(studies):
        # Few distinct sizes, since each has its looks worked out once.
        size = round(exp(round(log_size, 2)))
        study = QueuedStudy.drawn(pools(random), drawn_by, size, seed)
        gates = gates_for(policy, study.pool.candidate.items.scale)
        planned = study.looks.counts.index(size)
        passed = any(study.passes(gates, look) for look in range(planned, -1, -1))
        log_size += (0.8 - passed) / 0.2 / (seed + 30) ** 0.7 / 2
        log_size = min(log_size, log(POOL / 2))
        settled.append(log_size)
    return round(exp(np.mean(settled[studies // 6 :])))


def _could_pass(gate: Gate, sample: Measurement, stratum: Ints, sizes: Ints, alpha: float) -> bool:
    """Whether a bound much narrower than the lab's would pass, which spares most looks.

    It is 70% of a normal bound that ignores groups, the pool's noise and the missed item. It reads
    the true labels of skipped items, which are one of the cases that the lab's bounds span.
    """
    labels = np.bincount(stratum)
    total = (sizes / labels)[stratum] @ sample.mass
    tables = np.vstack([total, total + np.eye(len(total)) / 1000])
    for estimator in sample.estimators.values():
        values = evaluate(estimator, tables)
        influence = sample.mass @ (values[1:] - values[0]) * 1000
        centred = influence - (np.bincount(stratum, influence) / labels)[stratum]
        error = np.sqrt((sizes**2 / labels / (labels + 1))[stratum] @ centred**2)
        margin = values[0] - gate.limit if gate.floor else gate.limit - values[0]
        if not margin < -0.7 * ndtri(alpha) * error:
            return True
    return False


def _passes(study: QueuedStudy, gate: Gate, count: int, alpha: float) -> bool:
    *_, judged = study.labelled(count)
    evidence = evidence_for(judged, gate.metrics)
    alphas = [8 * alpha, alpha] if alpha < 0.01 else [alpha]
    return all(gate.decide_from(evidence, each, rough=True).status == "passed" for each in alphas)


def _swapped(pool: Pool) -> Pool:
    """The first rival in the candidate's place."""
    first, (second, *others) = pool.candidate, pool.rivals
    judged = JudgedItems(first.judge, first.items, replace(first.calls, codes=second), first.seen)
    return Pool(judged, [first.calls.codes, *others], pool.slices)
