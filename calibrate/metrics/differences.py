"""The difference in a metric between two judges, or between two results of one judge."""

from dataclasses import dataclass

from calibrate.core.intervals import Interval, Measured, Undefined
from calibrate.core.messages import Message, msg
from calibrate.design.sampling import SamplingDesign
from calibrate.metrics.registry import is_bias, written
from calibrate.stats.differences import difference
from calibrate.stats.measurement import Measurement


@dataclass(frozen=True)
class MetricDifference:
    """Two estimates of one metric, and an interval for the first minus the second."""

    first: float | None
    second: float | None
    difference: Measured


def difference_in(
    metric: str,
    first: Measurement | None,
    second: Measurement | None,
    design: SamplingDesign,
    alpha: float,
) -> MetricDifference:
    """Either side may lack the metric."""
    one, other = (None if side is None else side.estimate(design) for side in (first, second))
    if first is None or second is None:
        return MetricDifference(one, other, Undefined(msg("it was measured on one side only")))
    found = difference(first, second, design, alpha, signed=is_bias(metric))
    return MetricDifference(one, other, found)


def written_change(metric: str, value: float) -> str:
    """With its sign, and enough digits to tell it from zero."""
    text = written(metric, value, beside=0.0)
    return f"+{text}" if value > 0 and not text.startswith("+") else text


def written_bounds(metric: str, change: Interval) -> Message:
    low, high = written_change(metric, change.low), written_change(metric, change.high)
    return msg("{low} to {high}", low=low, high=high)
