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

from calibrate.core.messages import Message, localize, msg
from calibrate.report.sheets.names import JOINT
from calibrate.report.terminal.text import bullets, in_terminal, plain

if TYPE_CHECKING:
    from markupsafe import Markup

Tone = Literal["good", "unsure", "bad", "neutral"]

_STYLES = {"good": "bold green", "unsure": "bold yellow", "bad": "bold red", "neutral": "bold"}
_MARKS = {"good": "✅", "unsure": "⚠️", "bad": "❌", "neutral": "📊"}
_CARD_CELLS = 140
_NAME_CELLS = 18
_CODE = re.compile(r"(`[\w-][\w .:\[\]-]*`)")
_MARKDOWN_SYNTAX = re.compile(r"[\\`*<>|&~$]|(?<![^\W_])_|_(?![^\W_])|(?<=\])[(:]|^[#+-]|(?<=:)/")


@dataclass(frozen=True)
class Table:
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]


@dataclass(frozen=True)
class Card:
    """One item, in a few lines."""

    title: str
    lines: Sequence[str]


@dataclass(frozen=True)
class Section:
    """Whatever is given appears, in this order."""

    heading: str
    lead: str = ""
    table: Table | None = None
    lines: Sequence[str] = ()
    diff: Sequence[str] = ()
    cards: Sequence[Card] = ()
    """A few items, for a terminal."""
    listing: "Callable[[str, bool], Markup] | None" = None
    """All the items, given a language and whether they are for a whole page."""
    charts: "Callable[[str], Sequence[Markup]] | None" = None
    """Drawn only for a page, above the table."""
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

    template = "sheet/page.html" if whole_page else "sheet/content.html"
    return render(template, language, sheet=sheet, whole_page=whole_page)


def as_terminal(sheet: Sheet, language: str) -> RenderableType:
    """The answer, and then the figures behind it."""
    words = partial(in_terminal, language)
    parts = [part for each in _in_text(sheet.sections) for part in _in_terminal(each, words)]
    headline = plain(words(sheet.headline), _STYLES[sheet.tone])
    answer: list[RenderableType] = (
        [headline, bullets(map(words, sheet.lines)), Text()] if sheet.headline else []
    )
    if any(section.aside or section.listing for section in sheet.sections):
        parts.append(plain(words(msg("The page (--html) and --json have more detail.")), "dim"))
    return Group(*answer, *parts)


def _in_text(sections: Sequence[Section]) -> Iterator[Section]:
    for section in sections:
        if not section.aside:
            yield section
            yield from _in_text(section.parts)


def _in_terminal(section: Section, words: Callable[[str], str]) -> Iterator[RenderableType]:
    yield plain(words(section.heading), "bold")
    if section.lead:
        yield plain(words(section.lead))
    if section.table:
        table = RichTable(
            box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True
        )
        for heading in section.table.headings:
            table.add_column(_cell(words(heading)), overflow="fold")
        for row in section.table.rows:
            table.add_row(*(_cell(words(cell)) for cell in row))
        yield table
    if section.lines:
        yield bullets(map(words, section.lines))
    for line in section.diff:
        yield plain(line, {"+": "green", "-": "red"}.get(line[:1], "dim"))
    for card in section.cards:
        yield bullets([words(card.title)])
        for line in map(words, card.lines):
            shown = plain(line, "dim")
            shown.truncate(_CARD_CELLS, overflow="ellipsis")
            yield Padding(shown, (0, 0, 0, 5), expand=False)
    yield Text()


def _cell(text: str) -> Text:
    """A long name breaks at its joints, where a narrow column would cut a word."""
    long_name = len(text) > _NAME_CELLS and " " not in text
    return Text("\n").join(map(plain, JOINT.split(text))) if long_name else plain(text)


def as_markdown(sheet: Sheet, language: str) -> str:
    """A summary for a pull request. It quotes no sample."""

    def words(text: str) -> str:
        # A zero-width space keeps a name such as @team from calling on anyone.
        on_one_line = " ".join(localize(language, text).split())
        printable = "".join(filter(str.isprintable, on_one_line))
        # Every second piece is a command or a setting that one of the lab's own sentences names.
        pieces = _CODE.split(printable) if isinstance(text, Message) else [printable]
        pieces[::2] = [_MARKDOWN_SYNTAX.sub(r"\\\g<0>", piece) for piece in pieces[::2]]
        return "".join(pieces).replace("@", "@\u200b")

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
