"""The demo on one screen: a few judges of each study, under the policy that held them."""

from collections.abc import Iterator, Sequence
from functools import partial

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from calibrate.core.commands import command
from calibrate.core.messages import Message, joined, msg
from calibrate.core.policy import Policy
from calibrate.metrics.registry import written, written_limit
from calibrate.report.standings import BIASES, Standing, defined, standings
from calibrate.report.terminal.cells import BIAS_KEY, HEADINGS, gate_cell, status_cell
from calibrate.report.terminal.text import in_terminal, plain
from calibrate.report.wording import heading
from calibrate.results.demo import DemoResult
from calibrate.results.factors import FactorEffect
from calibrate.results.study import StudyResult

_WIDTHS = (19, 13, 10, 7, 9, 8, 8)
_ALL_SHOWN = 4


def demo_view(demo: DemoResult, language: str) -> RenderableType:
    t = partial(in_terminal, language)
    parts: list[RenderableType] = []
    for name, study in demo.results.items():
        parts += [plain(t(_title(name, study)), "bold"), plain(t(_policy(name, study)))]
        parts.append(_table(study, language, headings=not parts[2:]))
        if name == "llmbar" and demo.reasoning_first:
            parts.append(plain(t(_reasoning_first(demo.reasoning_first))))
        if name == "mtbench":
            parts += [plain(t(line)) for line in _self_preference(study)]
        parts.append(Text())
    return Group(*parts[:-1], plain(t(BIAS_KEY), "dim"), Text(), *_ending(demo, language))


def _title(name: str, study: StudyResult) -> Message:
    counts = {"items": study.items, "judges": len(study.judges)}
    if name == "llmbar":
        return msg(
            "LLMBar: {judges} real judges on {items:,} pairs, labelled by Zeng et al.", **counts
        )
    if name == "mtbench":
        return msg(
            "MT-Bench: GPT-4 on {items:,} pairs, labelled by the raters of Zheng et al.", **counts
        )
    if name == "mtrag":
        return msg(
            "MTRAG: {items:,} RAG answers, labelled by the raters of Katsis et al.", **counts
        )
    return msg("Asked just now: {items:,} test items of the model-labelled starter set.", **counts)


def _policy(name: str, study: StudyResult) -> Message:
    policy = study.policy
    rater = defined((study.humans.against_the_rest or {}).get("agreement"))
    if policy.max_gap_to_raters is not None and rater:
        return msg(
            "Policy: within {gap:g} points of a rater, since raters agree only {level} of the "
            "time.",
            gap=100 * policy.max_gap_to_raters,
            level=written("agreement", rater.estimate),
        )
    floors = {
        "agreement": written_limit("agreement", policy.min_agreement or 0),
        "kappa": written_limit("kappa", policy.min_kappa or 0),
    }
    if policy == Policy():
        if name == "starter":
            return msg("Policy: the default. The judge 'learned' is fitted on the dev items.")
        return msg(
            "Policy: the default. Agreement {agreement}, kappa {kappa}, little bias.", **floors
        )
    return msg(
        "Policy: agreement {agreement}, kappa {kappa}: low, since the set is built to fool judges.",
        **floors,
    )


def _table(study: StudyResult, language: str, *, headings: bool) -> Table:
    table = Table(box=None, padding=0, show_header=headings, header_style="dim")
    names = [msg("Judge"), msg("Decision"), heading("agreement"), heading("kappa")]
    for name, width in zip([*names, *(HEADINGS[bias] for bias in BIASES)], _WIDTHS, strict=True):
        table.add_column(in_terminal(language, name), width=width, no_wrap=True)
    for judge in _telling(standings(study)):
        figures = [written(metric, judge.estimate(metric)) for metric in study.main_metrics]
        biases = [gate_cell(judge, name) if name in judge.gates else "-" for name in BIASES]
        table.add_row(plain(judge.name), status_cell(judge, language), *figures, *biases)
    return table


def _telling(judges: Sequence[Standing]) -> list[Standing]:
    """Of many judges, those that were not rejected, and the one with the most of each bias."""
    if len(judges) <= _ALL_SHOWN:
        return list(judges)
    worst = {
        max(measured, key=lambda judge: abs(judge.estimate(bias))).name
        for bias in BIASES
        if (measured := [one for one in judges if defined(one.result.metrics[bias])])
    }
    return [judge for judge in judges if judge.status != "rejected" or judge.name in worst]


def _reasoning_first(effect: FactorEffect) -> Message:
    sign = 100 if str(effect.a).lower() == "true" else -100
    change = effect.difference
    low, high = sorted([sign * change.low, sign * change.high])
    return msg(
        "Reasoning first changes agreement by {change:+.1f} points ({low:+.1f} to {high:+.1f}) "
        "over {models} models.",
        change=sign * change.estimate,
        low=low,
        high=high,
        models=len(effect.pairs),
    )


def _self_preference(study: StudyResult) -> Iterator[Message]:
    for judge in standings(study):
        if found := defined(judge.result.metrics["self_preference"]):
            yield msg(
                "It leans {points:.0f} points further to its own answers than people do ({low:.0f} "
                "to {high:.0f}).",
                points=100 * found.estimate,
                low=100 * found.low,
                high=100 * found.high,
            )
    if study.policy.max_position_bias is None:
        yield msg("Position bias is waived, since the makers merged the two orders.")


def _ending(demo: DemoResult, language: str) -> Iterator[RenderableType]:
    t, folder = partial(in_terminal, language), demo.folders["llmbar"]
    yield plain("$ " + command("check", folder, "--judge", demo.checked))
    if demo.check_reasons:
        yield plain(t(joined(*demo.check_reasons, by=" ")), "bold red")
    else:
        yield plain(t(msg("Passed: {judge} may run unattended.", judge=demo.checked)), "bold green")
    yield plain(t(msg("Report: {path}", path=folder / "report.html")))
    yield plain(t(msg("The studies, to edit and run again: {path}", path=demo.studies)))
    yield plain(t(msg("Next, for your own data: {command}", command="calibrate init my-lab")))
