"""Intervals against the policy's limits: for each judge, for each slice and for each factor."""

from collections import Counter
from collections.abc import Iterator, Sequence

from calibrate.core.intervals import Interval
from calibrate.core.messages import joined, msg
from calibrate.metrics.registry import (
    is_bias,
    is_gap,
    metric_named,
    title,
    written,
    written_limit,
    written_points,
)
from calibrate.report.charts.intervals import IntervalChart, Row
from calibrate.report.standings import Standing, all_gates, defined
from calibrate.report.wording import heading, label_word, setting
from calibrate.results.factors import FactorEffect
from calibrate.results.judge import JudgeResult, SliceResult
from calibrate.results.study import StudyResult

MAX_ROWS = 15


def gate_charts(
    study: StudyResult, judges: Sequence[Standing]
) -> Iterator[tuple[str, IntervalChart]]:
    """A chart for each metric that was measured and is gated, and for each probe."""
    limits = {metric: gate.limit for gate in all_gates(judges) for metric in gate.by_metric}
    measured = [judge.result.metrics for judge in judges]
    biases = [metric for each in measured for metric in each if is_bias(metric)]
    # Agreement and kappa are drawn even with no gate, unless their gaps to the raters are.
    plain = (
        () if any(defined(each.get("agreement_gap")) for each in measured) else study.main_metrics
    )
    for metric in dict.fromkeys([*plain, *limits, *biases]):
        twin = metric_named(metric).gate
        repeats_twin = twin and all(each.get(metric) == each[twin] for each in measured)
        if any(defined(each.get(metric)) for each in measured) and not repeats_twin:
            yield metric, _judges_chart(study, judges, metric, limits.get(metric))


def _judges_chart(
    study: StudyResult, judges: Sequence[Standing], metric: str, limit: float | None
) -> IntervalChart:
    rows = [_row(judge.name, judge.result, metric) for judge in judges]
    if is_bias(metric):
        rows = [row for row in rows if row.interval]
    subtitle, mark = _requirement(metric, limit), None
    if ceiling := defined((study.humans.against_the_rest or {}).get(metric)):
        name, mark = msg("One rater against the other raters"), ceiling.estimate
        rows.append(Row(name, ceiling, written(metric, mark)))
        subtitle = joined(subtitle, msg("; dotted: the raters"))
    if baseline := defined(study.baseline.metrics.get(metric)):
        name = msg("Always saying “{label}”", label=label_word(study.baseline.label))
        rows.append(Row(name, baseline, written(metric, baseline.estimate)))
    return _against_limit(heading(metric), subtitle, rows, metric, limit, mark)


def slice_chart(judge: Standing, column: str, metric: str) -> IntervalChart:
    """A judge's agreement on each value of a column, the weakest first."""
    slices = judge.result.slices[column]
    rows = [_row(f"{value} ({part.items:,})", part, metric) for value, part in slices.items()]
    rows.sort(key=lambda row: row.interval.estimate if row.interval else 0)
    subtitle = msg("{metric} by {column} (items)", metric=heading(metric), column=column)
    if len(rows) > MAX_ROWS:
        cut = msg("; the lowest {shown} of {total}", shown=MAX_ROWS, total=len(rows))
        subtitle = joined(subtitle, cut)
    return _against_limit(judge.name, subtitle, rows[:MAX_ROWS], metric, judge.limit_on(metric))


def factor_chart(effects: Sequence[FactorEffect]) -> IntervalChart:
    """What changing one factor did, largest first. Of many values, only the best is compared."""
    gains = sorted(map(_as_gain, effects), key=lambda gain: -gain[2].estimate)
    best = Counter(ahead for ahead, _, _ in gains).most_common(1)[0][0]
    if len(gains) > 3:
        gains = [gain for gain in gains if best in gain[:2]]
    rows = [
        Row(
            msg("{ahead} instead of {behind}", ahead=ahead, behind=behind),
            gap,
            f"{gap.estimate * 100:+.1f}",
            "plain" if gap.low > 0 else "reference",
        )
        for ahead, behind, gap in gains[:MAX_ROWS]
    ]
    subtitle = msg("Change in {metric}, in points", metric=title(effects[0].metric))
    if len(gains) > MAX_ROWS:
        cut = msg("; the largest {shown} of {total}", shown=MAX_ROWS, total=len(gains))
        subtitle = joined(subtitle, cut)
    return IntervalChart(effects[0].factor, subtitle, rows, (-0.02, 0.02), _in_points, mark=0)


def _in_points(share: float) -> str:
    return f"{round(share * 100, 6) + 0:g}"


def _as_gain(effect: FactorEffect) -> tuple[str, str, Interval]:
    """The value that is ahead, the one that is behind, and by how much."""
    gap, a, b = effect.difference, setting(effect.a), setting(effect.b)
    if gap.estimate < 0:
        return b, a, Interval(-gap.estimate, -gap.high, -gap.low, gap.n)
    return a, b, gap


def _row(name: str, result: JudgeResult | SliceResult, metric: str) -> Row:
    if (interval := defined(result.metrics.get(metric))) is None:
        return Row(name, None, "–")
    gate = result.gates.get(metric_named(metric).gate or metric)
    held = gate is not None and gate.limit is not None and metric in gate.by_metric
    status = gate.by_metric[metric] if gate and held else "plain"
    return Row(name, interval, written(metric, interval.estimate), status)


def _requirement(metric: str, limit: float | None) -> str:
    if limit is None:
        return msg("The policy sets no limit")
    if is_gap(metric):
        behind = written_points(metric, limit)
        return msg("At most {limit} behind; dotted: one rater", limit=behind)
    if is_bias(metric):
        return msg("Must stay within {limit}", limit=written_limit(metric, limit))
    return msg("Needs {limit} or more", limit=written_limit(metric, limit))


def _against_limit(
    name: str,
    subtitle: str,
    rows: Sequence[Row],
    metric: str,
    limit: float | None,
    mark: float | None = None,
) -> IntervalChart:
    if is_bias(metric):
        ends = [max(-row.interval.low, row.interval.high) for row in rows if row.interval]
        reach = max([*ends, 2 * (limit or 0.05)])
        span, zone = (-reach, reach), None if limit is None else (-limit, limit)
    elif is_gap(metric):
        span, zone, mark = (2 * (limit or -0.05), 0.05), (limit or 0.0, 2.0), 0.0
    else:
        span = ((1 if limit is None else limit) - 0.1, 1.0)
        zone = None if limit is None else (limit, 2.0)

    def tick(at: float) -> str:
        at = round(at, 6) + 0.0
        return (f"{at:+g}" if at else "0") if is_bias(metric) else written_limit(metric, at)

    return IntervalChart(name, subtitle, rows, span, tick, zone, mark)
