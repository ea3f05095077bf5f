"""An estimate with its interval."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class Figure:
    """A measured figure. `n` counts the items behind it."""

    estimate: float
    low: float
    high: float
    n: int
    parts: Mapping[str, "Figure | Undefined"] = field(default_factory=dict)
    """The figures that this one is made from, such as a bias's `excess` and `controlled`."""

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
    """A figure that these data cannot give, and why."""

    reason: str
    n: int = 0

    def to_dict(self) -> dict[str, Any]:
        return {"estimate": None, "low": None, "high": None, "n": self.n, "reason": self.reason}


def tidy(value: float | np.floating[Any]) -> float:
    """A plain float without the last digits, which depend on the order of a sum."""
    return round(float(value), 12) + 0.0


def figure(estimate: float, low: float, high: float, n: int) -> Figure:
    """A figure whose interval holds its estimate."""
    return Figure(tidy(estimate), tidy(min(low, estimate)), tidy(max(high, estimate)), n)
