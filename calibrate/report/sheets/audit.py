"""What `calibrate audit` shows."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from calibrate.core.intervals import advantage
from calibrate.core.messages import Message, joined, listed, msg
from calibrate.metrics.registry import written
from calibrate.report.between import labelled_where
from calibrate.report.sheets.change_table import NOTHING, change_row, with_interval
from calibrate.report.sheets.sheet import Section, Sheet, Table, Tone
from calibrate.report.wording import heading, label_word, status_word
from calibrate.results.audit import AuditResult, JudgeAudit, TrendPoint

if TYPE_CHECKING:
    from markupsafe import Markup

_OUTCOMES: dict[str, tuple[Tone, Message]] = {
    "alarm": ("bad", msg("alarm")),
    "inconclusive": ("unsure", msg("cannot tell")),
    "steady": ("good", msg("steady")),
}
_COLON = msg(": ")
_EARLIER, _NOW = msg("Earlier"), msg("Now")
_MAX_CHARTED_JUDGES = 12
_MAX_OPEN_JUDGES = 2


def audit_sheet(found: AuditResult) -> Sheet:
    order = list(_OUTCOMES)
    judges = sorted(found.judges.items(), key=lambda pair: order.index(pair[1].outcome))
    many = len(judges) > _MAX_OPEN_JUDGES
    sections = [_items(found), *([_every_judge(judges)] if many else [])]
    for place, (name, judge) in enumerate(judges):
        parts = [_slices(name, judge)] if judge.slices else []
        if name in found.trend:
            charted = place < _MAX_CHARTED_JUDGES
            parts.append(_trend(name, judge, found.trend[name], charted=charted))
        aside = many and (place >= _MAX_OPEN_JUDGES or judge.outcome == "steady")
        sections.append(replace(_judge(name, judge), parts=parts, aside=aside))
    deciding = [(name, judge) for name, judge in judges if judge.outcome == found.outcome]
    reasons = {name: judge.reasons for name, judge in deciding}
    named_above = found.alarm and len(deciding) == 1
    lines = [
        *(deciding[0][1].reasons if named_above else _grouped(reasons)),
        *found.doubts,
        *_grouped({name: judge.warnings for name, judge in judges}),
        *found.notes,
        *_grouped({name: [notice] for name, notice in found.expiring.items()}),
    ]
    tone = _OUTCOMES[found.outcome][0]
    return Sheet(msg("Bias audit"), tone, _headline(found), lines, sections)


def _headline(found: AuditResult) -> Message:
    if alarmed := [name for name, judge in found.judges.items() if judge.outcome == "alarm"]:
        return msg("Alarm for {names}", names=listed(alarmed))
    if found.outcome == "inconclusive":
        return msg("Inconclusive: these data cannot rule out drift")
    if found.between:
        return msg("No judge's agreement has drifted on these items")
    return msg("No judge has drifted")


def _grouped(sentences: Mapping[str, Sequence[str]]) -> Iterator[Message]:
    """Each sentence once, after the judges that it is about."""
    whose: dict[str, list[str]] = {}
    for name, own in sentences.items():
        for line in own:
            whose.setdefault(line, []).append(name)
    return (joined(listed(names), _COLON, line) for line, names in whose.items())


def _items(found: AuditResult) -> Section:
    if found.between:
        title = msg("{new} against {baseline}", new=found.between.b, baseline=found.between.a)
        return Section(
            title, labelled_where(found.between.differing, found.items.shared, found.items.now)
        )
    rows = [[msg("Labelled items"), f"{found.items.earlier:,}", f"{found.items.now:,}"]]
    rows += [
        [msg("Label: {label}", label=label_word(label)), f"{s.earlier:.0%}", f"{s.now:.0%}"]
        for label, s in found.label_mix.items()
        if s.earlier or s.now
    ]
    if length := found.answer_length:
        name = msg("Median answer, in characters")
        rows.append([name, f"{length.earlier:,.0f}", f"{length.now:,.0f}"])
    shared, level = f"{found.items.shared:,}", f"{(1 - found.confidence) * 100:g}%"
    return Section(
        msg("{new} against {baseline}", new=found.new, baseline=found.baseline),
        msg(
            "{shared} items are shared, and compared in pairs. The intervals are set so that the "
            "whole audit raises a false alarm at most {level} of the time.",
            shared=shared,
            level=level,
        ),
        table=Table([msg("Items"), _EARLIER, _NOW], rows),
    )


def _every_judge(judges: Sequence[tuple[str, JudgeAudit]]) -> Section:
    rows = []
    for name, judge in judges:
        cells = [NOTHING] * 3
        for metric in [each for each in ("agreement", "within_one") if each in judge.estimates][:1]:
            both = judge.estimates[metric]
            _, *cells = change_row(metric, both.earlier, both.now, judge.differences[metric])
        rows.append([name, *cells, _OUTCOMES[judge.outcome][1]])
    return Section(
        msg("Agreement of each judge"),
        table=Table([msg("Judge"), _EARLIER, _NOW, msg("Change"), msg("Outcome")], rows),
    )


def _judge(name: str, judge: JudgeAudit) -> Section:
    rows = []
    for metric, change in judge.differences.items():
        # A metric that raises no alarm, such as kappa, is only called lower.
        fall = msg("worse") if metric in judge.clearly_worse else msg("lower")
        estimates, reading = judge.estimates[metric], ("", msg("better"), fall)[advantage(change)]
        rows.append([*change_row(metric, estimates.earlier, estimates.now, change), reading])
    if shared := judge.on_shared_items:
        fall = msg("worse") if judge.outcome == "alarm" else msg("lower")
        reading = fall if advantage(shared) < 0 else ""
        gap = with_interval("agreement", shared)
        rows.insert(1, [msg("On shared items"), "", "", gap, reading])
    then, now = status_word(judge.decision.earlier), status_word(judge.decision.now)
    headings = [msg("Figure"), _EARLIER, _NOW, msg("Change"), msg("Clearly")]
    return Section(
        joined(name, _COLON, _OUTCOMES[judge.outcome][1]),
        msg("Earlier {then}; now {now}.", then=then, now=now),
        table=Table(headings, rows) if rows else None,
        lines=judge.reasons if judge.outcome == "inconclusive" else (),
    )


def _slices(name: str, judge: JudgeAudit) -> Section:
    rows = []
    for column, values in judge.slices.items():
        for value, part in values.items():
            named, both = f"{column}={value}", part.agreement
            fall = msg("worse") if named in judge.worse_slices else msg("lower")
            _, *cells = change_row("agreement", both.earlier, both.now, part.difference)
            rows.append([named, *cells, ("", msg("better"), fall)[advantage(part.difference)]])
    return Section(
        joined(name, _COLON, msg("agreement by slice")),
        table=Table([msg("Slice"), _EARLIER, _NOW, msg("Change"), msg("Clearly")], rows),
    )


def _trend(name: str, judge: JudgeAudit, series: Sequence[TrendPoint], *, charted: bool) -> Section:
    def charts(language: str) -> "list[Markup]":
        # Only a page needs matplotlib, which is slow to load.
        from calibrate.report.charts.trend import trend_charts

        return trend_charts(name, series, judge.limits, language)

    metrics = list(dict.fromkeys(metric for point in series for metric in point.metrics))
    rows = []
    for point in series:
        shown = {metric: written(metric, each.estimate) for metric, each in point.metrics.items()}
        cells = (shown.get(metric, NOTHING) for metric in metrics)
        rows.append([point.result, *cells, status_word(point.decision)])
    return Section(
        joined(name, _COLON, msg("trend")),
        table=Table([msg("Result"), *map(heading, metrics), msg("Decision")], rows),
        charts=charts if charted else None,
        aside=len(series) < 3,
    )
