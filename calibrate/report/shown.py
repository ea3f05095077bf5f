"""What the answers of `check`, `compare` and `audit` have in common: the ways to show them."""

import io
import json
from abc import ABC, abstractmethod
from os import PathLike
from pathlib import Path
from typing import Any

from rich.console import Console

from calibrate.core.messages import parse_language
from calibrate.report.page_file import write_page
from calibrate.report.sheets.sheet import Sheet, as_html, as_markdown, as_terminal


class Shown(ABC):
    """An answer that prints, shows itself in a notebook, and gives JSON, Markdown and HTML."""

    @abstractmethod
    def sheet(self, *, text: bool = True) -> Sheet:
        """For the lab's own use; its shape may change."""

    @abstractmethod
    def _content(self) -> dict[str, Any]: ...

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        strict = json.dumps({"format": 1, **self._content()}, allow_nan=False)
        content: dict[str, Any] = json.loads(strict)
        return content

    def to_markdown(self, *, language: str = "en", text: bool = True) -> str:
        """A summary fit for a pull request."""
        return as_markdown(self.sheet(text=text), parse_language(language))

    def save_html(
        self, path: str | PathLike[str], *, language: str = "en", text: bool = True
    ) -> None:
        """Write one page that loads nothing from outside. Without `text`, it quotes no sample."""
        write_page(
            Path(path).expanduser(), as_html(self.sheet(text=text), parse_language(language))
        )

    def __str__(self) -> str:
        printed = io.StringIO()
        Console(file=printed, width=100, force_jupyter=False).print(as_terminal(self.sheet(), "en"))
        return printed.getvalue()

    def __repr__(self) -> str:
        sheet = self.sheet()
        return f"<{type(self).__name__}: {' '.join([f'{sheet.headline}.', *sheet.lines])}>"

    def _repr_html_(self) -> str:
        return as_html(self.sheet(), "en", whole_page=False)
