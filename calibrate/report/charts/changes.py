"""Changes in agreement, in points, around a line at no change."""

from collections.abc import Sequence

from markupsafe import Markup

from calibrate.core.intervals import Interval, side_of
from calibrate.core.messages import joined, msg
from calibrate.metrics.registry import title
from calibrate.report.charts.intervals import IntervalChart, Row, draw_intervals
from calibrate.report.charts.svg import inline_svg


def change_charts(
    charts: Sequence[tuple[str, Sequence[tuple[str, Interval]]]],
    metric: str,
    max_rows: int,
    language: str,
) -> list[Markup]:
    """Each chart is a title and its named changes. All share one axis, so that sizes compare."""
    ends = [end for _, rows in charts for _, change in rows for end in (change.low, change.high)]
    span = min(-0.02, *ends), max(0.02, *ends)
    drawn = []
    for name, changes in charts:
        subtitle = msg("Change in {metric}, in points; blue where clear", metric=title(metric))
        if len(changes) > max_rows:
            cut = msg("; the first {shown} of {total}", shown=max_rows, total=len(changes))
            subtitle = joined(subtitle, cut)
        rows = [
            Row(row, gap, f"{gap.estimate * 100:+.1f}", "plain" if side_of(gap) else "reference")
            for row, gap in changes[:max_rows]
        ]
        chart = IntervalChart(name, subtitle, rows, span, _signed_points, mark=0)
        drawn.append(inline_svg(draw_intervals(chart, language)))
    return drawn


def _signed_points(share: float) -> str:
    return f"{points:+g}" if (points := round(share * 100, 6)) else "0"
