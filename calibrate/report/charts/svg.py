"""Matplotlib figures that look the same everywhere, and their SVG for a page."""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from threading import RLock
from typing import Any

import matplotlib as mpl
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from rich.cells import cell_len, chop_cells

from calibrate.report.charts.colours import INK, MUTED, RULE

_WIDTH = 340  # It fits a phone.
_POINTS_PER_INCH = 72
_BREAKS = " ,[/\N{FULLWIDTH COMMA}\N{FULLWIDTH SEMICOLON}"
_CHINESE_FONTS = (
    "Noto Sans CJK SC",
    "Noto Sans CJK JP",
    "PingFang SC",
    "Hiragino Sans GB",
    "Microsoft YaHei",
    "WenQuanYi Zen Hei",
)
# Matplotlib's settings are global to the process.
_SETTINGS_LOCK = RLock()


class Chart(Figure):
    """A figure that keeps the lab's style whenever it is drawn, and shows itself in Jupyter."""

    def draw(self, renderer: RendererBase) -> None:
        with _style():
            super().draw(renderer)

    def _repr_html_(self) -> str:
        return str(inline_svg(self))


@contextmanager
def titled_chart(
    title: str, subtitle: str, height: float, *, left: float, right: float, below: float
) -> Iterator[tuple[Chart, Axes]]:
    """A new figure and its axes of that `height`, to be drawn on inside the block.

    Sizes are CSS pixels. The margins are given, because automatic layout is slow and cannot
    measure text in a font that only the reader has.
    """
    titles, subtitles = folded(title, 42), folded(subtitle, 56)
    above = 17 * len(titles) + 15 * len(subtitles) + 10
    whole = above + height + below
    with _style():
        figure = Chart(figsize=(_WIDTH / _POINTS_PER_INCH, whole / _POINTS_PER_INCH))
        figure.set_label(f"{title}. {subtitle}")  # What a screen reader says.
        across, up = 1 - (left + right) / _WIDTH, 1 - (above + below) / whole
        axes = figure.add_axes((left / _WIDTH, below / whole, across, up))
        down = -3
        for line in titles:
            down += 17
            figure.text(0.003, 1 - down / whole, line, size=13.5, weight="bold")
        for line in subtitles:
            down += 15
            figure.text(0.003, 1 - down / whole, line, size=11.5, color=MUTED)
        yield figure, axes


def folded(text: str, cells: int) -> list[str]:
    """Text on at most three lines, a Chinese character counting as two cells."""
    rest = " ".join("".join(c if c.isprintable() else " " for c in text).split())
    lines: list[str] = []
    while cell_len(rest) > cells:
        line = chop_cells(rest, cells)[0]
        if len(lines) == 2:
            return [*lines, line[:-1] + "…"]
        cut = max(line.rfind(mark) for mark in _BREAKS) + 1
        cut = cut if cut > len(line) / 3 else len(line)
        lines.append(rest[:cut].rstrip())
        rest = rest[cut:].lstrip()
    return [*lines, rest]


def inline_svg(figure: Figure) -> Markup:
    """The figure as an element of a page. Its text stays text, set in the reader's fonts."""
    drawn = io.StringIO()
    with _style():
        figure.savefig(
            drawn, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type"))
        )
    body = drawn.getvalue().partition("</defs>")[2]
    # Group ids would repeat across a page's figures, and the fonts differ between machines.
    body = re.sub(r'<g id="[^"]*"', "<g", body)
    body = re.sub(r'(<text style="[^"]*?)font-family: [^;"]*;? ?', r"\1", body)
    width, height = figure.get_size_inches() * _POINTS_PER_INCH
    return Markup(
        '<svg class="chart" role="img" aria-label="{0}" width="{1:g}" height="{2:g}" '
        'viewBox="0 0 {1:g} {2:g}">'
    ).format(figure.get_label(), width, height) + Markup(body.strip())


@contextmanager
def _style() -> Iterator[None]:
    with _SETTINGS_LOCK, mpl.rc_context(_settings()), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not")
        yield


@cache
def _settings() -> dict[Any, Any]:
    installed = set(fontManager.get_font_names())
    defaults = {key: mpl.rcParamsDefault[key] for key in mpl.rcParamsDefault if key != "backend"}
    return defaults | {
        "svg.fonttype": "none",
        "svg.hashsalt": "calibrate",
        "text.parse_math": False,
        "font.family": ["DejaVu Sans", *[name for name in _CHINESE_FONTS if name in installed][:1]],
        "font.size": 11,
        "text.color": INK,
        "axes.edgecolor": MUTED,
        "axes.labelcolor": MUTED,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.axisbelow": True,
        "axes.titley": 1.0,
        "grid.color": RULE,
        "xtick.color": MUTED,
        "ytick.color": MUTED,
        "legend.frameon": False,
    }
