"""A corrected pass rate in the terminal."""

from collections.abc import Iterator
from functools import partial

from rich.console import Group, RenderableType

from calibrate.core.intervals import Interval, side_of
from calibrate.core.messages import msg
from calibrate.report.scorecard.answer import gate_outcome, gate_rule
from calibrate.report.scorecard.grids import change_text, finding, rate_text, slice_grids
from calibrate.report.sheets.sheet import Section, Sheet, as_terminal
from calibrate.report.terminal.text import bullets, in_terminal, plain
from calibrate.results.estimate import Estimate, Estimates
from calibrate.results.scorecard import Card

_STYLES = {"passed": "bold green", "inconclusive": "yellow", "failed": "red"}


def estimates_view(found: Estimates, card: Card, language: str = "en") -> RenderableType:
    """Any slices, each metric's rate with its gates, and then where to look first."""
    lines = [line for name, each in found.metrics.items() for line in _lines(name, each, language)]
    if sections := [Section(grid.heading, grid.lead, grid.table) for grid in slice_grids(card)]:
        lines.insert(0, as_terminal(Sheet("", "unsure", "", (), sections), language))
    if found.look_first:
        lines += ["", plain(in_terminal(language, found.look_first), "bold")]
    return Group(*lines)


def _lines(name: str, found: Estimate, language: str) -> Iterator[RenderableType]:
    words = partial(in_terminal, language)
    head = msg(
        "{name}: {what} {rate}, at {level:g}% confidence",
        name=name,
        what=msg("win rate of answer a") if found.pairwise else msg("pass rate"),
        rate=_rate(found),
        level=found.confidence * 100,
    )
    yield plain(words(head), "bold")
    yield bullets(map(words, _facts(found)))
    earlier = found.baseline.warnings if found.baseline else ()
    if warnings := [*found.warnings, *(msg("Baseline: {warning}", warning=w) for w in earlier)]:
        yield bullets(map(words, warnings), "yellow")
    for gate, status in found.gates.items():
        rule = gate_rule(gate, found.limits[gate])
        line = msg("{rule}: {outcome}.", rule=rule, outcome=gate_outcome(status))
        yield plain(words(line), _STYLES[status])


def _facts(found: Estimate) -> Iterator[str]:
    yield msg(
        "Uncorrected, the judge gives {rate:.1%} on {items:,} items. The correction rests on "
        "{labelled:,} labelled items.",
        rate=found.judge_rate,
        items=found.items,
        labelled=found.labelled,
    )
    if found.labels_only:
        yield msg("The labels alone give {rate}.", rate=rate_text(found.labels_only))
    if found.baseline and (change := found.difference):
        fields = {"change": change_text(change), "finding": finding(side_of(change))}
        # Beside a rate that was corrected another way, the baseline's would not add up.
        if found.baseline.method == found.method:
            yield msg(
                "The baseline has {rate}. The change is {change}: {finding}.",
                rate=_rate(found.baseline),
                **fields,
            )
        else:
            yield msg("The change from the baseline is {change}: {finding}.", **fields)
    yield from (msg("Assumed: {assumption}", assumption=each) for each in found.assumptions)


def _rate(found: Estimate) -> str:
    return rate_text(Interval(found.estimate, found.low, found.high, found.items))
