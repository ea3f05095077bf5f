"""A result in the terminal, within 80 columns."""

from collections.abc import Iterator, Sequence
from functools import partial

from rich import box
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from calibrate.core.intervals import Interval, Measured, estimate_of
from calibrate.core.messages import Message, joined, localize, msg, msg_in, plural
from calibrate.metrics.registry import is_gap, scored_in, whole_share, written
from calibrate.report.answer import answer
from calibrate.report.particulars import notes
from calibrate.report.raters import about_the_gates
from calibrate.report.standings import BIASES, Standing, defined, standings
from calibrate.report.terminal.cells import BIAS_KEY, HEADINGS, STYLES, gate_cell, status_cell
from calibrate.report.terminal.planted import planted_view
from calibrate.report.terminal.text import bullets, plain
from calibrate.report.wording import (
    before_another,
    heading,
    label_word,
    money,
)
from calibrate.results.study import StudyResult

_MAX_EXPLAINED = 12


def result_view(study: StudyResult, language: str) -> RenderableType:
    """The tables of judges, why each was so decided, the warnings, and then the answer."""
    judges = standings(study)
    if study.waiting:
        return Group(*_warnings(study, language), *_answer(study, judges, language))
    return Group(
        plain(localize(language, _heading(study))),
        _agreement_table(study, judges, language),
        *_gap_table(study, judges, language),
        *_bias_table(study, judges, language),
        *_reasons(judges, language),
        *planted_view(judges[:_MAX_EXPLAINED], language),
        *_warnings(study, language),
        Text(),
        *_answer(study, judges, language),
    )


def _heading(study: StudyResult) -> Message:
    budget, items = study.error_budget, study.items
    tested = msg("{items:,} labelled {task} items", items=items, task=study.task)
    if queue := study.queue:
        tested = msg(
            "{items}, weighted to a pool of {pool:,}, at look {look} of {looks}",
            items=tested,
            pool=queue.pool,
            look=queue.looks.index(queue.look) + 1,
            looks=len(queue.looks),
        )
    if groups := study.groups:
        tested = msg("{items} in {groups:,} groups", items=tested, groups=groups)
    dev, unlabelled = study.dev_items, study.unlabelled
    left_out = [msg("{count:,} dev", count=dev)] if dev else []
    left_out += [msg("{count:,} unlabelled", count=unlabelled)] if unlabelled else []
    if left_out:
        counts = joined(*left_out, by=msg_in("between clauses", ", "))
        tested = msg("{items} (left out: {counts})", items=tested, counts=counts)
    tries = plural("{n:,} judge", "{n:,} judges", budget.judges)
    if study.policy.candidates:
        tries = plural("{n:,} order of candidates", "{n:,} orders of candidates", budget.judges)
    confidence = f"{study.policy.confidence * 100:g}%"
    return plural(
        "{items}. Ranges hold at {confidence} over {judges}.",
        "{items}. Ranges hold at {confidence} over {judges} and {n} looks.",
        budget.looks,
        items=tested,
        confidence=confidence,
        judges=tries,
    )


def _table(language: str, *headings: str) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True, show_edge=False)
    table.add_column(localize(language, msg("Judge")), overflow="fold")
    for words in headings:
        table.add_column(localize(language, words), no_wrap=True)
    return table


def _agreement_table(study: StudyResult, judges: Sequence[Standing], language: str) -> Group:
    t, metrics = partial(localize, language), study.main_metrics
    headings = [HEADINGS.get(metric, heading(metric)) for metric in metrics]
    table = _table(language, msg("Decision"), *headings)
    for judge in judges:
        cells = [_with_range(metric, judge.result.metrics[metric]) for metric in metrics]
        table.add_row(plain(judge.name), status_cell(judge, language), *cells)
    references = {
        _always(study.baseline.label): study.baseline.metrics,
        msg("a rater against the rest"): study.humans.against_the_rest,
    }
    if study.policy.max_gap_to_raters is not None:  # The table of gaps has the raters' level.
        references.popitem()
    for name, measured in references.items():
        if measured:
            cells = [_with_range(metric, measured[metric]) for metric in metrics]
            table.add_row(plain(t(name)), t(msg("(reference)")), *cells, style="dim")
    return Group(Text(), table, Text())


