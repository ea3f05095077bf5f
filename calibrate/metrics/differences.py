"""The difference in a metric between two judges, or between two results of one judge."""

from dataclasses import dataclass, replace

from calibrate.core.intervals import Interval, Measured, Undefined, estimate_of, interval
from calibrate.core.messages import Message, msg
from calibrate.design.sampling import SamplingDesign
from calibrate.metrics.registry import is_bias, metric_named, written
from calibrate.stats.bounds import Evidence
from calibrate.stats.differences import difference
from calibrate.stats.measurement import Measurement

_ONE_SIDE = Undefined(msg("it was measured on one side only"))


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
        return MetricDifference(one, other, _ONE_SIDE)
    found = difference(first, second, design, alpha, signed=is_bias(metric))
    return MetricDifference(one, other, found)


def difference_apart(
    metric: str, first: Evidence | None, second: Evidence | None, alpha: float
) -> MetricDifference:
    """From each side's own bounds, for sides that cannot be resampled together.

    That holds however they depend on each other, and is wider than a paired interval.
    """
    one, other = (None if side is None else side.interval(alpha / 2) for side in (first, second))
    estimates = estimate_of(one), estimate_of(other)
    if not (isinstance(one, Interval) and isinstance(other, Interval)):
        return MetricDifference(*estimates, _ONE_SIDE)
    found = _minus(one, other)
    if is_bias(metric):
        found = replace(found, parts={"magnitude": _minus(_from_zero(one), _from_zero(other))})
    return MetricDifference(*estimates, found)


def _minus(one: Interval, other: Interval) -> Interval:
    low, high = one.low - other.high, one.high - other.low
    return interval(one.estimate - other.estimate, low, high, max(one.n, other.n))


def _from_zero(found: Interval) -> Interval:
    nearest, furthest = max(found.low, -found.high, 0), max(-found.low, found.high)
    return Interval(abs(found.estimate), nearest, furthest, found.n)


def written_change(metric: str, value: float) -> str:
    """With its sign and its unit. A change in a percentage is in points."""
    return _with_unit(metric, _signed(metric, value))


def written_bounds(metric: str, change: Interval) -> Message:
    """Without a unit, to stand after the estimate."""
    return msg(
        "{low} to {high}", low=_signed(metric, change.low), high=_signed(metric, change.high)
    )


def written_span(metric: str, change: Interval) -> str:
    """The bounds, to stand alone."""
    return _with_unit(metric, written_bounds(metric, change))


def _signed(metric: str, value: float) -> str:
    """With enough digits to tell it from zero."""
    text = written(metric, value, beside=0.0).removesuffix("%")
    return f"+{text}" if value > 0 and not text.startswith("+") else text


def _with_unit(metric: str, size: str) -> str:
    return msg("{size} points", size=size) if metric_named(metric).percent else size
