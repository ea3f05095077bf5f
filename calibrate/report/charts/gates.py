"""Intervals against the policy's limits: for each judge, for each slice and for each factor."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial

from calibrate.core.intervals import Interval
from calibrate.core.messages import localize, msg
from calibrate.metrics.gates import Gate
from calibrate.metrics.registry import is_bias, title, written, written_limit
from calibrate.report.charts.intervals import Row, interval_chart
from calibrate.report.charts.svg import Chart
from calibrate.report.standings import Entry, Standing, all_gates, as_figure, main_metrics
from calibrate.report.wording import heading, label_word, setting
from calibrate.results.factors import FactorEffect

MAX_ROWS = 15


def gate_charts(
    summary: Entry, judges: Sequence[Standing], language: str
) -> Iterator[tuple[str, Chart]]:
    """A chart for each figure that was measured and is gated, and for each probe."""
    gated = {metric: gate for gate in all_gates(judges) for metric in gate.metrics}
    for judge in judges:
        for metric in filter(is_bias, judge.entry["metrics"]):
            gated.setdefault(metric, Gate((metric,), None))
    for metric, gate in gated.items():
        stored = [judge.entry["metrics"].get(metric) for judge in judges]
        repeats_self = metric == "family_preference" and stored == [
            judge.entry["metrics"]["self_preference"] for judge in judges
        ]
        if any(map(as_figure, stored)) and not repeats_self:
            yield metric, _judges_chart(summary, judges, gate, metric, language)


def _judges_chart(
    summary: Entry, judges: Sequence[Standing], gate: Gate, metric: str, language: str
) -> Chart:
    t = partial(localize, language)
    rows = [_row(one.name, one.entry["metrics"].get(metric), gate, metric) for one in judges]
    if not gate.floor:
        rows = [row for row in rows if row.figure]
    ceiling = as_figure((summary["humans"]["against_the_rest"] or {}).get(metric))
    if ceiling:
        name = t(msg("One rater against the other raters"))
        rows.append(Row(name, ceiling, written(metric, ceiling.estimate)))
    if baseline := as_figure(summary["baseline"]["metrics"].get(metric)):
        label = label_word(summary["baseline"]["label"])
        name = t(msg("Always saying “{label}”", label=label))
        rows.append(Row(name, baseline, written(metric, baseline.estimate)))
    mark = ceiling.estimate if ceiling else None
    note = t(msg("; dotted: the raters")) if ceiling else ""
    return _against_gate(t(heading(metric)), _limit(gate, language) + note, rows, gate, mark)


def slice_chart(summary: Entry, judge: Standing, column: str, language: str) -> Chart:
    """A judge's agreement on each value of a column, the weakest first."""
    t, metric = partial(localize, language), main_metrics(summary)[0]
    gate, slices = judge.gates[metric].gate, judge.entry["slices"][column]
    weakest = sorted(slices, key=lambda value: slices[value]["metrics"][metric]["estimate"])
    rows = [
        _row(
            f"{value} ({slices[value]['items']:,})", slices[value]["metrics"][metric], gate, metric
        )
        for value in weakest[:MAX_ROWS]
    ]
    name = heading(metric)
    subtitle = t(msg("{metric} by {column} (items)", metric=name, column=column))
    if len(slices) > MAX_ROWS:
        subtitle += t(msg("; the lowest {shown} of {total}", shown=MAX_ROWS, total=len(slices)))
    return _against_gate(judge.name, subtitle, rows, gate, None)


def factor_chart(effects: Sequence[FactorEffect], language: str) -> Chart:
    """What changing one factor did, largest first. Of many values, only the best is compared."""
    t, metric = partial(localize, language), effects[0].metric
    gains = sorted(map(_as_gain, effects), key=lambda gain: -gain[2].estimate)
    best = Counter(ahead for ahead, _, _ in gains).most_common(1)[0][0]
    if len(gains) > 3:
        gains = [gain for gain in gains if best in gain[:2]]
    rows = [
        Row(
            t(msg("{ahead} instead of {behind}", ahead=ahead, behind=behind)),
            gap,
            f"{gap.estimate * 100:+.1f}",
            "plain" if gap.low > 0 else "reference",
        )
        for ahead, behind, gap in gains[:MAX_ROWS]
    ]
    subtitle = t(msg("Change in {metric}, in points", metric=title(metric)))
    if len(gains) > MAX_ROWS:
        subtitle += t(msg("; the largest {shown} of {total}", shown=MAX_ROWS, total=len(gains)))
    return interval_chart(
        effects[0].factor,
        subtitle,
        rows,
        span=(-0.02, 0.02),
        tick=lambda at: f"{round(at * 100, 6) + 0:g}",
        mark=0,
    )


def _as_gain(effect: FactorEffect) -> tuple[str, str, Interval]:
    """The value that is ahead, the one that is behind, and by how much."""
    gap, a, b = effect.difference, setting(effect.a), setting(effect.b)
    if gap.estimate < 0:
        return b, a, Interval(-gap.estimate, -gap.high, -gap.low, gap.n)
    return a, b, gap


def _row(name: str, stored: Entry | None, gate: Gate, metric: str) -> Row:
    figure = as_figure(stored)
    if figure is None:
        return Row(name, None, "–")
    status = "plain" if gate.limit is None else gate.status_of(figure)
    return Row(name, figure, written(metric, figure.estimate), status)


def _limit(gate: Gate, language: str) -> str:
    if gate.limit is None:
        return localize(language, msg("The policy sets no limit"))
    limit = written_limit(gate.name, gate.limit)
    if gate.floor:
        return localize(language, msg("Needs {limit} or more", limit=limit))
    return localize(language, msg("Must stay within {limit}", limit=limit))


def _against_gate(
    name: str, subtitle: str, rows: Sequence[Row], gate: Gate, mark: float | None
) -> Chart:
    limit = gate.limit
    if gate.floor:
        span = ((1 if limit is None else limit) - 0.1, 1.0)
        zone = None if limit is None else (limit, 2.0)
    else:
        ends = [max(-row.figure.low, row.figure.high) for row in rows if row.figure]
        reach = max([*ends, 2 * (limit or 0.05)])
        span, zone = (-reach, reach), None if limit is None else (-limit, limit)

    def tick(at: float) -> str:
        at = round(at, 6) + 0.0
        return written_limit(gate.name, at) if gate.floor else f"{at:+g}" if at else "0"

    return interval_chart(name, subtitle, rows, span=span, tick=tick, zone=zone, mark=mark)
