"""The label counts at which a queue is tested, and the error rate that each test may spend."""

from dataclasses import dataclass
from functools import cache
from math import ceil, sqrt

import numpy as np
from scipy.optimize import brentq
from scipy.special import ndtr, ndtri

from calibrate.core.errors import InputError
from calibrate.core.messages import msg
from calibrate.design.error_budget import MIN_ALPHA
from calibrate.design.strata import MIN_STRATUM_LABELS, Strata

_LADDER = {0.5: 0.003, 0.75: 0.006, 1.0: 0.045, 1.5: 0.006, 2.0: 0.004}
"""Each look as a multiple of the planned size, and its alpha before all are scaled to fit."""
_SPENT = 0.96
"""The part of the error rate that is spent. The rest allows for the normal approximation."""
_GRID = 400


@dataclass(frozen=True)
class Looks:
    counts: tuple[int, ...]
    """The labels at each look, fewest first."""
    alphas: tuple[float, ...]
    """The one-sided alpha of every bound at each look."""


def plan_looks(size: int, confidence: float, strata: Strata, tries: float = 1) -> Looks:
    """Looks around `size` labels that together are wrong at most `(1 - confidence) / tries`.

    The counts do not depend on `confidence` or `tries`. No look comes before every stratum has its
    minimum, or after the pool is used up.
    """
    pool, least = len(strata.of_item), int(np.minimum(strata.sizes, MIN_STRATUM_LABELS).sum())
    if not least <= size <= pool:
        raise InputError(
            msg(
                "A queue of {size:,} labels does not fit a pool of {pool:,} items. Give a size "
                "from {least:,} to {pool:,}, or add samples.",
                size=size,
                pool=pool,
                least=least,
            )
        )
    shape: dict[int, float] = {}
    for multiple, alpha in _LADDER.items():
        if (count := min(ceil(multiple * size), pool)) >= least:
            shape[count] = max(alpha, shape.get(count, 0))
    return rescaled(Looks(tuple(shape), tuple(shape.values())), (1 - confidence) / tries)


def rescaled(looks: Looks, error: float) -> Looks:
    """The same looks in the same proportions, together wrong at most `error` of the time."""
    alphas = _fitted(looks.counts, looks.alphas, error)
    if min(alphas) < MIN_ALPHA:
        raise InputError(
            msg(
                "The confidence and the tries so far leave a look of the queue under one chance "
                "in a million of being wrong, which cannot be computed. Lower the confidence."
            )
        )
    return Looks(looks.counts, alphas)


def chance_of_any(counts: tuple[int, ...], alphas: tuple[float, ...]) -> float:
    """The chance that a bound is wrong at any look, where the estimate is normal.

    Later looks reuse the earlier labels, so this is well under the sum. The running total is a
    random walk, whose density is carried from look to look (Armitage, McPherson and Rowe, 1969).
    """
    points, mass, before, crossed = np.zeros(1), np.ones(1), 0, 0.0
    for count, alpha in zip(counts, alphas, strict=True):
        step, limit = sqrt(count - before), -ndtri(alpha) * sqrt(count)
        crossed += float(mass @ ndtr((points - limit) / step))
        edges = np.linspace(-5 * sqrt(count), limit, _GRID + 1)
        mass = np.diff(ndtr((edges[:, None] - points) / step) @ mass)
        points, before = (edges[1:] + edges[:-1]) / 2, count
    return crossed


@cache
def _fitted(counts: tuple[int, ...], shape: tuple[float, ...], error: float) -> tuple[float, ...]:
    def scaled(largest: float) -> tuple[float, ...]:
        return tuple(largest * alpha / max(shape) for alpha in shape)

    def excess(largest: float) -> float:
        return chance_of_any(counts, scaled(largest)) - _SPENT * error

    largest = brentq(excess, error / 10, error, xtol=error * 1e-5)
    return tuple(float(f"{alpha:.3g}") for alpha in scaled(largest))
