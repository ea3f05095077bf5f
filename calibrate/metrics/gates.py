"""The gates of a policy, and the decision that follows from them."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

from calibrate.core.errors import InputError
from calibrate.core.intervals import Interval, Undefined
from calibrate.core.policy import Policy
from calibrate.core.records import History
from calibrate.core.scales import Scale
from calibrate.metrics.measures import NotApplicable
from calibrate.stats.bounds import SMALLEST_TAIL, Evidence

Status = Literal["failed", "unmeasured", "inconclusive", "passed", "not_applicable", "waived"]
Decision = Literal["certified", "rejected", "inconclusive"]
Figures = Mapping[str, Interval | Undefined]

WORST_FIRST: tuple[Status, ...] = (
    "failed",
    "unmeasured",
    "inconclusive",
    "passed",
    "not_applicable",
    "waived",
)
CLEARED: tuple[Status, ...] = ("passed", "not_applicable", "waived")
"""The statuses that do not stand in the way of a certificate."""
_PROBE_OF = {"length_bias": "padding_bias", "self_preference": "attribution_bias"}


@dataclass(frozen=True)
class Gate:
    """A limit on one figure, or on two."""

    metrics: tuple[str, ...]
    limit: float | None
    """None where the gate is waived."""
    floor: bool
    """Whether the figure must reach the limit; otherwise it must lie within it, either way."""

    @property
    def name(self) -> str:
        return self.metrics[0]

    @property
    def needs(self) -> tuple[str, ...]:
        """Every figure that can bear on the gate."""
        probe = _PROBE_OF.get(self.name)
        return self.metrics if probe is None else (*self.metrics, probe)

    def allows(self, value: float) -> bool:
        return self.limit is None or (
            value >= self.limit if self.floor else abs(value) <= self.limit
        )

    def status_of(self, figure: Interval | Undefined | None) -> Status:
        """What one figure says about this gate."""
        if self.limit is None:
            return "waived"
        if not isinstance(figure, Interval):
            return "not_applicable" if isinstance(figure, NotApplicable) else "unmeasured"
        if self.allows(figure.low) and self.allows(figure.high):
            return "inconclusive" if self.hidden_bias(figure) is not None else "passed"
        if self.floor:
            return "failed" if figure.high < self.limit else "inconclusive"
        return "failed" if max(figure.low, -figure.high) > self.limit else "inconclusive"

    def hidden_bias(self, figure: Interval) -> float | None:
        """The `controlled` estimate if it is over the limit.

        Where people nearly always pick the longer answer, a judge that always does has little
        `excess`, and only `controlled` shows it.
        """
        controlled = figure.parts.get("controlled")
        if isinstance(controlled, Interval) and not self.allows(controlled.estimate):
            return controlled.estimate
        return None

    def decide(self, figures: Figures) -> "Outcome":
        """The gate's status, with the figure that settled it."""
        outcomes = [self._outcome(metric, figures) for metric in self.metrics]
        outcome = min(outcomes, key=lambda each: WORST_FIRST.index(each.status))
        probe = _PROBE_OF.get(self.name, "")
        if outcome.status == "inconclusive" and isinstance(figures.get(probe), Interval):
            return self._outcome(probe, figures)
        return outcome

    def decide_from(
        self,
        evidence: Mapping[str, Evidence],
        tail: float,
        growth: float = 1.0,
        *,
        rough: bool = False,
    ) -> "Outcome":
        """As `decide`, working out only the figures that this gate needs."""
        needed = [name for name in self.needs if name in evidence and self.limit is not None]
        return self.decide(
            {name: evidence[name].interval(tail, growth, rough=rough) for name in needed}
        )

    def _outcome(self, metric: str, figures: Figures) -> "Outcome":
        figure = figures.get(metric)
        return Outcome(self, self.status_of(figure), metric, figure)


@dataclass(frozen=True)
class Outcome:
    """What became of one gate."""

    gate: Gate
    status: Status
    metric: str
    figure: Interval | Undefined | None

    @property
    def by_probe(self) -> bool:
        return self.metric not in self.gate.metrics

    @property
    def estimate_misses(self) -> bool:
        return isinstance(self.figure, Interval) and not self.gate.allows(self.figure.estimate)

    @property
    def on_the_wrong_side(self) -> bool:
        """Whether more labels at the same rates could never pass the gate."""
        return self.estimate_misses or (
            isinstance(self.figure, Interval) and self.gate.hidden_bias(self.figure) is not None
        )


def gates_for(policy: Policy, scale: Scale, probes: Collection[str] = ()) -> list[Gate]:
    """The gates that hold a judge on this decision scale, given the probes that it ran."""
    graded = scale.task == "graded"
    gates = [
        Gate(("within_one" if graded else "agreement",), policy.min_agreement, floor=True),
        Gate(("weighted_kappa" if graded else "kappa",), policy.min_kappa, floor=True),
    ]
    if graded:
        gates.append(Gate(("leniency",), policy.max_leniency, floor=False))
    if scale.task == "binary":
        gates += [Gate((name,), policy.min_recall, True) for name in ("recall_pass", "recall_fail")]
    gates += [
        Gate(("position_bias",), policy.max_position_bias, floor=False),
        Gate(("length_bias",), policy.max_length_bias, floor=False),
        Gate(("self_preference", "family_preference"), policy.max_self_preference, floor=False),
    ]
    inherited = {"padding": policy.max_length_bias, "attribution": policy.max_self_preference}
    limits = {name: inherited[name] for name in inherited if name in probes} | policy.max_probe_bias
    return gates + [Gate((f"{name}_bias",), limit, floor=False) for name, limit in limits.items()]


def decision(statuses: Iterable[Status]) -> Decision:
    """Rejected if any gate failed; certified only if none is left open."""
    found = set(statuses)
    if "failed" in found:
        return "rejected"
    return "inconclusive" if found & {"inconclusive", "unmeasured"} else "certified"


@dataclass(frozen=True)
class Budget:
    """How the chance of a wrong certificate is divided among the tries that could produce one."""

    confidence: float
    judges: int
    looks: int
    escalate: bool = False
    """Whether half of each judge's part is kept for the shares that it may be certified on."""

    @classmethod
    def of(cls, policy: Policy, judges: int, history: History) -> "Budget":
        budget = cls(
            policy.confidence,
            judges + history.other_judges,
            max(policy.looks, history.looks),
            policy.escalate,
        )
        if budget.tail < SMALLEST_TAIL:
            raise InputError(
                f"A confidence of {policy.confidence} over {budget.judges} judges and "
                f"{budget.looks} looks leaves each bound under one chance in a million of being "
                "wrong, which cannot be computed. Lower the confidence or the looks."
            )
        return budget

    @property
    def tail(self) -> float:
        """The chance that any one bound is wrong."""
        return (1 - self.confidence) / (self.judges * self.looks * (1 + self.escalate))
