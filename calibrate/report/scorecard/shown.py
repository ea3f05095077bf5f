"""The ways to show a card, for the answers of `scorecard` and `estimate`."""

from abc import ABC, abstractmethod
from os import PathLike
from pathlib import Path

from calibrate.core.errors import InputError
from calibrate.core.messages import msg, parse_language
from calibrate.core.text_files import reading, write_text
from calibrate.report.scorecard.views import card_page, card_sheet
from calibrate.report.sheets.sheet import as_markdown
from calibrate.results.scorecard import Card

_OUR_PAGE = b'<table class="grid">', b"<footer>", b"calibrate "


class ShownCard(ABC):
    @abstractmethod
    def card(self, *, text: bool = True) -> Card:
        """For the lab's own use; its shape may change."""

    def to_markdown(self, *, language: str = "en", text: bool = True) -> str:
        """A summary fit for a pull request. Without `text`, it quotes no sample."""
        return as_markdown(card_sheet(self.card(text=text)), parse_language(language))

    def save_html(
        self, path: str | PathLike[str], *, language: str = "en", text: bool = True
    ) -> None:
        """Write one page that loads nothing from outside. It replaces only another such page."""
        path = Path(path).expanduser()
        with reading(path):
            held = path.read_bytes() if path.exists() else b""
        if held and not all(mark in held for mark in _OUR_PAGE):
            raise InputError(
                msg("{path} is not such a page, and is left as it is. Name another.", path=path)
            )
        write_text(path, card_page(self.card(text=text), parse_language(language)))

    def _repr_html_(self) -> str:
        return card_page(self.card(), "en", whole_page=False)
