"""The order in which a pool is labelled. Labels never change it."""

import numpy as np

from calibrate.core.arrays import Flags, Ints
from calibrate.design.strata import MIN_STRATUM_LABELS, Strata


def queue_order(strata: Strata, length: int, seed: int, labelled: Flags | None = None) -> Ints:
    """The pool positions of the first `length` items to label.

    Every start of the order is a random sample of each stratum. The strata first take turns until
    each has its minimum; then the next item is from the one furthest behind its allocation
    (Sainte-Laguë's rule). Items that are `labelled` already fill their strata first, so they must
    have been chosen at random.
    """
    shuffled = np.random.default_rng(seed).permutation(len(strata.of_item))
    if labelled is not None:
        shuffled = shuffled[np.argsort(~labelled[shuffled], kind="stable")]
    by_stratum = shuffled[np.argsort(strata.of_item[shuffled], kind="stable")]
    stratum, sizes = strata.of_item[by_stratum], strata.sizes
    rank = np.arange(len(stratum)) - (sizes.cumsum() - sizes)[stratum]
    turn = np.where(
        rank < MIN_STRATUM_LABELS,
        rank - MIN_STRATUM_LABELS,
        (rank + 0.5) / strata.allocation[stratum],
    )
    return by_stratum[np.argsort(turn, kind="stable")[:length]]
