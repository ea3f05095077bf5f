"""How far one judge leads another, from labels only on items where the two differ.

Elsewhere both are right or both wrong, whatever the label. So the lead is the share of the pool on
which they differ, times the mean lead there: D(2p - 1), where the first is right on a share p.
"""

import numpy as np

from calibrate.core.arrays import Flags, Floats
from calibrate.core.intervals import Interval, interval
from calibrate.design.looks import Looks, rescaled
from calibrate.design.sampling import SamplingDesign
from calibrate.stats.means import proportion
from calibrate.stats.paired_means import paired_mean

_FOR_THE_SHARE = 0.1
"""The part of the error rate that bounds D. The whole pool shows it, so it needs little."""


def share_of_pool(members: Flags, design: SamplingDesign, error: float) -> Interval:
    """D. It is the same at every look, so its part of the one-sided `error` is spent once."""
    found = proportion(members.astype(float)).evidence(design).interval(error * _FOR_THE_SHARE)
    assert isinstance(found, Interval)
    return found


def alpha_at(looks: Looks, count: int, error: float) -> float:
    """What the look at `count` labels may spend of the rest of `error`."""
    rest = error * (1 - _FOR_THE_SHARE)
    return (
        rest if len(looks.counts) == 1 else rescaled(looks, rest).alphas[looks.counts.index(count)]
    )


def mean_lead(least: Floats, most: Floats, design: SamplingDesign, alpha: float) -> Interval:
    """2p - 1. An item's lead is from `least` to `most`, which differ only if it was skipped."""
    if not len(least):
        return interval(0, -1, 1, 0)
    worst = paired_mean(least, design).interval(alpha)
    best = worst if np.array_equal(least, most) else paired_mean(most, design).interval(alpha)
    assert isinstance(worst, Interval)
    assert isinstance(best, Interval)
    return interval((worst.estimate + best.estimate) / 2, worst.low, best.high, len(least))


def lead(share: Interval, mean: Interval) -> Interval:
    """Their product, whose bound is wrong only if one of theirs is."""
    ends = np.outer([share.low, share.high], [mean.low, mean.high])
    return interval(share.estimate * mean.estimate, ends.min(), ends.max(), mean.n)
