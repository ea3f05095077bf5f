"""Metrics on two sides, with their differences."""

from calibrate.core.intervals import Interval, Measured
from calibrate.core.messages import joined, msg
from calibrate.metrics.differences import written_bounds, written_change
from calibrate.metrics.registry import written
from calibrate.report.wording import heading

NOTHING = "–"


def with_interval(metric: str, change: Measured) -> str:
    if not isinstance(change, Interval):
        return NOTHING
    value, span = written_change(metric, change.estimate), written_bounds(metric, change)
    return joined(value, msg(" ("), span, msg(")"))


def change_row(metric: str, left: float | None, right: float | None, change: Measured) -> list[str]:
    estimates = (NOTHING if value is None else written(metric, value) for value in (left, right))
    return [heading(metric), *estimates, with_interval(metric, change)]
