"""Pools with a label on every item, on which a queue can be tried out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from calibrate.core.arrays import Flags, Floats, Ints
from calibrate.core.scales import Scale
from calibrate.design.strata import verdict_and_dissent
from calibrate.metrics.items import Items
from calibrate.metrics.judged import JudgedItems

SHARED_ERRORS = 0.3
"""The part of the candidate's errors that every judge makes too, unless the caller knows better."""

_HARD_SHARE = 0.2
_HARD_RISK = 36
_RIVAL_ERRORS = 2.2
"""A rival of a judge that is 95% right is 89% right."""


@dataclass(frozen=True)
class Pool:
    """The candidate on every item of a pool, with the other judges' codes, items x calls."""

    candidate: JudgedItems
    rivals: Sequence[Ints] = ()
    slices: Sequence[Flags] = ()
    """The members of each required slice."""
    beside: Sequence["Pool"] = ()
    """The same items under the other criteria that share the queue."""


@dataclass(frozen=True)
class ImaginedPool:
    """An unbiased candidate and its weaker rivals, on independent items."""

    scale: Scale
    accuracy: float
    """How often the candidate agrees with people; on grades, within one grade."""
    pass_rate: float = 0.5
    judges: int = 1
    shared: float = SHARED_ERRORS
    """If not zero, the other errors fall mostly on a hard fifth of the items."""
    items: int = 3000
    criteria: int = 1
    """How many share the queue. The others are like this one, and independent of it."""

    def __call__(self, random: np.random.Generator) -> Pool:
        labels, pairwise = len(self.scale.labels), self.scale.task == "pairwise"
        if self.scale.task == "graded":
            human = random.integers(labels, size=self.items)
        else:
            human = (random.random(self.items) < self.pass_rate) * (labels - 1)
        errors = (1 - self.accuracy) * np.array([1, *[_RIVAL_ERRORS] * (self.judges - 1)])
        blind = self.shared * errors[0]
        hard = random.random(self.items) < (_HARD_SHARE if self.shared else 0)
        risk = np.where(hard, _HARD_RISK, 1.0)
        wrong = random.random(self.items) < blind
        codes = []
        for rate in errors:
            alone = _chances(risk, (rate - blind) / max(1 - blind, 1e-9))
            erred = wrong | (random.random(self.items) < alone)
            codes.append(np.where(erred, mistaken(human, self.scale), human))
        lengths = random.lognormal(5, 0.6, (self.items, 1 + pairwise))
        items = Items(self.scale, np.arange(self.items), np.eye(labels)[human], lengths=lengths)
        candidate = JudgedItems.always_saying(items, codes[0], both_orders=pairwise)
        beside = [replace(self, criteria=1)(random) for _ in range(self.criteria - 1)]
        return Pool(candidate, codes[1:], beside=beside)


@dataclass(frozen=True)
class RealPool:
    """Real verdicts, with labels imagined so that the candidate has about this `accuracy`.

    Its failures and its calls that contradict each other are errors already. Of the rest, the
    `shared` part falls anywhere, and the other part where rivals dissent. The labels in `pool` are
    not read.
    """

    pool: Pool
    accuracy: float
    shared: float = SHARED_ERRORS

    def __call__(self, random: np.random.Generator) -> Pool:
        judged, items = self.pool.candidate, self.pool.candidate.items
        codes, reach = judged.calls.codes, int(items.graded)
        verdict, dissent = verdict_and_dissent([codes, *self.pool.rivals], reach)
        at_best = ((codes >= 0) & (np.abs(codes - verdict[:, None]) <= reach)).mean(axis=1)
        errors = max(1 - self.accuracy / max(at_best.mean(), 1e-9), 0)
        chance = np.zeros(len(verdict))
        for among, rate in _error_rates(verdict, errors, binary=items.binary):
            disputed = dissent[among] * (at_best[among] == 1)
            lean = (1 - self.shared) * disputed / disputed.mean() if disputed.any() else 0
            chance[among] = _chances(self.shared + lean + np.full(len(disputed), 1e-9), rate)
        erred = random.random(len(verdict)) < chance
        human = np.where(erred, mistaken(verdict, items.scale), verdict)
        labelled = replace(items, human=np.eye(len(items.scale.labels))[human], skipped=None)
        return replace(self.pool, candidate=replace(judged, items=labelled))


@dataclass(frozen=True)
class WithRivals:
    """Pools with `count` more rivals, imagined as those of an `ImaginedPool` are."""

    pools: ImaginedPool | RealPool
    count: int

    def __call__(self, random: np.random.Generator) -> Pool:
        pool, shared = self.pools(random), self.pools.shared
        random = random.spawn(1)[0]  # Later pools stay the same as without these rivals.
        items, erred = pool.candidate.items, pool.candidate.gated_agreement < 1
        human, errors = items.human.argmax(axis=1), 1 - self.pools.accuracy
        blind = erred & (random.random(len(human)) < shared)
        on_hard = _HARD_SHARE * _HARD_RISK / (_HARD_SHARE * _HARD_RISK + 1 - _HARD_SHARE)
        hard = random.random(len(human)) < np.where(erred, on_hard, _HARD_SHARE)
        alone = _chances(np.where(hard, _HARD_RISK, 1.0), errors * (_RIVAL_ERRORS - shared))
        wrong = blind | (random.random((self.count, len(human))) < alone)
        added = np.where(wrong, mistaken(human, items.scale), human)
        return replace(pool, rivals=[*pool.rivals, *added])


def mistaken(codes: Ints, scale: Scale) -> Ints:
    """The opposite label; on grades, one that is two away."""
    top = len(scale.labels) - 1
    if scale.task == "graded":
        return np.where(codes >= 2, codes - 2, np.minimum(codes + 2, top))
    return np.where(2 * codes == top, top, top - codes)


def _error_rates(verdict: Ints, errors: float, *, binary: bool) -> list[tuple[Flags, float]]:
    """The errors among each verdict's items, for a judge that errs as often on either label."""
    passed = verdict == 1
    if not binary or not errors < min(passed.mean(), 1 - passed.mean()) / 2:
        return [(np.ones(len(verdict), dtype=bool), errors)]
    pass_rate = (passed.mean() - errors) / (1 - 2 * errors)
    return [
        (passed, errors * (1 - pass_rate) / passed.mean()),
        (~passed, errors * pass_rate / (1 - passed.mean())),
    ]


def _chances(risk: Floats, rate: float) -> Floats:
    """Chances in proportion to `risk` with a mean of `rate`. What would exceed 1 goes elsewhere."""
    chances = np.minimum(risk * (rate / risk.mean()), 1)
    left = min(rate, 1) - chances.mean()
    return np.asarray(chances + (1 - chances) * left / max(1 - chances.mean(), 1e-9))
