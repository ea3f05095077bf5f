"""When a judge can no longer plausibly pass, so that paying for more of its verdicts is waste."""

import math

import numpy as np

from calibrate.core.arrays import Flags, Floats, Ints

WRONG_STOP = 0.003
"""For each limit, the chance of ever stopping a judge that would end exactly on it."""


def is_hopeless(
    credit: Floats, weight: Floats, seen: Flags, limit: float, groups: Ints | None = None
) -> bool:
    """Whether the weighted mean of `credit` over all items will all but surely miss `limit`.

    `credit` is in 0..1 and known where `seen`, a random part of the items, or of the groups. A
    judge cannot pass unless its final estimate reaches the limit. It is hopeless if that is out of
    reach even with full credit on every unseen item, or if

        n * KL(mean so far || limit) > log(1 / WRONG_STOP).

    That is Hoeffding's bound (1963, theorems 1 and 4), which also holds without replacement. It
    comes from a martingale, so looking often costs nothing extra. With unequal weights or groups,
    n is Kish's effective number of sampling units.
    """
    seen_weight = weight[seen].sum()
    if seen_weight == 0 or limit <= 0:
        return False
    lost = float(weight[seen] @ (1 - credit[seen]))
    if lost > (1 - limit) * weight.sum() + 1e-9:
        return True
    mean = max(1 - lost / seen_weight, 0.0)
    if mean >= limit - 1e-9:
        return False
    units = weight[seen] if groups is None else np.bincount(groups[seen], weight[seen])
    effective = seen_weight**2 / (units @ units)
    divergence = (1 - mean) * math.log((1 - mean) / (1 - limit))
    if mean > 0:
        divergence += mean * math.log(mean / limit)
    return bool(effective * divergence > -math.log(WRONG_STOP))


def random_blocks(items: int, groups: Ints | None = None, seed: int = 0) -> list[Ints]:
    """The items in a seeded random order, in growing blocks that keep groups whole."""
    unit_of = np.arange(items) if groups is None else np.unique(groups, return_inverse=True)[1]
    units = int(unit_of.max()) + 1
    turn = np.random.default_rng(seed).permutation(units)[unit_of]
    blocks: list[Ints] = []
    start = 0
    while start < units:
        end = start + max(16, start // 4)
        blocks.append(np.flatnonzero((turn >= start) & (turn < end)))
        start = end
    return blocks
