"""The ways to show a card, for the answers of `scorecard` and `estimate`."""

from abc import ABC, abstractmethod
from os import PathLike
from pathlib import Path

from calibrate.core.messages import parse_language
from calibrate.report.page_file import write_page
from calibrate.report.scorecard.views import card_page, card_sheet
from calibrate.report.sheets.sheet import as_markdown
from calibrate.results.scorecard import Card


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
        """Write one page that loads nothing from outside. Without `text`, it quotes no sample."""
        write_page(
            Path(path).expanduser(), card_page(self.card(text=text), parse_language(language))
        )

    def _repr_html_(self) -> str:
        return card_page(self.card(), "en", whole_page=False)
