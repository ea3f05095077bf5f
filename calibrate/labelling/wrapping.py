"""How much room a text takes in a spreadsheet's cell."""

from collections.abc import Iterator
from unicodedata import east_asian_width

_LINE_POINTS = 15
_MAX_LINES = 26
"""Excel's tallest row shows no more, so longer text goes on in the next cell."""


def text_width(text: str) -> int:
    return len(text) if text.isascii() else sum(1 + (east_asian_width(c) in "WF") for c in text)


def _lines(text: str, width: int) -> Iterator[str]:
    """About the lines that a cell wraps `text` into. Joined, they are `text` again."""
    for paragraph in text.splitlines(keepends=True):
        start, used = 0, 0
        for place, character in enumerate(paragraph.rstrip("\r\n")):
            used += text_width(character)
            if used > width - 2:
                end = paragraph.rfind(" ", max(start, place - 20), place) + 1 or place
                yield paragraph[start:end]
                start, used = end, text_width(paragraph[end : place + 1])
        yield paragraph[start:]


def cell_pieces(text: str, width: int) -> list[str]:
    lines = list(_lines(text, width))
    return ["".join(lines[at : at + _MAX_LINES]) for at in range(0, len(lines), _MAX_LINES)]


def row_height(text: str, width: int) -> int:
    return _LINE_POINTS * (min(len(list(_lines(text, width))), _MAX_LINES) + 1)
