"""The effect of one factor of a grid on agreement."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from calibrate.core.intervals import Interval, side_of


@dataclass(frozen=True)
class MatchedPair:
    """Two judges that differ in one factor."""

    a: str
    b: str
    held: Mapping[str, Any]
    """The values that they share, of the other factors that vary in the study."""
    difference: Interval

    @property
    def winner(self) -> str | None:
        return (None, self.a, self.b)[side_of(self.difference)]

    def to_dict(self) -> dict[str, Any]:
        return {
            "a": self.a,
            "b": self.b,
            "held": dict(self.held),
            "difference": self.difference.to_dict(),
            "winner": self.winner,
        }


@dataclass(frozen=True)
class FactorEffect:
    """One value of a factor against another: `a` minus `b`, averaged over the matched pairs."""

    factor: str
    a: Any
    b: Any
    difference: Interval
    pairs: tuple[MatchedPair, ...]
    comparisons: int
    """How many comparisons in the whole study every interval is corrected for."""
    metric: str = "agreement"

    @property
    def better(self) -> Any:
        """The value that is clearly better on average, or None."""
        return (None, self.a, self.b)[side_of(self.difference)]

    def to_dict(self) -> dict[str, Any]:
        return {
            "a": self.a,
            "b": self.b,
            "better": self.better,
            "difference": self.difference.to_dict(),
            "pairs": [pair.to_dict() for pair in self.pairs],
        }
