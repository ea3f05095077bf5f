"""What differs between two judges' rubrics, sentence by sentence."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from difflib import unified_diff
from typing import Any

from calibrate.rubrics.sentences import sentences_of

# Where a file wraps a sentence over two lines. Chinese is joined without a space.
_WRAPPED = re.compile(r"(?<=[\w,;])[ \t]*\n[ \t]*(?=[a-z])")
_WRAPPED_CHINESE = re.compile(r"(?<=[\u4e00-\u9fff，、])\n(?=[\u4e00-\u9fff])")


def rubric_diff(a: Mapping[str, Any], b: Mapping[str, Any]) -> list[str]:
    """Two configurations' rubrics as the lines of a unified diff, without its two headings."""
    if "rubric" not in a or "rubric" not in b:
        return []

    def diff(split: Callable[[str], list[str]]) -> list[str]:
        old, new = (list(_lines(side["rubric"], split)) for side in (a, b))
        return list(unified_diff(old, new, n=1))[2:]

    # Rubrics with the same sentences in another layout are still different prompts.
    return diff(_sentences) or diff(str.splitlines)


def _sentences(text: str) -> list[str]:
    return sentences_of(_WRAPPED.sub(" ", _WRAPPED_CHINESE.sub("", text)))


def _lines(
    rubric: Mapping[Any, Any], split: Callable[[str], list[str]], within: str = ""
) -> Iterator[str]:
    for key, value in rubric.items():
        if isinstance(value, list | tuple) and key in ("examples", "grades"):
            value = dict(enumerate(value, 1))
        if isinstance(value, Mapping):
            yield from _lines(value, split, f"{within}{key}.")
        elif isinstance(value, str):
            yield from (f"{within}{key}: {part}" for part in split(value))
        elif value is not None:
            yield f"{within}{key}: {json.dumps(value, ensure_ascii=False)}"
