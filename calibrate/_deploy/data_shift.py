"""Signs that the items being scored are unlike those that a judge was certified on.

Each sign must be both large and significant, since among a million items every small
difference is significant.
"""

from collections.abc import Iterator, Sequence
from math import sqrt

import numpy as np
import pandas as pd

from calibrate.core.arrays import Floats
from calibrate.core.messages import msg
from calibrate.data.cells import quoted
from calibrate.rubrics.samples import text_of
from calibrate.rubrics.sentences import content_words, is_chinese
from calibrate.runner.verdict_frames import rows_of

_TEXTS = ("question", "contexts", "answer", "answer_a", "answer_b")
_GENERATORS = ("generator", "generator_a", "generator_b")
_ALPHA = 0.001
_CRITICAL_Z = 3.3  # Two-sided, at that alpha.
_LARGE_GAP = 0.25
_LARGE_SHARE = 0.1


def unlike_items(tested: pd.DataFrame, new: pd.DataFrame, slices: Sequence[str]) -> Iterator[str]:
    """`new` is a random sample of the items that are to be scored."""
    texts = [column for column in _TEXTS if column in tested and column in new]
    then, now = (_texts(frame, texts) for frame in (tested, new))
    for column in texts:
        old, fresh = (np.asarray(each[column].str.len(), dtype=float) for each in (then, now))
        medians = np.median(old), np.median(fresh)
        if abs(np.subtract(*medians)) > _LARGE_GAP * min(medians) and _differ(old, fresh):
            yield msg(
                "'{column}' is typically {now:,.0f} characters long, and was {then:,.0f}.",
                column=column,
                now=medians[1],
                then=medians[0],
            )
    if texts:
        yield from _unlike_words(*(each.agg("\n".join, axis=1) for each in (then, now)))
    for column in dict.fromkeys([*_GENERATORS, *slices]):
        if column in tested and column in new:
            unseen = new[column].notna() & ~new[column].isin(tested[column])
            if unseen.mean() >= _LARGE_SHARE:
                values = quoted(new[column][unseen].unique())
                yield msg(
                    "{share:.0%} have a '{column}' that was not tested: {values}.",
                    share=unseen.mean(),
                    column=column,
                    values=values,
                )


def shares_differ(then: float, tested: int, now: float, scored: int) -> bool:
    """Whether a share, such as that of escalated items, has moved."""
    pooled = (then * tested + now * scored) / (tested + scored)
    standard_error = sqrt(pooled * (1 - pooled) * (1 / tested + 1 / scored))
    return abs(now - then) > max(_LARGE_SHARE, _CRITICAL_Z * standard_error)


def _texts(samples: pd.DataFrame, columns: Sequence[str]) -> pd.DataFrame:
    rows = rows_of(samples[list(columns)])
    return pd.DataFrame({name: [text_of(row, name) for row in rows] for name in columns})


def _unlike_words(then: "pd.Series[str]", now: "pd.Series[str]") -> Iterator[str]:
    old, fresh = (float(texts.map(is_chinese).mean()) for texts in (then, now))
    if shares_differ(old, len(then), fresh, len(now)):
        yield msg("{now:.0%} are in Chinese, and {then:.0%} were.", now=fresh, then=old)
        return
    # Half of the tested items show how new an item's words are when nothing has changed. Sorted,
    # answers to one question fall in the same half.
    ordered = then.sort_values().tolist()
    first, second = ordered[: len(ordered) // 2], ordered[len(ordered) // 2 :]
    known = set().union(*map(content_words, first))
    usual, novel = (np.array([_novelty(text, known) for text in each]) for each in (second, now))
    if len(first) and novel.mean() > usual.mean() + _LARGE_SHARE and _differ(usual, novel):
        yield msg(
            "They seem to be on other topics: {now:.0%} of their words are unfamiliar, "
            "where {usual:.0%} would be usual.",
            now=novel.mean(),
            usual=usual.mean(),
        )


def _novelty(text: str, known: set[str]) -> float:
    words = content_words(text)
    return len(words - known) / max(len(words), 1)


def _differ(old: Floats, new: Floats) -> bool:
    """The two-sample Kolmogorov-Smirnov test."""
    from scipy.stats import ks_2samp, kstwobign  # Slow to import, and most runs never get here.

    if len(old) == len(new) == 1:  # SciPy divides by zero here.
        return False
    distance = ks_2samp(old, new, method="asymp").statistic
    # The limiting distribution is cautious with very few items, where ks_2samp's p can be 0.
    p_value = kstwobign.sf(distance * sqrt(len(old) * len(new) / (len(old) + len(new))))
    return bool(distance > _LARGE_GAP and p_value < _ALPHA)
