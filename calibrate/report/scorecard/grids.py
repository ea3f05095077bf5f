"""A card's figures as tables, with a column for each version."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from calibrate.core.intervals import Interval
from calibrate.core.messages import Message, joined, listed, msg, msg_in, plural
from calibrate.report.sheets.sheet import Table
from calibrate.results.scorecard import Card, Change, Figure, Row

_SIDES = {
    1: ("good", msg("clearly better")),
    0: ("", msg("no clear difference")),
    -1: ("bad", msg("clearly worse")),
}
_STANDINGS = {
    "uncertified": msg("judge uncertified"),
    "expired": msg("certificate expired"),
    "withdrawn": msg("certificate withdrawn"),
}
_MEASURES = {"mrr": "MRR", "ndcg": "NDCG"}


@dataclass(frozen=True)
class Mark:
    """How far to trust a figure."""

    words: str
    tone: str = "unsure"


@dataclass(frozen=True)
class Cell:
    value: str = "–"
    range: str = ""
    bar: Interval | None = None
    marks: Sequence[Mark] = ()
    basis: str = ""
    change: str = ""
    finding: str = ""
    tone: str = ""

    @property
    def text(self) -> Message:
        figure = _ranged(self.value, self.range) if self.range else self.value
        changed = [listed([self.change, self.finding])] if self.change else []
        marked = listed([figure, *(mark.words for mark in self.marks)])
        return joined(marked, *changed, by=msg_in("between clauses", "; "))


@dataclass(frozen=True)
class Grid:
    heading: str
    corner: str
    versions: Sequence[str]
    rows: Sequence[tuple[str, Sequence[Cell]]]
    marks: Sequence[Mark] = ()
    """Those that all its figures share, and that are therefore not beside each."""

    @property
    def lead(self) -> str:
        marks = [mark.words for mark in self.marks]
        return msg("Every figure here: {marks}.", marks=listed(marks)) if marks else ""

    @property
    def table(self) -> Table:
        rows = [[name, *(cell.text for cell in cells)] for name, cells in self.rows]
        return Table([self.corner, *self.versions], rows)

    @property
    def clear(self) -> int:
        """How many of its differences are clear."""
        return sum(bool(cell.tone) for _, cells in self.rows for cell in cells)


def main_grid(card: Card) -> Grid:
    named = [(row.criterion, row) for row in card.main_rows]
    return _grid(card, msg("Pass rates"), msg("Criterion"), named)


def retrieval_grids(card: Card) -> Iterator[Grid]:
    for criterion in card.criteria:
        rows = [r for r in card.rows if r.criterion == criterion.name and not r.column]
        if named := [(measure_name(row.measure), row) for row in rows if row.measure]:
            heading = msg("Retrieval, by the marks of {name}", name=criterion.name)
            yield _marked_once(_grid(card, heading, msg("Measure"), named))


def slice_grids(card: Card, *, retrieval: bool = True) -> Iterator[Grid]:
    """One for each column and criterion, and another for its retrieval measures.

    Without `retrieval`, the latter come only if they hold a clear difference.
    """
    tables: dict[tuple[str, str, bool], list[tuple[str, Row]]] = {}
    for row in card.rows:
        if row.column is not None and row.figures:
            name = listed([str(row.value), *([measure_name(row.measure)] if row.measure else [])])
            tables.setdefault((row.column, row.criterion, bool(row.measure)), []).append(
                (name, row)
            )
    for (column, criterion, measures), named in tables.items():
        subject = msg("{name}: retrieval", name=criterion) if measures else criterion
        heading = msg("{subject}, by {column}", subject=subject, column=column)
        grid = _marked_once(_grid(card, heading, column, named))
        if retrieval or not measures or grid.clear:
            yield grid


def measure_name(measure: str) -> str:
    return _MEASURES.get(measure, measure)


def rate_text(rate: Interval) -> Message:
    return _ranged(f"{rate.estimate:.1%}", _between(f"{rate.low:.1%}", f"{rate.high:.1%}"))


def change_text(change: Interval, *, points: bool = True) -> Message:
    if not points:
        return _ranged(
            f"{change.estimate:+.2f}", _between(f"{change.low:+.2f}", f"{change.high:+.2f}")
        )
    size = msg("{size:+.1f} points", size=change.estimate * 100)
    return _ranged(size, _between(f"{change.low * 100:+.1f}", f"{change.high * 100:+.1f}"))


def finding(side: int) -> str:
    return _SIDES[side][1]


def _grid(card: Card, heading: str, corner: str, named: Sequence[tuple[str, Row]]) -> Grid:
    versions = [version.name for version in card.versions]
    rows = [(name, [_cell(card, row, each) for each in versions]) for name, row in named]
    return Grid(heading, corner, [*map(card.called, versions)], rows)


def _marked_once(grid: Grid) -> Grid:
    figures = [cell for _, cells in grid.rows for cell in cells if cell.bar]
    first = figures[0].marks if figures else ()
    shared = [mark for mark in first if all(mark in cell.marks for cell in figures)]
    rows = [
        (name, [replace(c, marks=[m for m in c.marks if m not in shared]) for c in cells])
        for name, cells in grid.rows
    ]
    return replace(grid, rows=rows, marks=shared)


def _cell(card: Card, row: Row, version: str) -> Cell:
    if (figure := row.figures.get(version)) is None:
        return Cell()
    if not isinstance(value := figure.value, Interval):
        return Cell(marks=[Mark(msg("no verdict"))])
    form = "{:.2f}" if row.measure else "{:.1%}"
    marks = [Mark(msg("corrected"), "") if figure.corrected else Mark(msg("uncorrected"))]
    if doubt := _STANDINGS.get(card.criterion(row.criterion).standing):
        marks.append(Mark(doubt))
    tone, words = _SIDES[figure.change.side if figure.change else 0]
    return Cell(
        form.format(value.estimate),
        _between(form.format(value.low), form.format(value.high)),
        value,
        marks,
        _basis(figure),
        _change(figure.change, row, version),
        words,
        tone,
    )


def _basis(figure: Figure) -> Message:
    parts = [plural("{n:,} item", "{n:,} items", figure.items)]
    if figure.failures:
        parts.append(msg("{count:,} with no verdict", count=figure.failures))
    if figure.corrected and figure.labelled:
        parts.append(msg("{count:,} labelled", count=figure.labelled))
    if figure.corrected and figure.uncorrected is not None:
        parts.append(msg("the judge alone says {rate:.1%}", rate=figure.uncorrected))
    return listed(parts)


def _change(change: Change | None, row: Row, version: str) -> str:
    if change is None or not isinstance(change.difference, Interval):
        return ""
    text = change_text(change.difference, points=not row.measure)
    beside = (next(iter(row.figures.values())), row.figures[version])
    if not change.corrected and any(figure.corrected for figure in beside):
        return msg("{change} by the judge alone", change=text)
    return text


def _between(low: str, high: str) -> Message:
    return msg("{low} to {high}", low=low, high=high)


def _ranged(value: str, bounds: str) -> Message:
    return msg("{value} ({bounds})", value=value, bounds=bounds)
