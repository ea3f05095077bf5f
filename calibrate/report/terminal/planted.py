"""Planted faults in the terminal."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby

from rich.console import RenderableType
from rich.text import Text

from calibrate.core.intervals import Interval
from calibrate.core.messages import Message, joined, msg
from calibrate.metrics.registry import written
from calibrate.report.planted import PlantedRow, about_planted, described, planted_rows
from calibrate.report.standings import Standing
from calibrate.report.terminal.text import bullets, in_terminal, plain
from calibrate.report.wording import before_another


def planted_view(judges: Sequence[Standing], language: str) -> Iterator[RenderableType]:
    t = partial(in_terminal, language)
    if not (rows := planted_rows(judges)):
        return
    yield Text("\n" + t(msg("Planted faults")), "bold")
    yield Text(t(about_planted()), "dim")
    for name, own in groupby(rows, lambda row: row.judge):
        yield plain(name, "bold")
        yield bullets(t(_line(row)) for row in own)


def _line(row: PlantedRow) -> Message:
    said = [row.kind.note] if row.kind.note else []
    if isinstance(found := row.caught, Interval):
        share, low, high = (written(row.metric, x) for x in (found.estimate, found.low, found.high))
        figure = msg(
            "{share} caught ({low} to {high}), of {counted:,}.",
            share=share,
            low=low,
            high=high,
            counted=row.kind.counted,
        )
        said.insert(0, figure)
    missed = next((each for each in row.kind.examples if not each.caught), None)
    if missed and (damage := described(missed)):
        said.append(msg("Missed in {id}: {damage}", id=missed.id, damage=damage))
    return joined(row.title, msg(": "), *map(before_another, said[:-1]), *said[-1:])
