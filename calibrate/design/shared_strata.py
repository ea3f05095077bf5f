"""One set of strata for several questions about the same pool. No label is read here."""

from collections.abc import Sequence

import numpy as np

from calibrate.design.strata import (
    MAX_FIXED_SHARE,
    MIN_LEVEL_SHARE,
    MIN_STRATUM_LABELS,
    Strata,
    one_stratum,
)

_STEPS = (0.85, 1.2, 2.0, 4.0, 8.0)
"""Where the pool is cut, in multiples of the rate of a plain random sample."""


def shared_strata(each: Sequence[Strata], size: int) -> Strata:
    """Items divided by how densely the questions' own strata would label them.

    Crossing those strata would leave too few labels in each. The root mean square of their rates
    is the rate that makes the sum of the questions' variances least.
    """
    if len(each) == 1:
        return each[0]
    items, reasons = len(each[0].of_item), [own.fallback for own in each]
    if "low_agreement" in reasons:  # Bounds on strata are not trusted under such a limit.
        return one_stratum(items, "low_agreement")
    rates = np.array([(items * own.allocation / own.sizes)[own.of_item] for own in each])
    variance = (rates**2).mean(axis=0)
    level = np.digitize(np.sqrt(variance), _STEPS)
    for top in range(len(_STEPS), 0, -1):
        too_many = len(np.unique(level)) * MIN_STRATUM_LABELS > MAX_FIXED_SHARE * size
        if too_many or (level == top).mean() < MIN_LEVEL_SHARE:
            level[level == top] = top - 1
    if (lowest := level == level.min()).mean() < MIN_LEVEL_SHARE:
        level[lowest] = level[~lowest].min()
    of_item = np.unique(level, return_inverse=True)[1]
    if not of_item.any():
        few = "too_few_labels" in reasons
        return one_stratum(items, "too_few_labels" if few else "nothing_to_divide_by")
    shares = np.sqrt(np.bincount(of_item) * np.bincount(of_item, variance))
    return Strata(of_item, shares / shares.sum())
