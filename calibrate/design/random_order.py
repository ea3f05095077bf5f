"""The order in which items are drawn to be labelled."""

from collections.abc import Iterable
from hashlib import sha256

import numpy as np

from calibrate.core.arrays import Ints


def random_order(ids: Iterable[str], seed: int) -> Ints:
    """Positions in a random order that depends on the ids alone, so a longer draw extends it."""
    keys = [sha256(f"label next {seed} {item}".encode()).digest() for item in ids]
    return np.array(sorted(range(len(keys)), key=keys.__getitem__), dtype=np.intp)
