"""The spaces beside a field in Chinese text.

A field may hold Chinese or Latin letters, so no translation can know whether it needs one.
"""

import re
from collections.abc import Iterable

HAN = "[\u4e00-\u9fff]"
FULL_WIDTH = "[，。、：；？！（）“”]"
# Each matches the characters on the two sides of a seam.
_APART = re.compile(f"{HAN}[A-Za-z0-9]|[A-Za-z0-9%]{HAN}")
_PUNCTUATED = re.compile(f"{FULL_WIDTH}[^ ]|[^ ]{FULL_WIDTH}")
_ALL_CHINESE = re.compile(HAN * 2)


def spaced(pieces: Iterable[tuple[str, str]]) -> str:
    """Each piece is some words of ours, and then a field. Fields and code stay as they are."""
    text = ""
    for words, field in pieces:
        if words == " ":  # It may part two names.
            text += field if _PUNCTUATED.fullmatch(text[-1:] + field[:1]) else f" {field}"
            continue
        before, after = words.startswith(" "), words.endswith(" ")
        core = words[before : len(words) - after]
        text = _joined(_joined(text, before, core), after, field)
    return text


def _joined(left: str, has_space: bool, right: str) -> str:
    seam = left[-1:] + right[:1]
    if left.count("`") % 2 == 0:
        if _PUNCTUATED.fullmatch(seam) or _ALL_CHINESE.fullmatch(seam):
            has_space = False
        elif _APART.fullmatch(seam):
            has_space = True
    return left + " " * has_space + right
