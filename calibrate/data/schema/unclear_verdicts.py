"""Columns of verdicts on which a decision would be about our reading, and not about the judge."""

import math
import re
from collections.abc import Mapping
from typing import Any

import pandas as pd
from numpy.typing import NDArray

from calibrate.core.errors import InputError, UnclearError
from calibrate.core.messages import msg, sentences
from calibrate.core.scales import Scale
from calibrate.data.cells import quoted, translate
from calibrate.data.options import WORD_OPTION
from calibrate.data.questions import MAX_WORDS, about_words
from calibrate.data.sheet_cells import CALL_FAILED, TICKS, opening, out_of
from calibrate.data.words import own_word, plain

SCALE_OPTIONS = msg(
    "If the judge has a scale of its own, give it (`--judge-scale binary`, or `--judge-scale 1-5 "
    "--judge-pass-at 4`). Scores go in a 'score' column, with the mark from which an answer "
    "passes (`--score-threshold`)."
)
_IN_PART = re.compile(r"^(?:partial|partly|mostly|somewhat|部分|基本|大致)")
_FAIL_OR_FAILURE = {
    "failed": ("fail", "fails"),
    "失败": (),
    "失敗": (),
    "错误": ("错", "不正确", "不对"),
    "錯誤": ("錯", "不正確", "不對"),
}
"""Words for a bad answer and for a call that went wrong, each with its other forms."""


def check_understood(where: str, unread: pd.Categorical, read: NDArray[Any], scale: Scale) -> None:
    """Stop where too many verdicts are `unread` to be the judge's own slips."""
    counts = unread.value_counts().sort_values(ascending=False, kind="stable")
    counts = counts[counts > 0]
    if len(read):
        counts = counts[[not CALL_FAILED.search(plain(text)) for text in counts.index]]
    words = [str(text) for text in counts.index]
    decimals = scale.task == "graded" and counts[[out_of(w)[0] % 1 > 0 for w in words]].sum()
    # A word that comes again and again, where one label never does, may be that label.
    stands_in = len(set(read)) == 1 and len(counts) and counts.iloc[0] >= max(5, len(read) / 20)
    graded_words = counts[[bool(_IN_PART.search(plain(word))) for word in words]].sum()
    unclear = stands_in or graded_words >= max(5, len(read) / 20) or 10 * decimals > len(read)
    if counts.sum() <= len(read) and not unclear and not _on_a_longer_scale(counts, read, scale):
        return
    problem = msg(
        "{where}: {count:,} of its {total:,} verdicts are not on the scale {scale}: {names}.",
        where=where,
        count=len(unread),
        total=len(unread) + len(read),
        scale=scale,
        names=quoted(words, MAX_WORDS),
    )
    if decimals:
        raise InputError(
            msg(
                "{problem} Decimals need a pass mark (`--pass-at`). {scale_options}",
                problem=problem,
                scale_options=SCALE_OPTIONS,
            )
        )
    if scale.task != "pairwise" and math.isfinite(out_of(words[0])[0]):
        raise InputError(sentences(problem, SCALE_OPTIONS))
    fix = msg(
        "Say what each means with {option}; a word given no meaning counts as no verdict.",
        option=WORD_OPTION,
    )
    raise about_words(sentences(problem, fix), words, scale)


def _on_a_longer_scale(unread: "pd.Series[int]", read: NDArray[Any], scale: Scale) -> bool:
    """Several grades a little above the scale's top, such as 7 and 9 on 1-5, are no slips."""
    if scale.task != "graded":
        return False
    top = int(scale.labels[-1])
    above = unread[[top < out_of(str(text))[0] <= 2 * top for text in unread.index]]
    return len(above) > 1 and bool(above.sum() >= max(5, len(read) / 10))


def check_fails_are_plain(
    where: str, written: pd.Categorical, labels: pd.Categorical, words: Mapping[str, str]
) -> None:
    """Stop where a fail may be a failed call, or where only the passes are marked."""
    used = written.dropna().unique()
    if written.isna().any() and len(used) == 1 and plain(str(used[0])) in TICKS:
        raise InputError(
            msg(
                "{where}: it has only ticks and blanks, and a blank is no verdict. If the blanks "
                "are fails, fill them with ✗.",
                where=where,
            )
        )
    fails = written[labels == "fail"].remove_unused_categories()
    said = set(translate(fails, lambda t: None if own_word(t, words) else opening(t)[0]).categories)
    for word, forms in _FAIL_OR_FAILURE.items():
        others = sorted(said - {word, *forms})
        if word in said and others and own_word(word, words) is None:
            raise UnclearError(
                msg(
                    "{where}: it says both {other} and '{word}'. If '{word}' marks a call that "
                    "failed, give `--label-word {word}=`; if it is a verdict, `--label-word "
                    "{word}=fail` (`label_words` in a study or in Python).",
                    where=where,
                    other=quoted(others[:1]),
                    word=word,
                ),
                ["--label-word", f"{word}="],
                {"label_words": {word: ""}},
            )
