"""Find the verdicts in a reply that is not exactly one JSON object."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from calibrate.core.messages import msg
from calibrate.judges.interface import Json
from calibrate.judges.parsing.reply_json import UnreadableError, has_open_object, objects_in

EXPLANATION_KEYS = ("explanation", "reason", "reasoning", "理由", "解释", "说明")

_THINKING = "think|thinking|thought|reasoning"
_THINKING_ENDS = re.compile(rf"</(?:{_THINKING})>|◁/think▷|\[/THINK\]", re.IGNORECASE)
_THINKING_STARTS = re.compile(rf"<(?:{_THINKING})>|◁think▷|\[THINK\]", re.IGNORECASE)
_KEY_END = r"[*_\"“”']*[ \t]*[:：]"
_VALUE_IN_OBJECT = r"(?:[\"“”'][^\"“”'\n]*[\"“”']|[\w.-]+)(?=\s*(?:[}｝]|[,，]\s*[\"“”']))"
_OPENS_A_CLAUSE = re.compile(
    r"(?:^|[\n.!。！])[ \t*_#`-]*(?:(?:my |the )?(?:final |overall )?|我的|最终)\Z"
    r"|[{｛,，]\s*[\"“”']\Z",
    re.IGNORECASE,
)
_ENDS_ITS_LINE = re.compile(r"[ \t\r`*\].。]*(?:\n|\Z|</)")
_EXPLAINING = re.compile(rf"(?:{'|'.join(EXPLANATION_KEYS)}){_KEY_END}.*", re.IGNORECASE)
_SECOND_THOUGHTS = re.compile(
    r"\b(?:wait|actually|correction|second thought|reflection|final|instead|however|but|"
    r"changed?|revised?|should be)\b|等等|更正|不对|不过|但是|其实|最终|改为|改判|应为|应该是",
    re.IGNORECASE,
)
_NAMES_THE_OPPOSITE = {
    "pass": re.compile(r"\bfail|not pass|[不未]通过|不合格", re.IGNORECASE),
    "fail": re.compile(r"(?<!not )\bpass(?:es|ed)?\b|(?<![不未])通过", re.IGNORECASE),
}


@dataclass(frozen=True)
class Statement:
    """One place where a reply states a verdict."""

    start: int
    end: int
    fields: Json
    standalone: bool
    """False where it is part of a sentence, as in "my draft verdict: pass"."""


def after_thinking(text: str, judged_text: str) -> str:
    """What follows the thinking, whose opening tag many servers leave out."""
    *thinking, rest = _THINKING_ENDS.split(text)
    own_tag = len(thinking) == 1 and _THINKING_STARTS.match(text)
    if thinking and not own_tag:
        in_a_string = has_open_object(thinking[-1]) or has_open_object("".join(thinking))
        if in_a_string or _THINKING_ENDS.search(judged_text):
            raise UnreadableError(msg("its end-of-thinking tag may be only a quotation"))
    if _THINKING_STARTS.search(rest):
        raise UnreadableError(msg("its thinking never ends"))
    return rest.strip()


def statements_in(text: str, keys: Sequence[str]) -> list[Statement]:
    """Each JSON object that has one of the keys, and each "key: value" outside of objects."""
    found, prose = [], text
    for start, end, fields in objects_in(text):
        prose = prose[:start] + "\n" * (end - start) + prose[end:]
        if any(key in fields for key in keys):
            alone = _ENDS_ITS_LINE.match(text, end) and not has_open_object(prose[:start])
            found.append(Statement(start, end, fields, bool(alone)))
    if has_open_object(prose):
        raise UnreadableError(msg("its JSON is never closed"))
    value = rf"[*_\s]{{0,20}}(?:{_VALUE_IN_OBJECT}|[^\n]{{0,80}})"
    for stated in re.finditer(
        rf"(?<![a-z])(?:{'|'.join(keys)}){_KEY_END}(?=({value}))", prose, re.I
    ):
        opens = _OPENS_A_CLAUSE.search(prose, max(0, stated.start() - 80), stated.start())
        fields = {"verdict": stated[1], "explanation": text}
        found.append(Statement(stated.start(), stated.end(1), fields, bool(opens)))
    return sorted(found, key=lambda statement: statement.start)


def own_statements(statements: list[Statement], text: str, judged_text: str) -> list[Statement]:
    """Those that are not quoted from the judged text. The last must be one of them."""
    if len(statements) == 1 and _letters(text) == _letters(
        text[statements[0].start : statements[0].end]
    ):
        return statements
    judged = _letters(judged_text)
    own = [
        stated for stated in statements if _letters(text[stated.start : stated.end]) not in judged
    ]
    if not own or own[-1] is not statements[-1]:
        raise UnreadableError(msg("its last verdict may be quoted from the judged text"))
    return own


def goes_back_on(verdict: str | None, rest: str) -> bool:
    """Whether the text after a verdict, a line of explanation aside, puts it in doubt."""
    rest = _EXPLAINING.sub("", rest)
    opposite = _NAMES_THE_OPPOSITE.get(verdict or "")
    return bool(_SECOND_THOUGHTS.search(rest) or (opposite and opposite.search(rest)))


def _letters(text: str) -> str:
    """The text without spaces, case or punctuation, so that a loose quotation matches."""
    return re.sub(r"[\W_]", "", text.casefold())
