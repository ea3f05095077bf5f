"""A chart with a row for each interval. Names stand above their rows, so that it fits a phone."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from calibrate.core.intervals import Interval
from calibrate.core.messages import localize
from calibrate.report.charts.colours import ACCENT, BAD, GOOD, INK, MUTED, UNSURE
from calibrate.report.charts.svg import Chart, folded, titled_chart
from calibrate.report.wording import status_mark

_COLOURS = {"passed": GOOD, "inconclusive": UNSURE, "failed": BAD, "plain": ACCENT}
_TRACK, _ZONE = "#eef0f3", "#bfe3cd"
_LINE, _TRACK_ROOM, _TRACK_WIDTH = 14, 19, 10
_NAME_CELLS = 44


@dataclass(frozen=True)
class Row:
    name: str
    interval: Interval | None
    value: str
    """What stands at the right: the estimate, or why there is none."""
    status: str = "reference"
    """A gate's status, `plain` where no gate holds it, or `reference` for a comparison."""


@dataclass(frozen=True)
class IntervalChart:
    """What to draw. Its words may be messages."""

    title: str
    subtitle: str
    rows: Sequence[Row]
    span: tuple[float, float]
    """The least that the axis shows."""
    tick: Callable[[float], str]
    shaded: tuple[float, float] | None = None
    mark: float | None = None
    """A dotted line in every row."""


def draw_intervals(chart: IntervalChart, language: str) -> Chart:
    rows, span, zone, mark = chart.rows, chart.span, chart.shaded, chart.mark
    title, subtitle = localize(language, chart.title), localize(language, chart.subtitle)
    names = [folded(localize(language, row.name), _NAME_CELLS) for row in rows]
    ends = np.cumsum([len(lines) * _LINE + _TRACK_ROOM for lines in names], dtype=float)
    tracks = ends - _TRACK_ROOM + 8
    bounds = [end for row in rows if row.interval for end in (row.interval.low, row.interval.high)]
    low, high = min([*bounds, *span]), max([*bounds, *span])
    pad = (high - low) * 0.02 or 0.01
    with titled_chart(title, subtitle, ends[-1], left=1, right=1, below=22) as (figure, axes):
        axes.set(xlim=(low - pad, high + pad), ylim=(ends[-1], 0))
        axes.yaxis.set_visible(False)
        axes.spines["left"].set_visible(False)
        ticks = MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(low, high)
        _set_ticks(axes, [float(at) for at in ticks if low - 1e-9 <= at <= high + 1e-9], chart.tick)
        axes.hlines(tracks, low - pad, high + pad, _TRACK, linewidth=_TRACK_WIDTH)
        if zone is not None:
            axes.hlines(tracks, *zone, _ZONE, linewidth=_TRACK_WIDTH)
            edges = [edge for edge in zone if low < edge < high]
            _ticks_in_rows(axes, edges, tracks, GOOD, "solid")
        _ticks_in_rows(axes, [] if mark is None else [mark], tracks, INK, (0, (1, 1)))
        _plot_rows(axes, rows, tracks)
        for row, lines, track in zip(rows, names, tracks, strict=True):
            _write_row(axes, row, lines, track - 9)
    return figure


def _set_ticks(axes: Axes, ticks: list[float], tick: Callable[[float], str]) -> None:
    axes.set_xticks(ticks, [tick(at) for at in ticks])
    left, right = axes.get_xlim()
    for at, label in zip(ticks, axes.get_xticklabels(), strict=True):
        place = (at - left) / (right - left)
        if not 0.05 < place < 0.95:
            label.set_horizontalalignment("left" if place < 0.5 else "right")


def _ticks_in_rows(
    axes: Axes,
    places: list[float],
    tracks: np.ndarray,
    colour: str,
    dashes: str | tuple[int, tuple[int, int]],
) -> None:
    for place in places:
        heights = np.column_stack([tracks - 6.5, tracks + 6.5, tracks * np.nan]).ravel()
        axes.plot(np.full(len(heights), place), heights, c=colour, ls=dashes, linewidth=1.2)


def _plot_rows(axes: Axes, rows: Sequence[Row], tracks: np.ndarray) -> None:
    for status in dict.fromkeys(row.status for row in rows):
        drawn = [
            (track, row.interval.low, row.interval.estimate, row.interval.high)
            for row, track in zip(rows, tracks, strict=True)
            if row.interval and row.status == status
        ]
        if drawn:
            at, low, estimate, high = np.array(drawn).T
            colour = _COLOURS.get(status, MUTED)
            axes.hlines(at, low, high, colour, linewidth=2.5, zorder=3)
            face = "white" if status == "reference" else colour
            axes.plot(estimate, at, "o", color=colour, mfc=face, markersize=6.5, zorder=4)


def _write_row(axes: Axes, row: Row, lines: list[str], baseline: float) -> None:
    across = axes.get_yaxis_transform()
    ink = MUTED if row.status == "reference" else INK
    for up, line in enumerate(reversed(lines)):
        axes.text(0, baseline - up * _LINE, line, transform=across, color=ink, size=11.5)
    gated = row.status in ("passed", "inconclusive", "failed")
    axes.text(
        1,
        baseline,
        f"{row.value} {status_mark(row.status)}" if gated else row.value,
        transform=across,
        color=_COLOURS.get(row.status, MUTED),
        weight="bold" if row.status in _COLOURS else "normal",
        ha="right",
        size=11.5,
    )
