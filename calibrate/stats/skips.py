"""Bounds that hold whatever the labels of skipped items would have been.

Raters skip the hard items, where judges err, so leaving them out would flatter a judge.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from calibrate.core.arrays import Flags, Floats
from calibrate.core.intervals import Interval, Measured, interval
from calibrate.design.sampling import SamplingDesign
from calibrate.stats.bounds import Evidence, evaluate
from calibrate.stats.measurement import Measurement

_MAX_ROUNDS = 5


def worst_case(
    by_label: Sequence[Measurement], skipped: Flags, design: SamplingDesign, *, signed: bool
) -> Evidence:
    """Evidence whose low bound takes the labels that lower a metric most, and its high the reverse.

    `by_label` is the metric with every skipped item given the first label, the second, and so on.
    The estimate is the lowest case, or for a `signed` metric the one further from zero.
    """
    options = np.stack([each.mass[skipped] for each in by_label], axis=1)
    if (options == options[:, :1]).all():
        return by_label[0].evidence(design)
    lowest, highest = (
        _extreme(by_label[0], options, skipped, design, sign).evidence(design) for sign in (1, -1)
    )
    return _Extremes(lowest, highest, signed)


def spanning(lowest: Evidence, highest: Evidence) -> Evidence:
    """For a difference: the bounds of both extremes, with the estimate of the lowest."""
    return _Extremes(lowest, highest, signed=False)


def _extreme(
    start: Measurement, options: Floats, skipped: Flags, design: SamplingDesign, sign: int
) -> Measurement:
    """Give each skipped item in turn the label that lowers `sign` x the metric most."""
    rows, weights = np.flatnonzero(skipped), design.weights
    weighted = options if weights is None else options * weights[rows, None, None]
    total, chosen = design.total(start.mass), np.zeros(len(rows), dtype=np.intp)
    for _ in range(_MAX_ROUNDS):
        before = chosen.copy()
        for item, choices in enumerate(weighted):
            tables = np.maximum(total - choices[chosen[item]], 0) + choices
            values = sign * np.array([evaluate(each, tables) for each in start.estimators.values()])
            # A label that leaves the metric undefined shows nothing, so it is the last choice.
            values = values[np.isfinite(values).any(axis=1)].sum(axis=0)
            chosen[item] = np.nan_to_num(values, nan=np.inf).round(12).argmin()
            total = tables[chosen[item]]
        if (chosen == before).all():
            break
    mass = start.mass.copy()
    mass[rows] = options[np.arange(len(rows)), chosen]
    return replace(start, mass=mass)


@dataclass(frozen=True)
class _Extremes(Evidence):
    lowest: Evidence
    highest: Evidence
    signed: bool

    def interval(self, alpha: float, growth: float = 1.0, *, rough: bool = False) -> Measured:
        low, high = (e.interval(alpha, growth, rough=rough) for e in (self.lowest, self.highest))
        return self._spanning(low, high)

    def _spanning(self, one: Measured, other: Measured) -> Measured:
        if not isinstance(one, Interval):
            return one
        if not isinstance(other, Interval):
            return other
        worst = other if self.signed and abs(other.estimate) > abs(one.estimate) else one
        low, high = min(one.low, other.low), max(one.high, other.high)
        parts = {name: self._spanning(part, other.parts[name]) for name, part in one.parts.items()}
        return replace(interval(worst.estimate, low, high, worst.n), parts=parts)