def _always(label: str) -> Message:
    """A pair's labels stand in English as they are typed, and not as `label_word` has them."""
    if label == "a":
        return msg("always 'a'")
    if label == "b":
        return msg("always 'b'")
    return msg("always '{label}'", label=label_word(label))


def _gap_table(
    study: StudyResult, judges: Sequence[Standing], language: str
) -> Iterator[RenderableType]:
    """Each judge minus one rater, under the rater's own level."""
    if (explanation := about_the_gates(study)) is None:
        return
    yield plain(localize(language, explanation))
    gaps = [name for name in judges[0].gates if is_gap(name)]
    if not any(judge.shown_for(name) for judge in judges for name in gaps):
        yield Text()
        return
    scored = [scored_in(name, study.decision_scale.task) for name in gaps]
    table = _table(language, *(HEADINGS.get(name, heading(name)) for name in scored))
    for judge in judges:
        table.add_row(plain(judge.name), *(gate_cell(judge, name) for name in gaps))
    levels = [next(filter(None, (j.shown_for(name) for j in judges)), None) for name in gaps]
    cells = [
        "-" if gap is None else written(name, estimate_of(gap.parts["rater"]) or 0)
        for name, gap in zip(scored, levels, strict=True)
    ]
    table.add_row(localize(language, msg("one rater's level")), *cells, style="dim")
    key = msg("Gap: 0 is level with a rater. ✓ passed, ? too close to tell, ✗ failed.")
    yield from (Text(), table, Text(localize(language, key), "dim"), Text())


def _bias_table(
    study: StudyResult, judges: Sequence[Standing], language: str
) -> Iterator[RenderableType]:
    """Each judge's biases, cost and certified share: the columns for which any judge has one."""
    columns = {
        HEADINGS[name]: [gate_cell(judge, name) for judge in judges]
        for name in BIASES
        if any(defined(judge.result.metrics[name]) for judge in judges)
    }
    biased = bool(columns)
    if any(costs := [judge.result.cost_per_1000 for judge in judges]):
        columns[msg("Per 1,000")] = [Text("-" if cost is None else money(cost)) for cost in costs]
    if study.policy.escalate:
        shares = [one.result.unattended.share if one.result.unattended else 0 for one in judges]
        columns[msg("Unattended")] = [Text(whole_share(share)) for share in shares]
    if not columns:
        return
    table = _table(language, *columns)
    for judge, *cells in zip(judges, *columns.values(), strict=True):
        table.add_row(plain(judge.name), *cells)
    yield table
    if biased:
        yield Text(localize(language, BIAS_KEY), "dim")
    yield Text()


def _with_range(metric: str, measured: Measured) -> Text:
    if not isinstance(measured, Interval):
        return Text("-")
    ends = measured.estimate, measured.low, measured.high
    value, low, high = (written(metric, at) for at in ends)
    return Text.assemble(value, (f" ({low.rstrip('%')}, {high.rstrip('%')})", "dim"))


def _reasons(judges: Sequence[Standing], language: str) -> Iterator[RenderableType]:
    for place, judge in enumerate(judges):
        lines = [*judge.result.reasons, *notes(judge.result)] if place < _MAX_EXPLAINED else []
        if lines := [*lines, *judge.result.warnings]:
            yield Text.assemble(plain(judge.name, "bold"), ": ", status_cell(judge, language))
            yield bullets(localize(language, line) for line in lines)
    if (others := len(judges) - _MAX_EXPLAINED) > 0:
        rest = msg("The reasons for the other {count} are in result.json.", count=others)
        yield Text(localize(language, rest))


def _warnings(study: StudyResult, language: str) -> Iterator[RenderableType]:
    if study.warnings:
        yield Text("\n" + localize(language, msg("Warnings")), style="bold yellow")
        yield bullets(localize(language, warning) for warning in study.warnings)


def _answer(
    study: StudyResult, judges: Sequence[Standing], language: str
) -> Iterator[RenderableType]:
    t, said = partial(localize, language), answer(study, judges)
    yield plain(t(joined(said.headline, msg("."))), f"bold {STYLES[said.tone]}")
    yield plain(t(joined(*map(before_another, said.lines[:-1]), said.lines[-1])))
    facts = [joined(name, msg(": "), fact) for name, fact in said.facts]
    yield bullets(map(t, [*facts, *said.steps]))
