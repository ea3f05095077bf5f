"""A seeded division of groups into dev and test."""

from collections.abc import Iterable
from hashlib import blake2b

import numpy as np

from calibrate.core.arrays import Flags


def falls_in_dev(groups: Iterable[str], share: float, seed: int) -> Flags:
    """Whether each group is dev. Its name alone decides, so later items never move it."""
    draws = [
        int.from_bytes(blake2b(f"{seed}:{group}".encode(), digest_size=6).digest()) / 2**48
        for group in groups
    ]
    return np.array(draws) < share
