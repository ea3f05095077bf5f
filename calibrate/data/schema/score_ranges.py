"""Which numbers are scores, and which only mark a call that failed."""

import math

import numpy as np

from calibrate.core.errors import InputError, UnclearError
from calibrate.core.messages import msg, plural
from calibrate.core.scales import Scale
from calibrate.data.cells import Mask, Numbers
from calibrate.data.schema.profiles import Stated

Range = tuple[float, float]
RANGE_OPTION = msg("`--score-range LOW-HIGH` (`score_range` in a study or in Python)")

_ROUNDING = 1e-6
_USUAL_TOPS = (1, 5, 10, 100, math.inf)
_PLACEHOLDERS = (99, 999, 9999, 99999)


def within(scores: Numbers, ends: Range) -> Mask:
    return np.isfinite(scores) & (scores >= ends[0] - _ROUNDING) & (scores <= ends[1] + _ROUNDING)


def is_placeholder(score: float) -> bool:
    return score <= 0 or score in _PLACEHOLDERS


def range_of(scores: Numbers, stated: Stated, scale: Scale) -> Range:
    """The range that is stated, or that the threshold and `scale` make plain, or else 0 to 1."""
    threshold = stated.score_threshold
    if stated.score_range or threshold is None:
        return stated.score_range or (0, 1)
    distinct = np.unique(scores[np.isfinite(scores)])
    if threshold < 0 or (threshold == 0 and distinct.tolist() == [-1, 1]) or _are_signed(distinct):
        return -math.inf, math.inf
    if threshold < 1 or (threshold == 1 and 2 not in distinct):
        return 0, 1
    real = distinct[~np.isin(distinct, _PLACEHOLDERS)]
    if len(real) > 2 and threshold <= real[-2] <= 100 and real[-1] > 200:
        real = real[:-1]  # One number far above all others, such as 255.
    highest = 99 if 99 in distinct and 10 < threshold <= 99 else 0
    top = next(top for top in _USUAL_TOPS if real.max(initial=highest) <= top + _ROUNDING)
    from_one = scale.task == "graded" and (scale.labels[0], scale.labels[-1]) == ("1", str(top))
    return (1 if from_one and threshold > 1 and not _has_under_one(distinct) else 0), top


def _are_signed(distinct: Numbers) -> bool:
    """Placeholders are a few whole numbers, or far below zero; real scores below zero vary."""
    negative, others = distinct[distinct < -_ROUNDING], distinct[distinct >= 0]
    most_placeholders = 5 if (others % 1).any() else 2
    return len(negative) > most_placeholders or bool((negative[negative > -99] % 1).any())


def _has_under_one(scores: Numbers) -> bool:
    return bool(((scores > 0) & (scores < 1)).any())


def zero_warnings(where: str, scores: Numbers, ends: Range, stated: Stated) -> list[str]:
    """Where scores may start at 1, a 0 may mark a failed call. Ask if that is likely, else warn."""
    (low, top), zeros = ends, int((scores == 0).sum())
    plain = stated.score_range or stated.marks_failures or stated.score_threshold == 1
    if plain or not zeros or low != 0 or top not in (5, 10, 100) or _has_under_one(scores):
        return []
    problem = plural(
        "{where}: 0 stands for {n:,} score. If it marks a failed call, give `--score-range "
        "1-{top}`; if it is the lowest score, `--score-range 0-{top}` (`score_range` in a study "
        "or in Python).",
        "{where}: 0 stands for {n:,} scores. If it marks a failed call, give `--score-range "
        "1-{top}`; if it is the lowest score, `--score-range 0-{top}` (`score_range` in a study "
        "or in Python).",
        zeros,
        where=where,
        top=top,
    )
    stands_apart = top <= 10 and zeros >= within(scores, (1, 2)).sum()
    if stands_apart:
        raise UnclearError(problem, ["--score-range", f"1-{top}"])
    return [msg("{problem} It is read as the lowest.", problem=problem)]


def check_threshold(where: str, threshold: float, ends: Range, lower_is_better: bool) -> None:
    """Refuse a threshold that gives every possible score the same verdict."""
    low, high = ends
    if not (low <= threshold < high if lower_is_better else low < threshold <= high):
        raise InputError(
            msg(
                "{where}: a threshold of {threshold:g} does not divide scores from {low:g} to "
                "{high:g}. Give one within that range, or the true range with {option}.",
                where=where,
                threshold=threshold,
                low=low,
                high=high,
                option=RANGE_OPTION,
            )
        )
