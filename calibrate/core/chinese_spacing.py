"""The spaces beside a field in Chinese text.

A field may hold Chinese or Latin letters, so no translation can know whether it needs one.
"""

import re
from collections.abc import Iterable

HAN = "[\u4e00-\u9fff]"
FULL_WIDTH = "[，。、：；？！（）“”]"
# Each matches the characters on the two sides of a seam. They are slow to compile, so that waits.
_APART = f"{HAN}[A-Za-z0-9]|[A-Za-z0-9%]{HAN}"
_PUNCTUATED = f"{FULL_WIDTH}[^ ]|[^ ]{FULL_WIDTH}"
_ALL_CHINESE = HAN * 2


def spaced(pieces: Iterable[tuple[str, str]]) -> str:
    """Each piece is some words of ours, and then a field. Fields and code stay as they are."""
    text = ""
    for words, field in pieces:
        if words == " ":  # It may part two names.
            text += field if re.fullmatch(_PUNCTUATED, text[-1:] + field[:1]) else f" {field}"
            continue
        before, after = words.startswith(" "), words.endswith(" ")
        core = words[before : len(words) - after]
        text = _joined(_joined(text, before, core), after, field)
    return text


def _joined(left: str, has_space: bool, right: str) -> str:
    seam = left[-1:] + right[:1]
    if left.count("`") % 2 == 0:
        if re.fullmatch(_PUNCTUATED, seam) or re.fullmatch(_ALL_CHINESE, seam):
            has_space = False
        elif re.fullmatch(_APART, seam):
            has_space = True
    return left + " " * has_space + right
