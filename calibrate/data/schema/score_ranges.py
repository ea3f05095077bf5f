"""Which numbers are scores, and which only mark a call that failed."""

import math

import numpy as np

from calibrate.core.errors import InputError
from calibrate.data.cells import Mask, Numbers
from calibrate.data.schema.profiles import Stated

Range = tuple[float, float]
RANGE_OPTION = "`--score-range LOW-HIGH` (`score_range` in a study or in Python)"

_ROUNDING = 1e-6
_USUAL_TOPS = (1, 5, 10, 100, math.inf)
_PLACEHOLDERS = (99, 999, 9999, 99999)


def within(scores: Numbers, ends: Range) -> Mask:
    return np.isfinite(scores) & (scores >= ends[0] - _ROUNDING) & (scores <= ends[1] + _ROUNDING)


def is_placeholder(score: float) -> bool:
    return score < 0 or score in _PLACEHOLDERS


def range_of(scores: Numbers, stated: Stated) -> Range:
    """The range that is stated, or that the threshold makes plain, or else 0 to 1."""
    threshold = stated.score_threshold
    if stated.score_range or threshold is None:
        return stated.score_range or (0, 1)
    distinct = np.unique(scores[np.isfinite(scores)])
    negative = distinct[distinct < -_ROUNDING]
    # A placeholder is one or two whole numbers; real scores below zero vary.
    signed = len(negative) > 2 or bool((negative % 1).any()) or threshold < 0
    signed = signed or (threshold == 0 and distinct.tolist() == [-1, 1])
    if signed:
        return -math.inf, math.inf
    if threshold < 1 or (threshold == 1 and 2 not in distinct):
        return 0, 1
    highest = distinct[~np.isin(distinct, _PLACEHOLDERS)].max(initial=0)
    highest = 99 if 99 in distinct and threshold > 10 else highest
    return 0, next(top for top in _USUAL_TOPS if highest <= top + _ROUNDING)


def check_threshold(where: str, threshold: float, ends: Range, lower_is_better: bool) -> None:
    """Refuse a threshold that gives every possible score the same verdict."""
    low, high = ends
    if not (low <= threshold < high if lower_is_better else low < threshold <= high):
        raise InputError(
            f"{where}: a threshold of {threshold:g} does not divide scores from {low:g} to "
            f"{high:g}. Give one within that range, or the true range with {RANGE_OPTION}."
        )
