"""Position bias, and bias toward a kind of answer. Failed calls are left out throughout."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from calibrate.core.intervals import Interval, Undefined, interval
from calibrate.core.messages import msg
from calibrate.stats.agreement import NO_VERDICTS
from calibrate.stats.arrays import Floats, Ints
from calibrate.stats.bounds import Evidence, Statistic, TableEvidence, evaluate, joint_bounds
from calibrate.stats.means import mean_difference, mean_or_nan, proportion, ratio
from calibrate.stats.shares import FAILED, points, verdict_points, verdict_shares
from calibrate.stats.tally import Tally, tally

_ONE_ORDER = msg("no item was judged in both orders")
_NO_CONTRAST = msg("no human label was given to both kinds of answer")


def position_bias(
    stored: Ints, swapped: Ints, labels: int, groups: Ints | None = None, *, pairwise: bool
) -> TableEvidence:
    """On pairs, the first answer's win rate minus 0.5; otherwise the change when passages swap."""
    first, second = (verdict_points(verdict_shares(calls, labels)) for calls in (stored, swapped))
    reach = 0.5 if pairwise else 1.0
    return mean_difference((first - second) * reach, groups, reach=reach, why_undefined=_ONE_ORDER)


def flip_rate(stored: Ints, swapped: Ints, groups: Ints | None = None) -> TableEvidence:
    """The share of items whose verdict changes with the order, repeat for repeat."""
    repeats = min(stored.shape[1], swapped.shape[1])
    first, second = stored[:, :repeats], swapped[:, :repeats]
    flips = np.where((first == FAILED) | (second == FAILED), np.nan, first != second)
    return proportion(mean_or_nan(flips), groups, why_undefined=_ONE_ORDER)


def repeat_disagreement(codes: Ints, labels: int) -> Floats:
    """For each item, the chance that two repeats differ; NaN with fewer than two verdicts."""
    counts = verdict_shares(codes, labels)[:, :-1] * codes.shape[1]
    answered = np.count_nonzero(codes != FAILED, axis=1)
    same = ratio((counts * (counts - 1)).sum(axis=1), answered * (answered - 1))
    return np.clip(1 - same, 0, 1)


@dataclass(frozen=True)
class Preference(Evidence):
    """A bias measured two ways. It is the one nearer zero where they agree in sign, else zero."""

    tally: Tally
    ways: Mapping[str, Statistic]

    def interval(
        self, tail: float, growth: float = 1.0, *, rough: bool = False
    ) -> Interval | Undefined:
        items = self.tally.items
        estimates = {
            name: float(evaluate(way, self.tally.total)) for name, way in self.ways.items()
        }
        known = [name for name, estimate in estimates.items() if not np.isnan(estimate)]
        if not known:
            return Undefined(NO_VERDICTS, items)
        # Either way can clear a judge, so they share the error budget. One that stands alone
        # keeps only its half, since the sample decided that it would.
        budget = tail * len(known) / len(self.ways)
        bounds = joint_bounds(
            self.tally, [self.ways[name] for name in known], budget, growth, rough=rough
        )
        found = {
            name: interval(estimates[name], *ends, items)
            for name, ends in zip(known, bounds, strict=True)
        }
        ends = [(part.estimate, part.low, part.high) for part in found.values()]
        estimate, low, high = np.median([*ends, (0, 0, 0)], axis=0) if len(ends) > 1 else ends[0]
        parts = {name: found.get(name, Undefined(_NO_CONTRAST, items)) for name in self.ways}
        return replace(interval(estimate, low, high, items), parts=parts)


def preference(
    human: Floats, judge: Floats, side: Ints, groups: Ints | None = None, *, pairwise: bool
) -> Preference:
    """Bias toward some answers, relative to the human labels, in points on 0..1.

    `side` is 1 where the answer (of a pair: `a`) is one of them, -1 where it is not (`b` is), and
    0 for an item that is left out.
    """
    ways = pair_ways() if pairwise else single_ways(human.shape[1])
    return Preference(tally(preference_mass(human, judge, side, pairwise=pairwise), groups), ways)


def preference_mass(human: Floats, judge: Floats, side: Ints, *, pairwise: bool) -> Floats:
    """Each item's mass in the cells (side, on single answers) x human label x (lost, won)."""
    won = verdict_points(judge)
    counted = (side != 0) & np.isfinite(won)
    won = np.where(counted, won, 0.0)
    if pairwise:
        won = np.where(side > 0, won, 1 - won)
        strata = np.where(side > 0, human.T, human.T[::-1])
    else:
        strata = np.concatenate([human.T * (side < 0), human.T * (side > 0)])
    outcomes = np.stack([1 - won, won]) * counted
    return np.asarray((strata[:, None, :] * outcomes).reshape(2 * len(strata), len(human)).T)


def pair_ways() -> dict[str, Statistic]:
    """`excess` and `controlled` as functions of `preference_mass` tables for pairs."""
    beyond_people = (np.array([0.0, 1.0]) - points(3)[:, None]).ravel()

    def excess(tables: Floats) -> Floats:
        return np.asarray(tables @ beyond_people / (tables @ np.ones(6)))

    def controlled(tables: Floats) -> Floats:
        cells = tables.T
        against_people = cells[1] / (cells[0] + cells[1])
        with_people = cells[5] / (cells[4] + cells[5])
        return np.asarray((against_people + with_people) / 2 - 0.5)

    return {"excess": excess, "controlled": controlled}


def single_ways(labels: int) -> dict[str, Statistic]:
    """`excess` and `controlled` as functions of `preference_mass` tables for single answers."""
    beyond_people = (np.array([0.0, 1.0]) - points(labels)[:, None]).ravel()
    features = np.kron(np.eye(2), np.stack([beyond_people, np.ones(2 * labels)]))

    def excess(tables: Floats) -> Floats:
        rest, rest_size, these, these_size = features @ tables.T
        return np.asarray(these / these_size - rest / rest_size)

    def controlled(tables: Floats) -> Floats:
        won = tables.T[1::2]
        size = tables.T[::2] + won
        rest, these = size[:labels], size[labels:]
        both = np.maximum(rest + these, np.finfo(float).tiny)
        gaps = (won[labels:] * rest - won[:labels] * these) / both
        return np.asarray(gaps.sum(axis=0) / (rest * these / both).sum(axis=0))

    return {"excess": excess, "controlled": controlled}
