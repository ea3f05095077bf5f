"""The mean of paired differences, with bounds that need no random draws.

These are the bounds of `mean_difference`. A grid needs hundreds of them far out in the tail, where
resampling is slow; a resampled mean is a sum of Gamma variables, whose tail the saddlepoint
approximation gives almost exactly (Barndorff-Nielsen's r*).
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq
from scipy.special import ndtri

from calibrate.core.arrays import Floats
from calibrate.core.intervals import Measured, Undefined, interval
from calibrate.design.sampling import SamplingDesign
from calibrate.design.tally import Tally
from calibrate.stats.bounds import Evidence, TableEvidence
from calibrate.stats.means import mean_difference

_INSIDE = 1 - 1e-12


@dataclass(frozen=True)
class _PairedMean(TableEvidence):
    tally: Tally

    def interval(self, alpha: float, growth: float = 1.0, *, rough: bool = False) -> Measured:
        tally = self.tally
        if not tally.items:
            return Undefined(self.why_undefined)
        sums = tally.kinds[:, 2] - tally.kinds[:, 0]
        sizes = np.append(tally.kinds.sum(axis=1), tally.largest)
        counts = np.append(tally.counts * growth, 1.0)
        low, high = (
            sign * _low(np.append(sign * sums, -tally.largest), sizes, counts, alpha)
            for sign in (1, -1)
        )
        return interval(float(self.statistic(tally.total)), low, high, tally.items)


def paired_mean(differences: Floats, design: SamplingDesign) -> Evidence:
    """The mean of each item's difference, on -1..1. NaN items are left out."""
    mean = mean_difference(differences)
    table = design.tally(mean.mass)
    if isinstance(table, Tally):
        return _PairedMean(table, mean.statistic, mean.why_undefined)
    # A stratified mean is no plain sum of Gamma variables, so it is resampled.
    return TableEvidence(table, mean.statistic, mean.why_undefined)


def _low(sums: Floats, sizes: Floats, counts: Floats, alpha: float) -> float:
    """The value that the resampled mean falls below `alpha` of the time."""
    mean = float(counts @ sums / (counts @ sizes))
    spread = float(np.sqrt(counts @ (sums - mean * sizes) ** 2) / (counts @ sizes))

    def score_gap(bound: float) -> float:
        return _normal_score(sums - bound * sizes, counts) - float(ndtri(alpha))

    # The approximation divides by zero at the mean itself, and at the end of the range.
    lowest, highest = -1 + 1e-9, mean - spread / 100
    if highest <= lowest or score_gap(lowest) >= 0:
        return -1.0
    return brentq(score_gap, lowest, highest, xtol=1e-9) if score_gap(highest) > 0 else highest


def _normal_score(slopes: Floats, shapes: Floats) -> float:
    """The z for the chance that a sum of Gamma variables, times `slopes`, is under zero."""
    saddle = brentq(lambda at: shapes @ (slopes / (1 - at * slopes)), _INSIDE / slopes.min(), 0)
    root = -np.sqrt(2 * shapes @ np.log1p(-saddle * slopes))
    scaled = saddle * np.sqrt(shapes @ (slopes / (1 - saddle * slopes)) ** 2)
    return float(root + np.log(scaled / root) / root)
