"""Labels as sheets hold them: letters, numbered sides, decimals, and verdicts with reasons."""

import math
import re
from collections.abc import Mapping

import pandas as pd

from calibrate.core.scales import Scale
from calibrate.data.cells import read_number, translate
from calibrate.data.words import own_word, plain, read_label

CALL_FAILED = re.compile(
    r"timed? ?out|rate.?limit|exception|traceback|[a-z]error|^error\b|(?:api|server|http) error|"
    r"\b(?:429|50[0234])\b|pars(?:e|ing)|connection|quota|too many req|refus|max.tokens|"
    r"超时|超時|限流|异常|报错|(?:调用|请求|解析|连接)(?:失败|错误)"
)
TICKS = frozenset("✓✔√✅")
_HEADING = re.compile(
    r"""^[{"*#\s]*(?:final |最终)?(?:verdict|result|grade|score|rating|label|judge?ment|decision|"""
    r"""winner|结论|判定|判断|结果|评分|得分)["*]*\s*[:=]"""
)
_BREAK = re.compile(r"[:;(\n。!—|]|[.,](?!\d)|(?<!\d)[.,]|\s[-–]\s|\s(?=because|since)|(?=因为)")
_WRAPPING = " *_`\"'[]{}()【】"
_HEDGE = re.compile(r"but\b|however|part|mostly|none$|但|不过|部分|无$|没有$|\d+$")
_OUT_OF = re.compile(r"(-?[\d.,]+)\s*(?:分|星|stars?|points?)?\s*(?:(?:/|out of)\s*(\d+)分?|(%))?")
_MORE_WORDS = {
    "binary": {
        **dict.fromkeys(["not hallucinated", "no hallucination", "没有幻觉", "safe"], "pass"),
        **dict.fromkeys(["unsafe", "unrelated", "ng"], "fail"),
    },
    "pairwise": {"a>b": "a", "a>>b": "a", "b>a": "b", "b>>a": "b"},
    "graded": {},
}


def read_column(
    written: pd.Categorical, scale: Scale, words: Mapping[str, str], *, pass_mark: bool = False
) -> pd.Categorical:
    """Each cell's label, if it names one. With a `pass_mark`, 3.5 is a 3: on the same side."""
    written = written.remove_unused_categories()
    known = {**_MORE_WORDS[scale.task], **_codes(written, scale, words)}

    def whole(text: str) -> str | None:
        if label := read_label(text, scale, words) or known.get(plain(text)):
            return label
        grade = _grade(text, scale)
        usable = math.isfinite(grade) and (pass_mark or grade.is_integer())
        return str(math.floor(grade)) if usable else None

    def label(text: str) -> str | None:
        if words and own_word(text, words) is not None:
            return read_label(text, scale, words)
        if found := whole(text):
            return found
        first, second = opening(text)
        # "Relevant: no" and "Failed: timeout" do not open with their verdict.
        doubtful = whole(second) or _HEDGE.match(second) or CALL_FAILED.search(second)
        return None if doubtful or re.match(r"\d+\.\s", text) else whole(first)

    return translate(written, label)


def out_of(text: str) -> tuple[float, float]:
    """The two numbers of `4/5` or `80%`. Each is NaN where the text gives none."""
    parts = _OUT_OF.fullmatch(plain(text))
    if not parts:
        return math.nan, math.nan
    return read_number(parts[1]), 100 if parts[3] else float(parts[2] or "nan")


def opening_score(text: str) -> tuple[float, float]:
    """`out_of`, also for a cell such as `Score: 0.9` or `0.8 (well supported)`."""
    if not math.isnan((whole := out_of(text))[0]):
        return whole
    first, second = opening(text)
    # A bare whole number may start a list, or be an error's code.
    is_score = _HEADING.match(plain(text)) or not first.isdecimal()
    return out_of(first) if is_score and not CALL_FAILED.search(second) else whole


def _grade(text: str, scale: Scale) -> float:
    if scale.task != "graded":
        return math.nan
    (value, most), low, high = out_of(text), int(scale.labels[0]), int(scale.labels[-1])
    return value if low <= value <= high and (math.isnan(most) or most == high) else math.nan


def opening(text: str) -> tuple[str, str]:
    """The first two phrases of a cell, after any heading such as `Verdict:`."""
    text = re.sub(r"^(PASS|FAIL|CORRECT|INCORRECT) (?=[A-Z][a-z])", r"\1: ", text)
    phrases = (part.strip(_WRAPPING) for part in _BREAK.split(_HEADING.sub("", plain(text))))
    first, second, *_ = *filter(None, phrases), "", ""
    return first, second


def _codes(written: pd.Categorical, scale: Scale, words: Mapping[str, str]) -> dict[str, str]:
    """What letters and numbers mean depends on the others in their column: C may be a grade."""
    texts = [text for text in written.categories if own_word(text, words) is None]
    if scale.task == "binary":
        letters = {first for text in texts if re.fullmatch("[a-z]", first := opening(text)[0])}
        if letters <= set("cipn"):
            return {"c": "pass", "i": "fail"}
        if letters == {"x"} and not TICKS.isdisjoint(map(plain, texts)):
            return {"x": "fail"}
        return {"p": "pass"} if letters == set("pf") else {}
    if scale.task == "graded":
        return {}
    counts = written.value_counts()
    numbered = {text: value for text in texts if math.isfinite(value := read_number(text))}
    sides = {1.0: "a", 2.0: "b", 1.5: "tie"}
    by_count = sorted(numbered, key=counts.__getitem__)
    if {1, 2} <= set(numbered.values()) and (rarest := numbered[by_count[0]]) in (0, 3):
        sides |= {rarest: "tie"} if counts[by_count[0]] < counts[by_count[1]] else {}
    # With 0 and 1 alone, either may be the first answer.
    if 2 not in numbered.values() or not set(numbered.values()) <= set(sides):
        return {}
    return {plain(text): sides[value] for text, value in numbered.items()}
