"""A result in the terminal, within 80 columns."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial

from rich import box
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from calibrate.core.intervals import Interval, Measured, estimate_of
from calibrate.core.messages import (
    Message,
    joined,
    listed,
    msg,
    msg_in,
    plural,
    sentences,
)
from calibrate.metrics.registry import is_gap, scored_in, title, whole_share, written
from calibrate.report.advice.steps import next_steps
from calibrate.report.answer import answer
from calibrate.report.particulars import notes
from calibrate.report.raters import about_the_gates
from calibrate.report.standings import BIASES, Standing, defined, standings
from calibrate.report.subject import Subject
from calibrate.report.terminal.cells import (
    BIAS_KEY,
    HEADINGS,
    MAX_IN_FULL,
    MAX_ROWS,
    STYLES,
    gate_cell,
    status_cell,
)
from calibrate.report.terminal.planted import planted_view
from calibrate.report.terminal.text import bullets, in_terminal, plain
from calibrate.report.wording import (
    by_its_probe,
    heading,
    label_word,
    money,
    status_word,
)
from calibrate.results.study import StudyResult

_MAX_WARNINGS = 3
_MAX_REASONS = 3


def result_view(subject: Subject, language: str) -> RenderableType:
    """The tables of judges, why each was so decided, the warnings, and then the answer."""
    study = subject.study
    judges = standings(study)
    if study.waiting:
        return Group(*_warnings(study.warnings, language), *_answer(subject, judges, language))
    if len(judges) > MAX_IN_FULL or (study.dev_only and judges[1:]):
        return _short_view(subject, judges, language)
    return Group(
        plain(in_terminal(language, _heading(study))),
        _agreement_table(study, judges, language),
        *_gap_table(study, judges, language),
        *_bias_table(study, judges, language),
        *_reasons(subject, judges, language),
        *planted_view(judges, language),
        *_warnings(study.warnings, language),
        Text(),
        *_answer(subject, judges, language),
    )


def _short_view(subject: Subject, judges: Sequence[Standing], language: str) -> Group:
    """The answer first, since there is much that could follow it, and then the best few."""
    study, best, t = subject.study, judges[0], partial(in_terminal, language)
    counts = Counter(judge.status for judge in judges[MAX_ROWS:])
    others = [msg("{count:,} {status}", count=n, status=status_word(s)) for s, n in counts.items()]
    left_out = [msg("Not shown: {others}.", others=listed(others))] if others else []
    rest = msg("The report and result.json have every judge's figures and reasons.")
    reasons = (
        [] if best.status == "certified" or study.dev_only else best.result.reasons[:_MAX_REASONS]
    )
    warnings = [*study.warnings]
    warnings += [joined(j.name, msg(": "), each) for j in judges for each in j.result.warnings]
    return Group(
        *_answer(subject, judges, language, reasons),
        Text(),
        plain(t(_heading(study))),
        Text(),
        _short_table(study, judges[:MAX_ROWS], language),
        plain(t(sentences(*left_out, rest)), "dim"),
        *_warnings(warnings, language, most=_MAX_WARNINGS),
    )


def _short_table(study: StudyResult, judges: Sequence[Standing], language: str) -> Table:
    metric = study.main_metrics[0]
    priced = any(judge.result.cost_per_1000 for judge in judges)
    headings = [HEADINGS.get(metric, heading(metric)), *([msg("Per 1,000")] if priced else [])]
    table = _table(language, msg("Decision"), *headings)
    table.add_column(in_terminal(language, msg("Held back by")))
    for judge in judges:
        cost, found = judge.result.cost_per_1000, defined(judge.result.metrics[metric])
        table.add_row(
            plain(judge.name),
            status_cell(judge, language),
            written(metric, found.estimate) if found else "-",
            *(["-" if cost is None else money(cost)] if priced else []),
            plain(in_terminal(language, _held_back_by(judge))),
        )
    return table


def _held_back_by(judge: Standing) -> str:
    gates = judge.result.gates
    open_gates = [gate for gate in gates.values() if not gate.cleared]
    worst = min(open_gates, key=lambda gate: gate.status != "failed", default=None)
    gate = gates.get(judge.result.binding_gate or "", worst)
    return title(gate.decided_by) if gate else "-"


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
    if study.policy.candidates and budget.judges == 1:
        tries = msg("all the candidates")
    elif study.policy.candidates:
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
    table.add_column(in_terminal(language, msg("Judge")), overflow="fold")
    for words in headings:
        table.add_column(in_terminal(language, words), no_wrap=True)
    return table


def _agreement_table(study: StudyResult, judges: Sequence[Standing], language: str) -> Group:
    t, metrics = partial(in_terminal, language), study.main_metrics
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
    yield plain(in_terminal(language, explanation))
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
    table.add_row(in_terminal(language, msg("one rater's level")), *cells, style="dim")
    key = msg("Gap: 0 is level with a rater. ✓ passed, ? too close to tell, ✗ failed.")
    yield from (Text(), table, Text(in_terminal(language, key), "dim"), Text())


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
        yield Text(in_terminal(language, BIAS_KEY), "dim")
    for name in study.policy.decide_by_probe:
        yield Text(in_terminal(language, by_its_probe(name)), "dim")
    yield Text()


def _with_range(metric: str, measured: Measured) -> Text:
    if not isinstance(measured, Interval):
        return Text("-")
    ends = measured.estimate, measured.low, measured.high
    value, low, high = (written(metric, at) for at in ends)
    return Text.assemble(value, (f" ({low.rstrip('%')}, {high.rstrip('%')})", "dim"))


def _reasons(
    subject: Subject, judges: Sequence[Standing], language: str
) -> Iterator[RenderableType]:
    for judge in judges:
        lines = [*judge.result.reasons, *notes(judge.result), *judge.result.warnings]
        if not judge.tested:  # Its turn has not come, so its gates would only distract.
            lines = [*judge.result.reasons[:1], *judge.result.warnings]
        elif judge is not judges[0]:  # The answer has the steps of the best.
            lines.append(msg("What to do: {step}", step=next_steps(subject, judge)[0]))
        yield Text.assemble(plain(judge.name, "bold"), ": ", status_cell(judge, language))
        yield bullets(in_terminal(language, line) for line in lines)


def _warnings(
    warnings: Sequence[str], language: str, most: int | None = None
) -> Iterator[RenderableType]:
    if not warnings:
        return
    shown = list(warnings[:most])
    if more := len(warnings) - len(shown):
        shown.append(plural("{n:,} more is in the report.", "{n:,} more are in the report.", more))
    yield Text("\n" + in_terminal(language, msg("Warnings")), style="bold yellow")
    yield bullets(in_terminal(language, warning) for warning in shown)


def _answer(
    subject: Subject, judges: Sequence[Standing], language: str, reasons: Sequence[str] = ()
) -> Iterator[RenderableType]:
    t, said = partial(in_terminal, language), answer(subject, judges)
    yield plain(t(joined(said.headline, msg("."))), f"bold {STYLES[said.tone]}")
    yield plain(t(sentences(*said.lines, *reasons)))
    facts = [joined(name, msg(": "), fact) for name, fact in said.facts]
    yield bullets(map(t, [*facts, *said.steps]))
