"""What `estimate` and `estimate_metrics` return."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from calibrate.core.intervals import Interval
from calibrate.results.scorecard import Row, Status, gate_status

ESTIMATE_FORMAT = 1
BASELINE, CURRENT = "baseline", "current"
"""The names of the two versions."""

Method = Literal["ppi", "recall"]


@dataclass(frozen=True)
class Estimate:
    """The share of items that people would pass; of pairs, how often they would prefer `a`."""

    estimate: float
    low: float
    high: float
    confidence: float
    method: Method | Literal["queue"]
    judge: str
    metric: str
    """What was judged: the verdicts' rubric, or else the judge's name."""
    pairwise: bool
    judge_rate: float
    """The judge's own rate, uncorrected. A failure counts as no pass."""
    items: int
    labelled: int
    failures: int
    """The items with no verdict."""
    labels_only: Interval | None
    """What the labels say without the judge, where they are a random sample."""
    assumptions: tuple[str, ...]
    warnings: tuple[str, ...]
    baseline: "Estimate | None" = None
    difference: Interval | None = None
    """This version's rate minus the baseline's."""
    limits: Mapping[str, float] = field(default_factory=dict)
    """`min_rate` and `max_drop`, where they were given."""
    slices: tuple[Row, ...] = field(default=(), kw_only=True)
    """For each slice, its figures under `current`, and under `baseline` if there is one."""
    columns_read: str = field(default="", kw_only=True, compare=False, repr=False)
    """Which column was taken for what. It is not stored."""

    @property
    def gates(self) -> dict[str, Status]:
        """A gate passes only when the whole interval is on the good side of its limit."""
        gates = {}
        if "min_rate" in self.limits:
            gates["min_rate"] = gate_status(self.low, self.high, self.limits["min_rate"])
        if "max_drop" in self.limits and (change := self.difference):
            gates["max_drop"] = gate_status(change.low, change.high, -self.limits["max_drop"])
        return gates

    @property
    def passed(self) -> bool:
        """Whether every gate that was asked for passed."""
        return all(status == "passed" for status in self.gates.values())

    def to_dict(self) -> dict[str, Any]:
        return {
            "format": ESTIMATE_FORMAT,
            **{key: value for key, value in vars(self).items() if key != "columns_read"},
            "labels_only": self.labels_only and self.labels_only.to_dict(),
            "assumptions": list(self.assumptions),
            "warnings": list(self.warnings),
            "baseline": self.baseline and self.baseline.to_dict(),
            "difference": self.difference and self.difference.to_dict(),
            "limits": dict(self.limits),
            "slices": [row.model_dump(exclude={"criterion", "measure"}) for row in self.slices],
            "gates": self.gates,
            "passed": self.passed,
        }


@dataclass(frozen=True)
class Estimates:
    """The pass rates of several metrics of one system."""

    metrics: Mapping[str, Estimate]
    look_first: str | None
    """Which part of the system to look at first. None if there is only one metric."""

    @property
    def passed(self) -> bool:
        """Whether every gate of every metric passed."""
        return all(each.passed for each in self.metrics.values())

    def to_dict(self) -> dict[str, Any]:
        """What `calibrate estimate --json` prints for several metrics."""
        return {
            "format": ESTIMATE_FORMAT,
            "metrics": {name: each.to_dict() for name, each in self.metrics.items()},
            "look_first": self.look_first,
            "passed": self.passed,
        }
