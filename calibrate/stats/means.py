"""Means of bounded values: agreement, recall, and every paired difference."""

from dataclasses import dataclass

import numpy as np
from scipy.special import betaincinv

from calibrate.core.arrays import Floats, Ints
from calibrate.core.intervals import Measured, interval
from calibrate.core.undefined import NO_ITEMS
from calibrate.design.sampling import INDEPENDENT, SamplingDesign
from calibrate.design.tally import Tally
from calibrate.stats.bounds import Evidence, TableEvidence
from calibrate.stats.measurement import Measurement


@dataclass(frozen=True)
class Proportion(Measurement):
    """The cells are misses and hits."""

    def evidence(self, design: SamplingDesign = INDEPENDENT) -> Evidence:
        table = design.tally(self.mass)
        if isinstance(table, Tally):
            return _ClopperPearson(table, self.statistic, self.why_undefined)
        return TableEvidence(table, self.statistic, self.why_undefined)


@dataclass(frozen=True)
class _ClopperPearson(TableEvidence):
    """Where each group is all hits or all misses, the bounds have a closed form."""

    tally: Tally

    def interval(self, alpha: float, growth: float = 1.0, *, rough: bool = False) -> Measured:
        kinds, size = self.tally.kinds, self.tally.largest
        if not len(kinds) or not np.all((kinds == 0) | (kinds == size)):
            return super().interval(alpha, growth, rough=rough)
        misses, hits = self.tally.total / size * growth
        low = betaincinv(hits, misses + 1, alpha) if hits else 0.0
        high = betaincinv(hits + 1, misses, 1 - alpha) if misses else 1.0
        return interval(hits / (hits + misses), float(low), float(high), self.tally.items)


@dataclass(frozen=True)
class SignedMean(Measurement):
    """The cells are -reach, zero and +reach."""

    reach: float

    def for_difference(self, design: SamplingDesign) -> Measurement:
        """Two cells are enough here, and halve what a difference has to resample."""

        def mean(tables: Floats) -> Floats:
            return np.asarray(self.reach * (2 * _hit_rate(tables) - 1))

        mass = self.mass[:, ::2] + self.mass[:, 1:2] / 2
        return Measurement(mass, {"mean": mean}, self.why_undefined).for_difference(design)


def proportion(
    shares: Floats, *, weights: Floats | None = None, why_undefined: str = NO_ITEMS
) -> Proportion:
    """The weighted mean of each item's share, on 0..1. Items whose share is NaN are left out."""
    weight = np.isfinite(shares) * (1.0 if weights is None else weights)
    hits = weight * np.where(weight > 0, shares, 0.0)
    mass = np.stack([np.maximum(weight - hits, 0), hits]).T
    return Proportion(mass, {"mean": _hit_rate}, why_undefined)


def mean_difference(
    differences: Floats, *, reach: float = 1.0, why_undefined: str = NO_ITEMS
) -> SignedMean:
    """The mean of each item's difference, on -reach..reach. NaN items are left out."""

    def mean(tables: Floats) -> Floats:
        return np.asarray(reach * (tables[..., 2] - tables[..., 0]) / (tables @ np.ones(3)))

    known = np.isfinite(differences)
    scaled = np.where(known, differences / reach, 0.0)
    mass = np.stack([np.maximum(-scaled, 0), known - np.abs(scaled), np.maximum(scaled, 0)]).T
    return SignedMean(mass, {"mean": mean}, why_undefined, reach)


def mean_or_nan(values: Floats) -> Floats:
    """Each row's mean over its known values; NaN for a row with none."""
    known = np.isfinite(values)
    return ratio(np.where(known, values, 0.0).sum(axis=1), known.sum(axis=1))


def ratio(top: Floats, bottom: Floats | Ints) -> Floats:
    """`top / bottom`, with NaN where the bottom is zero."""
    quotient: Floats = top / np.where(bottom > 0, bottom, np.nan)
    return quotient


def _hit_rate(tables: Floats) -> Floats:
    return np.asarray(tables[..., 1] / (tables[..., 0] + tables[..., 1]))
