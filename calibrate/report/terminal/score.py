"""What `calibrate score` did, in the terminal."""

from collections.abc import Iterator, Mapping
from functools import partial

from rich.console import Group, RenderableType

from calibrate.core.messages import listed, msg
from calibrate.report.terminal.text import bullets, in_terminal, plain
from calibrate.report.wording import label_word
from calibrate.results.score import ScoreSummary


def score_view(summary: ScoreSummary, language: str = "en") -> RenderableType:
    words = partial(in_terminal, language)
    items, escalated = summary.items, summary.escalated
    head = msg(
        "{judge} decided {decided:,} of {items:,} items and escalated {escalated:,} ({share:.0%}).",
        judge=summary.judge,
        decided=items - escalated,
        items=items,
        escalated=escalated,
        share=escalated / items,
    )
    lines: list[RenderableType] = [plain(words(head), "bold"), bullets(map(words, _facts(summary)))]
    if summary.warnings:
        lines.append(bullets(map(words, summary.warnings), "yellow"))
    if not summary.certified:
        mark = msg("These verdicts are NOT CERTIFIED, and the output says so.")
        lines += [plain(words(mark), "bold red"), bullets(map(words, summary.objections))]
    return Group(*lines)


def _facts(summary: ScoreSummary) -> Iterator[str]:
    if summary.verdicts:
        yield msg(
            "Its verdicts: {counts}. For the true rate, label the spot check and run "
            "`calibrate estimate`.",
            counts=_counted(summary.verdicts),
        )
    if summary.failures:
        yield msg("Escalated for lack of a verdict: {counts}.", counts=_counted(summary.failures))
    yield msg(
        "The queue holds {queued:,} items, of which {drawn:,} are the random spot check.",
        queued=summary.queued,
        drawn=summary.spot_check,
    )
    costs = [usage.cost for usage in summary.usage.values()]
    if None not in costs and any(costs):
        yield msg("Its replies cost {cost:,.2f}.", cost=sum(filter(None, costs)))


def _counted(counts: Mapping[str, int]) -> str:
    def word(name: str) -> str:
        # In English the stored words stay, since they are what the table holds.
        return name if name in ("a", "b") else label_word(name)

    return listed(msg("{count:,} {word}", count=n, word=word(name)) for name, n in counts.items())
