"""Planted faults, as the terminal and the page both give them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from calibrate.core.intervals import Measured
from calibrate.core.messages import Message, capitalized, msg
from calibrate.core.planted import caught_metric
from calibrate.metrics.registry import FAULT_WORDS
from calibrate.report.standings import Standing
from calibrate.results.planted import PlantedExample, PlantedKind

_AROUND = 40
_LONGEST = 160
_WORD = re.compile(r"[A-Za-z\d]{2,20}")


@dataclass(frozen=True)
class PlantedRow:
    """One kind of fault, for one judge."""

    judge: str
    kind: PlantedKind
    title: Message
    metric: str
    caught: Measured
    gate: str | None
    """Its status, where the policy sets a limit."""


def planted_rows(judges: Sequence[Standing]) -> list[PlantedRow]:
    return [
        PlantedRow(
            judge.name,
            kind,
            capitalized(FAULT_WORDS[name]),
            metric := caught_metric(name),
            judge.result.metrics[metric],
            judge.gates[metric].status if metric in judge.gates else None,
        )
        for judge in judges
        if judge.result.planted
        for name, kind in judge.result.planted.kinds.items()
    ]


def about_planted() -> Message:
    return msg(
        "Answers that people passed were damaged on purpose. One counts if the judge passed it "
        "undamaged, and is caught if the judge then fails it. These are no labels, and enter no "
        "other figure."
    )


def planted_cautions(judge: Standing) -> Iterator[str]:
    if (planted := judge.result.planted) and planted.caution:
        yield planted.caution


def described(example: PlantedExample) -> Message | None:
    """What was done to the answer, in a line. None if the result has no text for it."""
    if example.passages_of:
        return msg("shown with the passages of {other}", other=example.passages_of)
    if not example.now:
        return None
    if not example.was:
        return msg("added “{now}”", now=_excerpt(example.now, 0, _LONGEST))
    pairs = enumerate(zip(example.was, example.now, strict=False))
    start = next((place for place, (old, new) in pairs if old != new), 0)
    was, now = (_excerpt(t, start - _AROUND, start + _AROUND) for t in (example.was, example.now))
    return msg("“{was}” became “{now}”", was=was, now=now)


def _excerpt(text: str, start: int, end: int) -> str:
    """Widened so that it cuts no Latin word or number."""
    start = max(start, 0)
    for word in _WORD.finditer(text):
        start = word.start() if word.start() < start < word.end() else start
        end = word.end() if word.start() < end < word.end() else end
    return "…" * (start > 0) + text[start:end] + "…" * (end < len(text))
