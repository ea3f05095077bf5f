"""The pieces that all terminal output is made of."""

import re
from collections.abc import Iterable

from rich.console import Console
from rich.table import Table
from rich.text import Text

from calibrate.core.messages import CODE, Message, localize

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def in_terminal(language: str, text: str) -> str:
    """A message in that language. Among Chinese, code stands out without its backticks."""
    words = localize(language, text)
    return CODE.sub(r"\1", words) if language == "zh" and isinstance(text, Message) else words


def plain(text: object, style: str = "") -> Text:
    """Users' text as text: neither markup nor a terminal's escape codes."""
    return Text(_CONTROL_CHARACTERS.sub(" ", str(text)), style=style, overflow="fold")


def bullets(lines: Iterable[str], style: str = "") -> Table:
    """Sentences with a hanging indent."""
    grid = Table.grid(padding=(0, 1))
    grid.add_column(no_wrap=True)
    grid.add_column(overflow="fold")
    for line in lines:
        grid.add_row(" -", plain(line, style))
    return grid


def console() -> Console:
    """Standard output, no wider than is easy to read."""
    return Console(width=min(Console().width, 100), highlight=False)
