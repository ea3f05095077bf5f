"""The words that people and judges use for each label."""

import re
import unicodedata
from collections.abc import Mapping
from types import MappingProxyType

from calibrate.core.scales import Scale


def _listed(words: str) -> list[str]:
    return words.split(", ")


_GOOD_QUALITIES = _listed(
    "pass, passed, correct, right, good, ok, okay, accept, accepted, acceptable, faithful, "
    "relevant, supported, grounded, consistent, accurate, valid, factual, "
    "通过, 通過, 正确, 正確, 合格, 及格, 对, 對, 好, 是, 符合, 相关, 相關, 忠实, 忠實, 支持, 一致, "
    "准确, 準確, 满意, 滿意, 可接受"
)
_NEGATIONS = ("not", "non", "un", "in", "不", "未", "非")
_PASS = _GOOD_QUALITIES + _listed("passes, yes, y, true, t, 1, 真, 是的, 无幻觉, ✓, ✔, √, ✅, 👍")
_FAIL = [negation + quality for negation in _NEGATIONS for quality in _GOOD_QUALITIES] + _listed(
    "fail, fails, failed, no, n, false, f, 0, wrong, bad, reject, rejected, irrelevant, "
    "hallucinated, hallucination, 否, 假, 错, 錯, 错误, 錯誤, 失败, 失敗, 差, 无关, 無關, "
    "没通过, 没有通过, 幻觉, 有幻觉, ✗, ✘, ×, ❌, 👎"
)
_SIDE = _listed(
    "{}, answer {}, response {}, model {}, output {}, option {}, assistant {}, {} is better, "
    "{} better, {} wins, 回答{}, 答案{}, 模型{}, {}更好, {}好, {}胜, 回答{}更好"
)
_TIE = _listed(
    "tie, tied, draw, equal, same, a=b, tie (bothbad), 平, 平局, 平手, 持平, 打平, 相同, 一样, "
    "一样好, 一樣好, 差不多"
)

_WHOLE_NUMBER = re.compile(r"([+-]?\d{1,9})(?:[.,]0+)?")
_GRADE_WITH_UNIT = re.compile(r"(-?\d{1,9})(?:分|星|stars?|points?)")
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200c\u200d\u200e\u200f\u2060\ufeff\ufe0f"))


def plain(text: str) -> str:
    """Text without the differences that nobody means: case, width and stray spaces."""
    return unicodedata.normalize("NFKC", text).translate(_INVISIBLE).strip().casefold()


def _key(text: str) -> str:
    word = plain(text).replace("−", "-").strip("\"'“”‘’ ").rstrip(".。!")
    if number := _WHOLE_NUMBER.fullmatch(word):
        return str(int(number[1]))
    # Digits stay apart, so that "1 0" is never ten.
    return word if re.search(r"\d[\s_-]+\d|^_", word) else re.sub(r"[\s_]|(?<=.)-(?=.)", "", word)


_WORDS = {
    "binary": {_key(word): "pass" for word in _PASS} | {_key(word): "fail" for word in _FAIL},
    "pairwise": {_key(form.format(side)): side for form in _SIDE for side in "ab"}
    | {_key(word): "tie" for word in _TIE},
}


def own_word(text: str, words: Mapping[str, str]) -> str | None:
    """What a user's own `words` make of `text`, in any case or spacing."""
    key = _key(text)
    return next((label for word, label in words.items() if _key(word) == key), None)


def read_label(
    text: str, scale: Scale, words: Mapping[str, str] = MappingProxyType({})
) -> str | None:
    """The label on `scale` that the whole of `text` names, or None.

    Only a whole word counts, so `不相关` is never read as the `相关` inside it. `words` maps a
    user's own words to labels and comes first; a word mapped to "" names no label.
    """
    own = own_word(text, words) if words else None
    if own == "":
        return None
    return (own and _usual_label(own, scale)) or _usual_label(text, scale)


def _usual_label(text: str, scale: Scale) -> str | None:
    key = _key(text)
    if scale.task != "graded":
        return _WORDS[scale.task].get(key)
    if with_unit := _GRADE_WITH_UNIT.fullmatch(key):
        key = with_unit[1]
    return key if key in scale.labels else None
