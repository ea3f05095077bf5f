"""Charts with two axes: verdicts against length, cost and share against agreement."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from calibrate.core.arrays import Floats
from calibrate.core.messages import localize, msg, msg_in
from calibrate.design.sampling import SamplingDesign
from calibrate.metrics.calls import calls_by_judge
from calibrate.metrics.items import Items
from calibrate.metrics.registry import whole_share, written_limit
from calibrate.metrics.sides import longer_side
from calibrate.report.charts.colours import ACCENT, BAD, GOOD, INK, MUTED, UNSURE
from calibrate.report.charts.svg import Chart, folded, titled_chart
from calibrate.report.standings import Standing
from calibrate.report.wording import heading, status_mark
from calibrate.results.findings import Findings
from calibrate.results.judge import Escalation
from calibrate.stats.shares import points, verdict_points, verdict_shares

_HEIGHT = 150
_MAX_BINS, _MIN_IN_A_BIN = 5, 10
_MAX_NAMED = 9
_MARKERS = {"certified": ("o", GOOD), "inconclusive": ("s", UNSURE)}


def length_charts(
    findings: Findings, names: Sequence[str], language: str
) -> Iterator[tuple[str, Chart]]:
    """For each named judge, its verdicts beside the labels, from short answers to long ones."""
    items = findings.labelled.test
    if items.lengths is None:
        return
    side = longer_side(items.lengths, items.design.weights)
    longest, shortest = items.lengths.max(axis=1), items.lengths.min(axis=1)
    length = longest / np.maximum(shortest, 1) if items.pairwise else longest
    profiles = {judge.name: judge for judge in findings.verdicts.judges}
    chosen = replace(findings.verdicts, judges=tuple(profiles[name] for name in names))
    labels = len(items.scale.labels)
    for judge, calls in calls_by_judge(findings.dataset, chosen):
        judged = verdict_points(verdict_shares(calls.codes[items.rows], labels))
        both = np.column_stack([items.human @ points(labels), judged])
        if items.pairwise:
            both = np.where(side[:, None] > 0, both, 1 - both)
        kept = (side != 0) & np.isfinite(judged)
        if items.skipped is not None:
            kept &= ~items.skipped
        bins = _binned(length[kept], both[kept], items.design.subset(kept))
        if len(bins) > 1:
            yield judge.name, _length_chart(judge.name, bins, items, language)


def _binned(length: Floats, values: Floats, design: SamplingDesign) -> Floats:
    """For bins of about as many items each: the median length, and the mean of each column."""
    count = min(_MAX_BINS, len(length) // _MIN_IN_A_BIN)
    if count < 2:
        return np.empty((0, 3))
    bin_of = (pd.Series(length).rank().to_numpy() - 1) * count // len(length)
    bins = [(design.subset(bin_of == each), bin_of == each) for each in np.unique(bin_of)]
    return np.array([[part.median(length[at]), *part.mean(values[at])] for part, at in bins])


def _length_chart(name: str, bins: Floats, items: Items, language: str) -> Chart:
    t = partial(localize, language)
    across = t(msg("Length of the answer, in characters"))
    ticks = [f"{length:,.0f}" for length in bins[:, 0]]
    shown = msg("Mean grade") if items.graded else msg("Share passed")
    if items.pairwise:
        shown = msg("How often the longer answer wins")
        across = t(msg("How many times as long it is"))
        ticks = [f"{ratio:,.1f}×" for ratio in bins[:, 0]]
    of_judge, of_labels = msg_in("a chart's legend", "judge"), msg_in("a chart's legend", "labels")
    with titled_chart(name, t(shown), _HEIGHT, left=40, right=8, below=62) as (figure, axes):
        at = np.arange(len(bins))
        axes.plot(at, bins[:, 2], "o-", color=ACCENT, linewidth=2, label=t(of_judge))
        axes.plot(at, bins[:, 1], "s--", color=MUTED, mfc="white", label=t(of_labels))
        axes.set(xlim=(-0.4, len(bins) - 0.6), ylim=(-0.04, 1.04))
        axes.set_xticks(at, ticks)
        ends = items.scale.labels[0], items.scale.labels[-1]
        heights = [f"{(int(ends[0]) + int(ends[1])) / 2:g}"] if items.graded else []
        axes.set_yticks(
            [0, 0.5, 1], [ends[0], *heights, ends[1]] if items.graded else ["0%", "50%", "100%"]
        )
        axes.grid(axis="y")
        _name_across(axes, across)
        axes.legend(loc=(0.2, -60 / _HEIGHT), ncols=2, borderpad=0, columnspacing=3)
    return figure


def cost_chart(judges: Sequence[Standing], metric: str, language: str) -> Chart | None:
    """Each priced judge as a point; the best few are numbered and named below."""
    priced = [(one, cost) for one in judges if (cost := one.result.cost_per_1000) is not None]
    costs = [cost for _, cost in priced]
    if not any(costs):
        return None
    t = partial(localize, language)
    key = [
        line
        for number, (judge, _) in enumerate(priced[:_MAX_NAMED], 1)
        for line in folded(f"{number}. {status_mark(judge.status)} {judge.name}", 54)
    ]
    title = t(msg("{metric} against cost", metric=heading(metric)))
    subtitle, below = t(msg("Up and to the left is better")), 48 + 15 * len(key)
    with titled_chart(title, subtitle, _HEIGHT, left=40, right=16, below=below) as (figure, axes):
        for number, (judge, cost) in enumerate(priced, 1):
            marker, colour = _MARKERS.get(judge.status, ("X", BAD))
            point = cost, judge.estimate(metric)
            axes.plot(*point, marker, color=colour, markersize=7, clip_on=False)
            if number <= _MAX_NAMED:
                axes.annotate(str(number), point, (5, 3), textcoords="offset points")
        if 0 < 30 * min(costs) < max(costs):
            axes.set_xscale("log")
            axes.xaxis.set(major_locator=LogLocator(numticks=6), minor_locator=NullLocator())
        else:
            axes.set_xlim(0, max(costs) * 1.08)
            axes.xaxis.set_major_locator(MaxNLocator(4))
        axes.xaxis.set_major_formatter(FuncFormatter(lambda at, _: f"{at:g}"))
        _agreement_up(axes, judges[0], metric, language)
        _name_across(axes, t(msg("Cost of 1,000 verdicts")))
        for down, line in enumerate(key):
            axes.text(-0.135, -(56 + 15 * down) / _HEIGHT, line, transform=axes.transAxes)
    return figure


def share_chart(judge: Standing, escalation: Escalation, language: str) -> Chart:
    """Agreement as the judge takes on more items, its surest first."""
    t, metric, curve = partial(localize, language), escalation.metric, escalation.curve
    share, estimate, low, high = np.array([(p.share, p.estimate, p.low, p.high) for p in curve]).T
    subtitle = t(msg("{metric}, surest items first", metric=heading(metric)))
    if unattended := judge.result.unattended:
        subtitle += t(msg("; ★ certified: {share}", share=whole_share(unattended.share)))
    with titled_chart(judge.name, subtitle, _HEIGHT, left=40, right=16, below=42) as (figure, axes):
        axes.fill_between(share, low, high, color=ACCENT, alpha=0.15, linewidth=0)
        axes.plot(share, estimate, "o-", color=ACCENT, markersize=4, clip_on=False)
        for point in curve:
            if point.passed:
                axes.plot(point.share, point.estimate, "*", c=GOOD, ms=15, clip_on=False)
        axes.set_xlim(0, 1)
        axes.set_xticks([0, 0.25, 0.5, 0.75, 1], ["0%", "25%", "50%", "75%", "100%"])
        _agreement_up(axes, judge, metric, language)
        _name_across(axes, t(msg("Share of items that it decides alone")))
    return figure


def _agreement_up(axes: Axes, judge: Standing, metric: str, language: str) -> None:
    limit = judge.limit_on(metric)
    if limit is not None:
        axes.axhline(limit, color=INK, linewidth=1, linestyle="--")
        words = localize(language, msg("policy {limit}", limit=written_limit(metric, limit)))
        place = axes.get_yaxis_transform()
        axes.annotate(words, (0, limit), (4, -12), xycoords=place, textcoords="offset points")
    low, high = axes.get_ylim()
    low, high = max(low - 0.12 * (high - low) - 0.01, -0.01), min(high + 0.02, 1.005)
    axes.set_ylim(low, high)
    axes.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter(FuncFormatter(lambda at, _: f"{round(at * 100, 4) + 0:g}%"))
    axes.grid(axis="y")


def _name_across(axes: Axes, name: str) -> None:
    axes.text(0.5, -35 / _HEIGHT, name, transform=axes.transAxes, ha="center", color=MUTED)
