"""A result's judges, best first, each with the gates that held it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from math import inf
from typing import Any

from calibrate.core.clock import today
from calibrate.core.intervals import Interval
from calibrate.core.policy import Policy
from calibrate.core.scales import BINARY, Scale
from calibrate.metrics.gates import Gate, gates_for
from calibrate.metrics.registry import is_bias

Entry = Mapping[str, Any]

BIASES = ("position_bias", "length_bias", "self_preference")
OPEN = ("failed", "unmeasured", "inconclusive")
_DECISIONS = ("certified", "inconclusive", "rejected")


@dataclass(frozen=True)
class GateLine:
    """One gate of one judge, with the figure that settled it."""

    gate: Gate
    status: str
    metric: str
    figure: Entry | None


@dataclass(frozen=True)
class Standing:
    """One judge: its entry in result.json, and what readers need drawn from it."""

    name: str
    entry: Entry
    policy: Policy
    scale: Scale
    """The scale that decisions are made on."""

    @property
    def certificate(self) -> Entry | None:
        held: Entry | None = self.entry["certificate"]
        return held

    @property
    def expired(self) -> bool:
        held = self.certificate
        return held is not None and date.fromisoformat(held["expires_on"]) <= today()

    @property
    def status(self) -> str:
        """The decision, or else `stopped` or `expired`."""
        if self.entry["stopped"]:
            return "stopped"
        decision: str = self.entry["decision"]
        return "expired" if decision == "certified" and self.expired else decision

    @property
    def sure_items(self) -> Entry | None:
        """The share on which it may run, for a judge that is not certified on all items."""
        share: Entry | None = self.entry["unattended"]
        return None if self.entry["decision"] == "certified" else share

    @property
    def cost(self) -> float | None:
        """For 1,000 verdicts."""
        cost: float | None = (self.entry["usage"] or {}).get("cost_per_1000")
        return cost

    @property
    def missed_slices(self) -> bool:
        """Whether a gate is open on a slice that the policy requires."""
        return any(
            name not in self.gates and status in OPEN
            for name, status in self.entry["gates"].items()
        )

    @cached_property
    def gates(self) -> dict[str, GateLine]:
        metrics = self.entry["metrics"]
        figures = {name: found for name in metrics if (found := as_figure(metrics[name]))}
        probes = [name.removesuffix("_bias") for name in metrics if is_bias(name)]
        lines = {}
        for gate in gates_for(self.policy, self.scale, probes):
            measured = {name: figures[name] for name in gate.needs if name in figures}
            # An undefined figure is stored without its kind, so it must not outrank a defined one.
            defined = tuple(name for name in gate.metrics if name in measured) or gate.metrics
            metric = Gate(defined, gate.limit).decide(measured).metric
            status = self.entry["gates"][gate.name]
            lines[gate.name] = GateLine(gate, status, metric, metrics.get(metric))
        return lines


def as_figure(stored: Any) -> Interval | None:
    """A figure of result.json, if it is defined."""
    if not isinstance(stored, Mapping) or stored["estimate"] is None:
        return None
    parts = {name: part for name in stored if (part := as_figure(stored[name]))}
    return Interval(stored["estimate"], stored["low"], stored["high"], stored["n"], parts)


def all_gates(judges: Sequence[Standing]) -> list[Gate]:
    """Every gate that held any of the judges."""
    return list({name: line.gate for one in judges for name, line in one.gates.items()}.values())


def main_metrics(summary: Entry) -> tuple[str, str]:
    """The forms of agreement and kappa that the policy holds."""
    graded = "within_one" in summary["baseline"]["metrics"]
    return ("within_one", "weighted_kappa") if graded else ("agreement", "kappa")


def standings(summary: Entry) -> list[Standing]:
    """Those that may run come first, and then those that are nearest to it."""
    policy = Policy.model_validate(summary["policy"])
    scale = Scale.parse(summary["scale"]) if summary["pass_at"] is None else BINARY
    agreement, kappa = main_metrics(summary)

    def rank(judge: Standing) -> tuple[Any, ...]:
        entry = judge.entry
        return (
            judge.status != "certified",
            judge.name != summary["recommended"] or judge.expired,
            -(entry["unattended"] or {}).get("share", 0) * (not judge.expired),
            _DECISIONS.index(entry["decision"]),
            entry["stopped"],
            entry["labels_needed"] or inf,
            # Kappa before agreement: a judge that passes everything agrees often and is no use.
            -(entry["metrics"][kappa]["estimate"] or 0),
            -entry["metrics"][agreement]["estimate"],
        )

    judges = [Standing(name, entry, policy, scale) for name, entry in summary["judges"].items()]
    return sorted(judges, key=rank)
