"""A judge's metrics over a series of results."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from calibrate.core.intervals import Interval
from calibrate.metrics.registry import is_bias, metric_named
from calibrate.results.audit import TrendPoint
from calibrate.results.study import StudyResult


@dataclass(frozen=True)
class NamedResult:
    """A result, under the name of its round or its folder."""

    name: str
    result: StudyResult
    saved: bool


def trend(series: Sequence[NamedResult], name: str) -> list[TrendPoint]:
    """A point for each result that has the judge, oldest first."""
    return [
        TrendPoint(
            result=each.name,
            items=judge.items,
            decision=judge.decision,
            metrics={
                metric: replace(value, parts={})
                for metric, value in judge.metrics.items()
                if isinstance(value, Interval)
                and (metric_named(metric).in_trend or is_bias(metric))
            },
        )
        for each in series
        if not each.result.waiting and (judge := each.result.judges.get(name))
    ]
