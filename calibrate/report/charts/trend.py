"""One metric of one judge over a series of results."""

from collections.abc import Mapping, Sequence

import numpy as np
from markupsafe import Markup
from matplotlib.ticker import FuncFormatter, MaxNLocator

from calibrate.core.messages import localize, msg
from calibrate.metrics.registry import is_bias, written, written_limit
from calibrate.report.charts.colours import ACCENT, GOOD, SHADE
from calibrate.report.charts.svg import folded, inline_svg, titled_chart
from calibrate.report.wording import heading
from calibrate.results.audit import TrendPoint

_MAX_NAMED_POINTS = 5


def trend_charts(
    judge: str, series: Sequence[TrendPoint], limits: Mapping[str, float | None], language: str
) -> list[Markup]:
    """A chart for each metric that at least two results measured."""
    metrics = [name for point in series for name in point.metrics]
    return [
        _chart(judge, metric, series, limits.get(metric), language)
        for metric in dict.fromkeys(metrics)
        if metrics.count(metric) > 1
    ]


def _chart(
    judge: str,
    metric: str,
    series: Sequence[TrendPoint],
    limit: float | None,
    language: str,
) -> Markup:
    at = [place for place, point in enumerate(series) if metric in point.metrics]
    intervals = [series[place].metrics[metric] for place in at]
    low, estimate, high = np.array([(each.low, each.estimate, each.high) for each in intervals]).T
    subtitle = judge
    if limit is not None:
        bar = written_limit(metric, limit)
        subtitle += localize(language, msg("; the limit is {limit}", limit=bar))
    title = localize(language, heading(metric))
    with titled_chart(title, subtitle, 130, left=50, right=8, below=52) as (figure, axes):
        axes.vlines(at, low, high, ACCENT, linewidth=2, alpha=0.5)
        axes.plot(at, estimate, "o-", color=ACCENT, markersize=5)
        if limit is not None:
            for edge in (-limit, limit) if is_bias(metric) else (limit,):
                axes.axhline(edge, color=GOOD, linewidth=1)
            shown = axes.get_ylim()
            axes.axhspan(
                *((-limit, limit) if is_bias(metric) else (limit, 1)), color=SHADE, zorder=0
            )
            axes.set_ylim(shown)
        axes.set_xlim(-0.5, len(series) - 0.5)
        # Counted back from the newest result, which is always named.
        named = range(len(series) - 1, -1, -1)[:: -(-len(series) // _MAX_NAMED_POINTS)]
        room = 42 // len(named)
        axes.set_xticks(named, ["\n".join(folded(series[p].result, room)) for p in named])
        axes.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
        axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: written(metric, value)))
    return inline_svg(figure)
