"""Means of bounded values: agreement, recall, and every paired difference."""

from dataclasses import dataclass

import numpy as np
from scipy.special import betaincinv

from calibrate.core.intervals import Interval, Undefined, interval
from calibrate.stats.arrays import Floats, Ints
from calibrate.stats.bounds import TableEvidence
from calibrate.stats.tally import tally


@dataclass(frozen=True)
class _Proportion(TableEvidence):
    """Where each group is all hits or all misses, the bounds have a closed form."""

    def interval(
        self, tail: float, growth: float = 1.0, *, rough: bool = False
    ) -> Interval | Undefined:
        kinds, size = self.tally.kinds, self.tally.largest
        if not len(kinds) or not np.all((kinds == 0) | (kinds == size)):
            return super().interval(tail, growth, rough=rough)
        misses, hits = self.tally.total / size * growth
        low = betaincinv(hits, misses + 1, tail) if hits else 0.0
        high = betaincinv(hits + 1, misses, 1 - tail) if misses else 1.0
        return interval(hits / (hits + misses), float(low), float(high), self.tally.items)


def proportion(
    shares: Floats,
    groups: Ints | None = None,
    *,
    weights: Floats | None = None,
    why_undefined: str = "there are no items to measure it on",
) -> TableEvidence:
    """The weighted mean of each item's share, on 0..1. Items whose share is NaN are left out."""
    weight = np.isfinite(shares) * (1.0 if weights is None else weights)
    hits = weight * np.where(weight > 0, shares, 0.0)
    return _Proportion(
        tally(np.stack([np.maximum(weight - hits, 0), hits]).T, groups),
        lambda table: table[..., 1] / (table[..., 0] + table[..., 1]),
        why_undefined,
    )


def mean_difference(
    differences: Floats,
    groups: Ints | None = None,
    *,
    reach: float = 1.0,
    why_undefined: str = "there are no items to measure it on",
) -> TableEvidence:
    """The mean of each item's difference, on -reach..reach. NaN items are left out."""
    known = np.isfinite(differences)
    scaled = np.where(known, differences / reach, 0.0)
    mass = np.stack([np.maximum(-scaled, 0), known - np.abs(scaled), np.maximum(scaled, 0)]).T
    return TableEvidence(
        tally(mass, groups),
        lambda table: reach * (table[..., 2] - table[..., 0]) / (table @ np.ones(3)),
        why_undefined,
    )


def mean_or_nan(values: Floats) -> Floats:
    """Each row's mean over its known values; NaN for a row with none."""
    known = np.isfinite(values)
    return ratio(np.where(known, values, 0.0).sum(axis=1), known.sum(axis=1))


def ratio(top: Floats, bottom: Floats | Ints) -> Floats:
    """`top / bottom`, with NaN where the bottom is zero."""
    quotient: Floats = top / np.where(bottom > 0, bottom, np.nan)
    return quotient
