"""A short answer with its details, laid out once for the terminal, Markdown and HTML."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Literal

from rich import box
from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.table import Table as RichTable
from rich.text import Text

from calibrate.core.messages import localize, msg
from calibrate.report.terminal.text import bullets, plain

if TYPE_CHECKING:
    from markupsafe import Markup

Tone = Literal["good", "unsure", "bad"]

_STYLES = {"good": "bold green", "unsure": "bold yellow", "bad": "bold red"}
_MARKS = {"good": "✅", "unsure": "⚠️", "bad": "❌"}
_CARDS_IN_A_TERMINAL = 3
_CARD_CHARACTERS = 240
_MARKDOWN_SYNTAX = re.compile(r"[\\`*<>|&~$]|(?<![^\W_])_|_(?![^\W_])|(?<=\])[(:]|^[#+-]|(?<=:)/")


@dataclass(frozen=True)
class Table:
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]


@dataclass(frozen=True)
class Card:
    """One item, as named pieces of its text."""

    title: str
    parts: Sequence[tuple[str, str]]
    folded: Sequence[tuple[str, str]] = ()
    """Long text, which a page shows on request and a terminal not at all."""


@dataclass(frozen=True)
class Section:
    """Whatever is given appears, in this order."""

    heading: str
    lead: str = ""
    charts: "Callable[[str], Sequence[Markup]] | None" = None
    """Drawn only for a page."""
    table: Table | None = None
    lines: Sequence[str] = ()
    diff: Sequence[str] = ()
    cards: Sequence[Card] = ()
    parts: Sequence["Section"] = ()
    aside: bool = False
    """Detail that a page folds away, and that text leaves out."""


@dataclass(frozen=True)
class Sheet:
    title: str
    tone: Tone
    headline: str
    lines: Sequence[str]
    sections: Sequence[Section]


def as_html(sheet: Sheet, language: str, *, whole_page: bool = True) -> str:
    """A page that loads nothing from outside, or just its content for a notebook."""
    from calibrate.report.html.render import render  # Only a page needs Jinja.

    return render("sheet.html" if whole_page else "sheet_content.html", language, sheet=sheet)


def as_terminal(sheet: Sheet, language: str) -> RenderableType:
    """The answer, and then the figures behind it."""
    words = partial(localize, language)
    parts = [part for each in _in_text(sheet.sections) for part in _in_terminal(each, words)]
    headline = plain(words(sheet.headline), _STYLES[sheet.tone])
    answer = [bullets(map(words, sheet.lines))] if sheet.lines else []
    return Group(headline, *answer, *parts)


def _in_text(sections: Sequence[Section]) -> Iterator[Section]:
    for section in sections:
        if not section.aside:
            yield section
            yield from _in_text(section.parts)


def _in_terminal(section: Section, words: Callable[[str], str]) -> Iterator[RenderableType]:
    yield Text()
    yield plain(words(section.heading), "bold")
    if section.lead:
        yield plain(words(section.lead))
    if section.table:
        table = RichTable(
            box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True
        )
        for heading in section.table.headings:
            table.add_column(plain(words(heading)), overflow="fold")
        for row in section.table.rows:
            table.add_row(*(plain(words(cell)) for cell in row))
        yield table
    if section.lines:
        yield bullets(map(words, section.lines))
    for line in section.diff:
        yield plain(line, {"+": "green", "-": "red"}.get(line[:1], "dim"))
    for card in section.cards[:_CARDS_IN_A_TERMINAL]:
        yield bullets([words(card.title)])
        for name, text in card.parts:
            cut = text[:_CARD_CHARACTERS] + "..." * (len(text) > _CARD_CHARACTERS)
            yield Padding(
                plain(f"{words(name)}: {cut}" if cut else words(name), "dim"),
                (0, 0, 0, 5),
                expand=False,
            )
    if len(section.cards) > _CARDS_IN_A_TERMINAL:
        yield plain(words(msg("   --html and --json list more.")), "dim")


def as_markdown(sheet: Sheet, language: str) -> str:
    """A summary for a pull request. It quotes no sample."""

    def words(text: str) -> str:
        # A zero-width space keeps a name such as @team from calling on anyone.
        on_one_line = " ".join(localize(language, text).split())
        printable = "".join(filter(str.isprintable, on_one_line))
        return _MARKDOWN_SYNTAX.sub(r"\\\g<0>", printable).replace("@", "@\u200b")

    blocks = [f"## {_MARKS[sheet.tone]} {words(sheet.headline)}", _list(sheet.lines, words)]
    for section in _in_text(sheet.sections):
        blocks += [f"### {words(section.heading)}", words(section.lead)]
        blocks += [_table(section.table, words), _list(section.lines, words), _fenced(section.diff)]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _list(lines: Sequence[str], words: Callable[[str], str]) -> str:
    return "\n".join(f"- {words(line)}" for line in lines)


def _table(table: Table | None, words: Callable[[str], str]) -> str:
    if table is None:
        return ""
    rows = [map(words, table.headings), ["---"] * len(table.headings)]
    rows += [map(words, row) for row in table.rows]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _fenced(diff: Sequence[str]) -> str:
    text = "\n".join(diff)
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}diff\n{text}\n{fence}" if diff else ""
