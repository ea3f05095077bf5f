"""What `calibrate score` did, in the terminal."""

from collections.abc import Iterator, Mapping

from rich.console import Group, RenderableType

from calibrate.report.terminal.text import bullets, plain
from calibrate.results.score import ScoreSummary


def score_view(summary: ScoreSummary) -> RenderableType:
    return Group(*_lines(summary))


def _lines(summary: ScoreSummary) -> Iterator[RenderableType]:
    items, escalated = summary.items, summary.escalated
    yield plain(
        f"{summary.judge} decided {items - escalated:,} of {items:,} items and escalated "
        f"{escalated:,} ({escalated / items:.0%}).",
        "bold",
    )
    facts = []
    if summary.verdicts:
        facts.append(
            f"Its verdicts: {_listed(summary.verdicts)}. For the true rate, label the spot "
            "check and run `calibrate estimate`."
        )
    if summary.failures:
        facts.append(f"Escalated for lack of a verdict: {_listed(summary.failures)}.")
    facts.append(
        f"The queue holds {summary.queued:,} items, of which {summary.spot_check:,} are the "
        "random spot check."
    )
    costs = [usage.cost for usage in summary.usage.values()]
    if None not in costs and any(costs):
        facts.append(f"Its replies cost {sum(filter(None, costs)):,.2f}.")
    yield bullets(facts)
    if summary.warnings:
        yield bullets(summary.warnings, "yellow")
    if not summary.certified:
        yield plain("These verdicts are NOT CERTIFIED, and the output says so.", "bold red")
        yield bullets(summary.objections)


def _listed(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.items())
