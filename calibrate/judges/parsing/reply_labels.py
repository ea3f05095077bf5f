"""One value that a model gave as its verdict, as a label. The whole value must be the label."""

import re
import unicodedata
from typing import Any

from calibrate.core.scales import Scale
from calibrate.data.words import read_label

_WRAPPING = " \t\r\n*_`\"'“”‘’「」『』[]【】()<>.。!,;"
_PLAIN_YES_OR_NO = re.compile(r"yes|no|y|n|true|false|t|f|[01](?:\.0+)?|是|否|是的|不是|真|假")
_NAMED_CANDIDATE = re.compile(r"(?:candidate|contexts|候选) ?([ab])")
_GRADE = re.compile(r"(-?\d{1,6})(?:\.0+)? ?分?(?: ?(?:/|out of) ?(\d{1,6}) ?分?)?")
_MARKS = {
    "supported": "supported|支持|有依据",
    "contradicted": "contradicted|矛盾|相悖",
    "not_mentioned": "not ?mentioned|未提及|没有提及",
    "relevant": "relevant|相关",
    "not_relevant": "not ?relevant|irrelevant|不相关|无关",
}


def bare(value: Any) -> str:
    """A value without its case, emphasis, quotes and closing punctuation."""
    if not isinstance(value, str | int | float):
        return ""
    text = unicodedata.normalize("NFKC", str(value)).casefold()
    # Keep the dot of ".5" from being stripped as punctuation.
    text = re.sub(r"^(\W*)\.(?=\d)", r"\g<1>0.", text)
    return " ".join(text.strip(_WRAPPING).replace("_", " ").split())


def label_of(value: Any, scale: Scale, *, yes_is_pass: bool = True) -> str | None:
    text = bare(value)
    if scale.task == "graded":
        grade = _GRADE.fullmatch(text)
        if grade is None or grade[2] not in (None, scale.labels[-1]):
            return None
        return str(int(grade[1])) if str(int(grade[1])) in scale.labels else None
    if scale.task == "pairwise":
        if named := _NAMED_CANDIDATE.fullmatch(text):
            return named[1]
        # Models count candidates from 0 or from 1.
        return None if re.search(r"\d", text) else read_label(text, scale)
    if _PLAIN_YES_OR_NO.fullmatch(text) and not yes_is_pass:
        return None
    return read_label(text, scale)


def mark_of(value: Any, marks: tuple[str, ...]) -> str | None:
    """The verdict on one claim, citation or passage."""
    text = bare(value).replace("-", " ")
    return next((mark for mark in marks if re.fullmatch(_MARKS[mark], text)), None)
