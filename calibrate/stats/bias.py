"""Position bias, and bias toward a kind of answer. Failed calls are left out throughout."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from calibrate.core import undefined
from calibrate.core.arrays import Flags, Floats, Ints
from calibrate.core.intervals import Measured, Undefined, interval
from calibrate.design.sampling import INDEPENDENT, AnyTally, SamplingDesign
from calibrate.stats.bounds import Evidence, Statistic, evaluate, joint_bounds
from calibrate.stats.means import mean_difference, mean_or_nan, proportion, ratio
from calibrate.stats.measurement import Measurement, cross_mass
from calibrate.stats.shares import FAILED, points, verdict_points, verdict_shares


def position_bias(stored: Ints, swapped: Ints, labels: int, *, pairwise: bool) -> Measurement:
    """On pairs, the first answer's win rate minus 0.5; otherwise the change when passages swap."""
    first, second = (verdict_points(verdict_shares(calls, labels)) for calls in (stored, swapped))
    reach = 0.5 if pairwise else 1.0
    return mean_difference((first - second) * reach, reach=reach, why_undefined=undefined.ONE_ORDER)


def flip_rate(stored: Ints, swapped: Ints) -> Measurement:
    """The share of items whose verdict changes with the order, repeat for repeat."""
    repeats = min(stored.shape[1], swapped.shape[1])
    first, second = stored[:, :repeats], swapped[:, :repeats]
    flips = np.where((first == FAILED) | (second == FAILED), np.nan, first != second)
    return proportion(mean_or_nan(flips), why_undefined=undefined.ONE_ORDER)


def repeat_disagreement(codes: Ints, labels: int) -> Floats:
    """For each item, the chance that two repeats differ; NaN with fewer than two verdicts."""
    counts = verdict_shares(codes, labels)[:, :-1] * codes.shape[1]
    answered = np.count_nonzero(codes != FAILED, axis=1)
    same = ratio((counts * (counts - 1)).sum(axis=1), answered * (answered - 1))
    return np.clip(1 - same, 0, 1)


@dataclass(frozen=True)
class Preference(Measurement):
    """A bias with two estimators, `excess` and `controlled`."""

    sides: tuple[Flags, ...]
    """The items that can fill each half of the cells; of pairs, all the cells."""
    outcomes: tuple[Flags, ...]
    """On pass or fail, the items that the judge failed in some call, and those that it passed."""

    def evidence(self, design: SamplingDesign = INDEPENDENT) -> Evidence:
        return PreferenceEvidence(
            design.tally(self.mass, self.sides, self.outcomes), self.estimators
        )

    def placed(self, places: Ints, items: int) -> "Preference":
        return replace(self, mass=super().placed(places, items).mass, sides=(), outcomes=())


@dataclass(frozen=True)
class PreferenceEvidence(Evidence):
    """The bias is the estimate nearer zero where the two agree in sign, and otherwise zero."""

    tally: AnyTally
    estimators: Mapping[str, Statistic]

    def interval(self, alpha: float, growth: float = 1.0, *, rough: bool = False) -> Measured:
        items = self.tally.items
        estimates = {
            name: float(evaluate(estimator, self.tally.total))
            for name, estimator in self.estimators.items()
        }
        known = [name for name, estimate in estimates.items() if not np.isnan(estimate)]
        if not known:
            return Undefined(undefined.NO_VERDICTS, items)
        # Either can clear a judge, so they share the error budget. One that stands alone
        # keeps only its half, since the sample decided that it would.
        budget = alpha * len(known) / len(self.estimators)
        bounds = joint_bounds(
            self.tally, [self.estimators[name] for name in known], budget, growth, rough=rough
        )
        found = {
            name: interval(estimates[name], *ends, items)
            for name, ends in zip(known, bounds, strict=True)
        }
        ends = [(part.estimate, part.low, part.high) for part in found.values()]
        estimate, low, high = np.median([*ends, (0, 0, 0)], axis=0) if len(ends) > 1 else ends[0]
        parts = {
            name: found.get(name, Undefined(undefined.NO_CONTRAST, items))
            for name in self.estimators
        }
        return replace(interval(estimate, low, high, items), parts=parts)


def preference(human: Floats, judge: Floats, side: Ints, *, pairwise: bool) -> Measurement:
    """Bias toward some answers, relative to the human labels, in points on 0..1.

    `side` is 1 where the answer (of a pair: `a`) is one of them, -1 where it is not (`b` is), and
    0 for an item that is left out.
    """
    estimators = _pair_estimators() if pairwise else _single_estimators(human.shape[1])
    mass = _preference_mass(human, judge, side, pairwise=pairwise)
    sides = (side != 0,) if pairwise else (side < 0, side > 0)
    outcomes = (judge[:, 0] > 0, judge[:, 1] > 0) if human.shape[1] == 2 else ()
    return Preference(mass, estimators, undefined.NO_VERDICTS, sides, outcomes)


def _preference_mass(human: Floats, judge: Floats, side: Ints, *, pairwise: bool) -> Floats:
    """Each item's mass in the cells (side, on single answers) x human label x (lost, won)."""
    won = verdict_points(judge)
    counted = (side != 0) & np.isfinite(won)
    won = np.where(counted, won, 0.0)
    if pairwise:
        won = np.where(side > 0, won, 1 - won)
        strata = list(np.where(side > 0, human.T, human.T[::-1]))
    else:
        strata = [label * on_side for on_side in (side < 0, side > 0) for label in human.T]
    outcomes = np.stack([1 - won, won]) * counted
    return cross_mass(strata, outcomes)


def _pair_estimators() -> dict[str, Statistic]:
    """`excess` and `controlled` as functions of `_preference_mass` tables for pairs."""
    beyond_people = (np.array([0.0, 1.0]) - points(3)[:, None]).ravel()

    def excess(tables: Floats) -> Floats:
        return np.asarray(tables @ beyond_people / (tables @ np.ones(6)))

    def controlled(tables: Floats) -> Floats:
        cells = tables.T
        against_people = cells[1] / (cells[0] + cells[1])
        with_people = cells[5] / (cells[4] + cells[5])
        return np.asarray((against_people + with_people) / 2 - 0.5)

    return {"excess": excess, "controlled": controlled}


def _single_estimators(labels: int) -> dict[str, Statistic]:
    """`excess` and `controlled` as functions of `_preference_mass` tables for single answers."""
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
