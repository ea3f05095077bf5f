"""JSON objects in a model's reply, written well or nearly so."""

import json
import re
from collections.abc import Iterator
from typing import Any

from calibrate.core.messages import msg
from calibrate.judges.interface import Json


class UnreadableError(Exception):
    """A reply gives no single clear verdict. The message says why."""


def _without_conflicts(pairs: list[tuple[str, Any]]) -> Json:
    merged: Json = {}
    for typed, value in pairs:
        key = typed.strip().casefold()
        if merged.setdefault(key, value) != value:
            raise UnreadableError(msg("it gives '{key}' twice, with different values", key=key))
    return merged


# Not strict about line breaks inside strings, which models often leave unescaped.
_DECODER = json.JSONDecoder(object_pairs_hook=_without_conflicts, strict=False)
_AFTER_STRING = r"(?=\s*[:：,，}｝\]］])"
_TOKEN = re.compile(
    rf"""(?P<plain>"(?:\\.|[^"\\])*")
    |[“”＂](?P<curly>(?:(?![“”＂]{_AFTER_STRING}).)*)[“”＂]
    |'(?P<single>(?:(?!'{_AFTER_STRING}).)*)'
    |(?P<trailing>[,，](?=\s*[}}｝\]］]))
    |[｛｝［］：，]""",
    re.DOTALL | re.VERBOSE,
)
_ASCII = str.maketrans("｛｝［］：，", "{}[]:,")
_OPENING = re.compile(r"""[{｛]\s*["“”＂']""")
_STRING_TO_ITS_END = re.compile(r'"(?:\\.|[^"\\])*"?', re.DOTALL)
_MAX_TRIES = 50


def whole_object(text: str) -> Json | None:
    """The object that is all of the text, with its keys in lower case."""
    try:
        value = _DECODER.decode(text)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def objects_in(text: str) -> Iterator[tuple[int, int, Json]]:
    """Each outermost object that can be parsed, with its start and end."""
    position = 0
    for _ in range(_MAX_TRIES):
        opening = _OPENING.search(text, position)
        if opening is None:
            return
        start = opening.start()
        try:
            value, end = _DECODER.raw_decode(text, start)
        except (ValueError, RecursionError):
            end = max(text.rfind("}"), text.rfind("｝")) + 1
            value = whole_object(_TOKEN.sub(_as_json, text[start:end]))
        if value is None:
            position = start + 1
        else:
            yield start, end, value
            position = end
    raise UnreadableError(msg("it holds too many JSON objects"))


def has_open_object(text: str) -> bool:
    """Whether an object starts in the text and does not end there."""
    opening = _OPENING.search(text)
    if opening is None:
        return False
    outside_strings = _STRING_TO_ITS_END.sub("", text[opening.start() :]).translate(_ASCII)
    return outside_strings.count("{") > outside_strings.count("}")


def _as_json(token: re.Match[str]) -> str:
    """Fix quotes and punctuation between strings, and leave what is inside them."""
    if token.lastgroup in ("curly", "single"):
        return json.dumps(token[token.lastgroup])
    if token.lastgroup == "trailing":
        return ""
    return token[0] if token.lastgroup == "plain" else token[0].translate(_ASCII)
