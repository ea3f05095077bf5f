"""An estimate with its confidence interval, or the reason why there is none."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, SupportsFloat


@dataclass(frozen=True)
class Interval:
    """An estimate and its bounds. `n` counts the items behind it."""

    estimate: float
    low: float
    high: float
    n: int
    parts: Mapping[str, "Interval | Undefined"] = field(default_factory=dict)
    """The estimates that this one is made from, such as a bias's `excess` and `controlled`."""

    def to_dict(self) -> dict[str, Any]:
        return {
            "estimate": self.estimate,
            "low": self.low,
            "high": self.high,
            "n": self.n,
            **{name: part.to_dict() for name, part in self.parts.items()},
        }


@dataclass(frozen=True)
class Undefined:
    """A metric that these data cannot give, and why."""

    reason: str
    n: int = 0

    def to_dict(self) -> dict[str, Any]:
        return {"estimate": None, "low": None, "high": None, "n": self.n, "reason": self.reason}


class NotApplicable(Undefined):
    """A bias that could not show in these samples, whatever the judge did."""


Measured = Interval | Undefined


def estimate_of(measured: Measured | None) -> float | None:
    """The point estimate, where there is one."""
    return measured.estimate if isinstance(measured, Interval) else None


def tidy(value: SupportsFloat) -> float:
    """A plain float without the last digits, which depend on the order of a sum."""
    return round(float(value), 12) + 0.0


def interval(estimate: float, low: float, high: float, n: int) -> Interval:
    """An interval that is widened, if need be, to hold its estimate."""
    return Interval(tidy(estimate), tidy(min(low, estimate)), tidy(max(high, estimate)), n)


def reversed_difference(change: Interval) -> Interval:
    """B minus A, from A minus B. Its parts are left out."""
    return interval(-change.estimate, -change.high, -change.low, change.n)


def side_of(change: Measured | None) -> int:
    """1 for an interval wholly above zero, -1 for one wholly below, and otherwise 0."""
    return int(change.low > 0) - int(change.high < 0) if isinstance(change, Interval) else 0


def advantage(change: Measured | None) -> int:
    """1 where the first side of a difference is clearly better, -1 where clearly worse, or 0."""
    if isinstance(change, Interval) and change.parts:
        return -side_of(change.parts["magnitude"]) if side_of(change) else 0
    return side_of(change)


def lacks_control(measured: Measured | None) -> bool:
    """Whether people's labels follow the suspected bias so fully that the two cannot be parted."""
    return isinstance(measured, Interval) and isinstance(
        measured.parts.get("controlled"), Undefined
    )
