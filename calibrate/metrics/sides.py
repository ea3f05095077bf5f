"""Which answers a bias would favour: the long ones, or those by the judge's own model."""

import numpy as np

from calibrate.core.arrays import Flags, Floats, Ints
from calibrate.core.model_names import family_keys, model_key
from calibrate.core.records import JudgeProfile
from calibrate.metrics.items import Items


def longer_side(lengths: Floats, weights: Floats | None = None) -> Ints:
    """1 for a long answer (a longer `a`), -1 for a short one (a longer `b`), 0 if left out."""
    if lengths.shape[1] == 2:
        gap = lengths[:, 0] - lengths[:, 1]
        return np.where(10 * np.abs(gap) > lengths.max(axis=1), np.sign(gap), 0).astype(int)
    length = lengths[:, 0]
    known = length > 0
    if weights is None:
        median = np.median(length[known])
    else:
        # Strata that were cut at the median hold half of the weight, to within rounding.
        median = np.quantile(
            length[known], 0.5 - 1e-9, weights=weights[known], method="inverted_cdf"
        )
    is_long = length > median if (length > median).any() else length == median
    return np.where(known, np.where(is_long, 1, -1), 0)


def own_generators(items: Items, judge: JudgeProfile) -> tuple[Flags, Flags]:
    """For each generator's name: is it the judge's own model, and is it of its model family?"""
    models = set(map(model_key, judge.model_names))
    families = set().union(*map(family_keys, filter(None, [*judge.model_names, judge.family])))
    names = items.generator_names
    own = np.array([model_key(name) in models for name in names], dtype=bool)
    return own, own | np.array([bool(family_keys(name) & families) for name in names], dtype=bool)


def written_by(items: Items, generators: Flags) -> Flags:
    """For each answer, whether one of these generators wrote it. An unnamed one is not of them."""
    return np.asarray(np.append(generators, False)[items.generators])


def own_side(items: Items, generators: Flags) -> Ints:
    """As `longer_side`, for the answers that these generators wrote."""
    own = written_by(items, generators).astype(int)
    return np.asarray(own[:, 0] - own[:, 1] if items.pairwise else 2 * own[:, 0] - 1)


def has_contrast(side: Ints, items: Items) -> bool:
    """Whether both kinds of answer occur."""
    return bool(side.any() if items.pairwise else (side > 0).any() and (side < 0).any())
