"""A cell that holds a list of passages, however it was written. A cell is never executed."""

import ast
import json
import re
import warnings
from typing import Any

import numpy as np

from calibrate.core.packed_lists import PackedList
from calibrate.data.cells import cell_text

_LITERAL = r"""(?:'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+")"""
# NumPy prints an array with no commas, which Python would read as one joined string.
_LIST_OF_LITERALS = re.compile(rf"\[\s*+(?:{_LITERAL}\s*+,?\s*+)*+\]", re.DOTALL)
_OPENS_LIKE_LIST = re.compile(r"""\s*\[\s*(?:['"]|\{\s*['"]|Document\()""")
_TEXT_KEYS = ("text", "page_content", "content")
_DEEP_NESTING = 100


def read_passages(cell: Any) -> list[str]:
    """`['甲，乙', '丙']` is two passages, `[1] 退货政策` is one, and a blank is none."""
    if isinstance(cell, str):
        cell = _written_list(cell.strip()) if _may_be_list(cell) else [cell]
    parts = cell if isinstance(cell, list | tuple | np.ndarray | PackedList) else [cell]
    return [text for text in map(_passage, parts) if text and not text.isspace()]


def is_broken_list(cell: Any, passages: list[str]) -> bool:
    """Whether a cell opens like a list, yet had to be read as one passage."""
    return isinstance(cell, str) and _may_be_list(cell) and passages == [cell.strip()]


def _may_be_list(cell: str) -> bool:
    return bool(_OPENS_LIKE_LIST.match(cell) or re.fullmatch(r"\s*\[\s*\]\s*", cell))


def _written_list(text: str) -> Any:
    for parse in (json.loads, _python_list):
        try:
            return parse(text)
        except (ValueError, SyntaxError, TypeError, RecursionError):
            continue
    return [text]


def _python_list(text: str) -> Any:
    if _LIST_OF_LITERALS.fullmatch(text):
        literals = re.findall(_LITERAL, text, re.DOTALL)
        text = "[" + ",".join(re.sub(r"\r\n?|\n", r"\\n", literal) for literal in literals) + "]"
    with warnings.catch_warnings(action="ignore"):  # about backslashes, as in C:\docs
        try:
            return ast.literal_eval(text)
        except MemoryError:
            # Python's parser also says this of deep nesting, which takes many brackets or signs.
            if len(re.findall(r"[-+~(\[{]", re.sub(_LITERAL, "", text))) < _DEEP_NESTING:
                raise
            raise RecursionError from None


def _passage(part: Any) -> str | None:
    if isinstance(part, dict):
        text = next((part[key] for key in _TEXT_KEYS if isinstance(part.get(key), str)), None)
        if text is not None:
            title = part.get("title")
            part = f"{title}\n{text}" if title and isinstance(title, str) else text
    return cell_text(part)
