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
_NEXT_ITEM = r"""\s*+(?=['"{(]|Document\(|np\.str_\()"""
# NumPy prints an array with no commas, which Python would read as one joined string.
_PIECE = re.compile(rf"({_LITERAL}|[)}}])({_NEXT_ITEM})?", re.DOTALL)
_SPACE_OR_LITERAL = re.compile(rf"({_LITERAL})|[^\S\x00-\x7f]", re.DOTALL)
_OPENS_LIKE_LIST = re.compile(
    r"""\s*(?:(?:(?:np\.)?array\()?\[\s*(?:u?['"]|\{\s*['"]|\(?Document\(|np\.str_\(|\])"""
    r"""|\(?Document\(\w+=)"""
)
_TUPLE_OF_TEXTS = re.compile(rf"\((?:\s*+{_LITERAL}\s*+,)++\s*+{_LITERAL}?\s*+\)", re.DOTALL)
_PRINTED_DOCUMENT = re.compile(
    r"(?:^|(?<=\})\s+)page_content=(['\"])(.*?)\1(?: metadata=\{.*?\}(?=\s+page_content=|$)|$)",
    re.DOTALL,
)
_TEXT_KEYS = ("text", "page_content", "content")
_DEEP_NESTING = 100


def read_passages(cell: Any) -> list[str]:
    """`['甲，乙', '丙']` is two passages, `[1] 退货政策` is one, and a blank is none."""
    if isinstance(cell, str):
        printed = cell.startswith("page_content=") and _PRINTED_DOCUMENT.findall(cell.strip())
        if printed:
            cell = [text for _, text in printed]
        else:
            cell = _written_list(cell.strip()) if _may_be_list(cell) else [cell]
    parts = cell if isinstance(cell, list | tuple | np.ndarray | PackedList) else [cell]
    return [text for text in map(_passage, parts) if text and not text.isspace()]


def is_broken_list(cell: Any, passages: list[str]) -> bool:
    """Whether a cell opens like a list, yet had to be read as one passage."""
    return isinstance(cell, str) and _may_be_list(cell) and passages == [cell.strip()]


def tuple_as_list(cell: Any) -> Any:
    """For a column of passages only: a reference answer may well be a tuple."""
    is_tuple = isinstance(cell, str) and cell.startswith("(") and _TUPLE_OF_TEXTS.fullmatch(cell)
    return f"[{cell[1:-1]}]" if is_tuple else cell


def _may_be_list(cell: str) -> bool:
    opening = _OPENS_LIKE_LIST.match(cell)
    # `[ ] Pack the box` is a passage.
    return bool(opening) and not re.match(r"\s*\[\s*\]\s*\S", cell)


def _written_list(text: str) -> Any:
    for parse in (json.loads, _python_list):
        try:
            return parse(text)
        except (ValueError, SyntaxError, TypeError, RecursionError):
            continue
    return [text]


def _python_list(text: str) -> Any:
    def parsable(piece: re.Match[str]) -> str:
        return re.sub(r"\r\n?|\n", r"\\n", piece[1]) + ("" if piece[2] is None else ",")

    # Text that was pasted from a page may have non-breaking spaces between the passages.
    text = _SPACE_OR_LITERAL.sub(lambda found: found[1] or " ", _PIECE.sub(parsable, text))
    with warnings.catch_warnings(action="ignore"):  # about backslashes, as in C:\docs
        try:
            return _value(ast.parse(text, mode="eval").body)
        except MemoryError:
            # Python's parser also says this of deep nesting, which takes many brackets or signs.
            if len(re.findall(r"[-+~(\[{]", re.sub(_LITERAL, "", text))) < _DEEP_NESTING:
                raise
            raise RecursionError from None


def _value(node: ast.expr) -> Any:
    """What a printed object holds. Of a LangChain document, only its text is looked at."""
    match node:
        case ast.List(elts=parts):
            return [_value(part) for part in parts]
        case ast.Tuple(elts=[ast.Call() as document, _]):  # with its similarity
            return _value(document)
        case ast.Call(func=ast.Name(id="Document"), keywords=fields):
            [text] = [field.value for field in fields if field.arg == "page_content"]
            return ast.literal_eval(text)
        case ast.Call(func=ast.Name(id="array") | ast.Attribute(attr="array" | "str_")):
            [held] = node.args
            return _value(held)
    return ast.literal_eval(node)


def _passage(part: Any) -> str | None:
    if isinstance(part, dict) and "lc" in part:  # as LangChain serialises a document
        part = part.get("kwargs", part)
    part = getattr(part, "page_content", part)
    if isinstance(part, dict):
        text = next((part[key] for key in _TEXT_KEYS if isinstance(part.get(key), str)), None)
        if text is not None:
            title = part.get("title")
            part = f"{title}\n{text}" if title and isinstance(title, str) else text
    return cell_text(part)
