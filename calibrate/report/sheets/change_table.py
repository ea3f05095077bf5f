"""Metrics on two sides, with their differences."""

from calibrate.core.intervals import Interval, Measured, reversed_difference, side_of
from calibrate.core.messages import joined, msg
from calibrate.metrics.differences import written_bounds, written_change
from calibrate.metrics.registry import written, written_points
from calibrate.report.wording import heading

NOTHING = "–"


def with_interval(metric: str, change: Measured) -> str:
    if not isinstance(change, Interval):
        return NOTHING
    value, span = written_change(metric, change.estimate), written_bounds(metric, change)
    return joined(value, msg(" ("), span, msg(")"))


def in_words(metric: str, change: Interval) -> dict[str, str]:
    """The `size` and `span` of a change in agreement. If it is clear, a verb gives its sign."""
    change = reversed_difference(change) if side_of(change) < 0 else change
    sign = "" if side_of(change) else "+"
    low, high = (f"{end * 100:{sign}.1f}" for end in (change.low, change.high))
    span = msg("{low} to {high}", low=low, high=high)
    return {"size": written_points(metric, change.estimate), "span": span}


def change_row(metric: str, left: float | None, right: float | None, change: Measured) -> list[str]:
    estimates = (NOTHING if value is None else written(metric, value) for value in (left, right))
    return [heading(metric), *estimates, with_interval(metric, change)]
