"""The gates of a policy, and the decision that follows from them."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, get_args

from calibrate.core.intervals import Interval, Measured, NotApplicable, lacks_control
from calibrate.core.planted import caught_metric
from calibrate.core.policy import FLOORS, Policy
from calibrate.core.scales import Scale
from calibrate.metrics.registry import METRICS, Metric, metric_named, probe_metric

if TYPE_CHECKING:
    from calibrate.stats.bounds import Evidence

Status = Literal["failed", "unmeasured", "inconclusive", "passed", "not_applicable", "waived"]
Decision = Literal["certified", "rejected", "inconclusive"]

WORST_FIRST: tuple[Status, ...] = get_args(Status)
CLEARED: tuple[Status, ...] = ("passed", "not_applicable", "waived")
"""The statuses that do not stand in the way of a certificate."""


@dataclass(frozen=True)
class Gate:
    """A limit on one metric, or on two."""

    metrics: tuple[str, ...]
    limit: float | None
    """None where the gate is waived."""
    by_probe: bool = False
    """Whether its probe holds it in place of the labels. Never both: that would be two chances."""

    @property
    def name(self) -> str:
        return self.metrics[0]

    @property
    def floor(self) -> bool:
        """Whether the metric must reach the limit; otherwise it must lie within it, either way."""
        return metric_named(self.name).best == "high"

    @property
    def probe(self) -> str | None:
        """The probe that a policy may choose to hold the gate."""
        return metric_named(self.name).probe

    @property
    def needs(self) -> tuple[str, ...]:
        """The metrics that decide the gate."""
        return (probe_metric(self.probe),) if self.probe and self.by_probe else self.metrics

    def allows(self, value: float) -> bool:
        return self.limit is None or (
            value >= self.limit if self.floor else abs(value) <= self.limit
        )

    def status_of(self, measured: Measured | None) -> Status:
        """What one metric says about this gate."""
        if self.limit is None:
            return "waived"
        if not isinstance(measured, Interval):
            return "not_applicable" if isinstance(measured, NotApplicable) else "unmeasured"
        if self.allows(measured.low) and self.allows(measured.high):
            return "inconclusive" if self.may_hide_bias(measured) else "passed"
        if self.floor:
            return "failed" if measured.high < self.limit else "inconclusive"
        return "failed" if max(measured.low, -measured.high) > self.limit else "inconclusive"

    def hidden_bias(self, measured: Interval) -> float | None:
        """The `controlled` estimate if it is over the limit.

        Where people nearly always pick the longer answer, a judge that always does has little
        `excess`, and only `controlled` shows it.
        """
        controlled = measured.parts.get("controlled")
        if isinstance(controlled, Interval) and not self.allows(controlled.estimate):
            return controlled.estimate
        return None

    def may_hide_bias(self, measured: Interval) -> bool:
        """Whether `controlled` is over the limit, or these labels cannot give it."""
        return lacks_control(measured) or self.hidden_bias(measured) is not None

    def decide(self, metrics: Mapping[str, Measured]) -> "Outcome":
        """The gate's status, with the metric that settled it."""
        outcomes = [self._outcome(name, metrics) for name in self.needs]
        return min(outcomes, key=lambda each: WORST_FIRST.index(each.status))

    def decide_from(
        self,
        evidence: Mapping[str, "Evidence"],
        alpha: float,
        growth: float = 1.0,
        *,
        rough: bool = False,
    ) -> "Outcome":
        """As `decide`, working out only the intervals that this gate needs."""
        needed = [name for name in self.needs if name in evidence and self.limit is not None]
        return self.decide(
            {name: evidence[name].interval(alpha, growth, rough=rough) for name in needed}
        )

    def _outcome(self, name: str, metrics: Mapping[str, Measured]) -> "Outcome":
        return Outcome(self, self.status_of(metrics.get(name)), name, metrics.get(name))


@dataclass(frozen=True)
class Outcome:
    """What became of one gate."""

    gate: Gate
    status: Status
    metric: str
    measured: Measured | None

    @property
    def estimate_misses(self) -> bool:
        return isinstance(self.measured, Interval) and not self.gate.allows(self.measured.estimate)

    @property
    def on_the_wrong_side(self) -> bool:
        """Whether more labels at the same rates could never pass the gate."""
        return self.estimate_misses or (
            isinstance(self.measured, Interval) and self.gate.may_hide_bias(self.measured)
        )


def gates_for(policy: Policy, scale: Scale, probes: Collection[str] = ()) -> list[Gate]:
    """The gates that hold a judge on this decision scale, given the probes that it ran."""
    gates = [
        Gate(
            (metric.name, *(each.name for each in METRICS.values() if each.gate == metric.name)),
            limit := _limit(policy, metric),
            by_probe=limit is not None and metric.name in policy.decide_by_probe,
        )
        for metric in METRICS.values()
        if metric.limit and scale.task in metric.gated_on and _in_force(policy, metric)
    ]
    gates += [Gate((caught_metric(kind),), limit) for kind, limit in policy.min_caught.items()]
    inherited = {gate.probe: gate.limit for gate in gates if gate.probe and gate.probe in probes}
    limits = inherited | policy.max_probe_bias
    return gates + [Gate((probe_metric(probe),), limit) for probe, limit in limits.items()]


def _in_force(policy: Policy, metric: Metric) -> bool:
    """The gaps to raters replace the floors, so neither kind is waived by the other's presence."""
    if policy.max_gap_to_raters is None:
        return metric.gap_in is None
    return metric.limit not in FLOORS or _limit(policy, metric) is not None


def _limit(policy: Policy, metric: Metric) -> float | None:
    limit: float | None = getattr(policy, metric.limit or "")
    return 0.0 - metric.margins * limit if metric.gap_in and limit is not None else limit


def deciding_probes(gates: Iterable[Gate]) -> list[str]:
    """The probes that hold any of these gates in place of the labels."""
    return [gate.probe for gate in gates if gate.probe and gate.by_probe]


def decision(statuses: Iterable[Status]) -> Decision:
    """Rejected if any gate failed; certified only if none is left open."""
    found = set(statuses)
    if "failed" in found:
        return "rejected"
    return "inconclusive" if found & {"inconclusive", "unmeasured"} else "certified"
