"""What each gate made of a judge, as a result keeps it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Any

from pydantic import InstanceOf, PlainSerializer, ValidationInfo, model_validator

from calibrate.core.intervals import Interval, Measured, lacks_control
from calibrate.metrics.gates import CLEARED, WORST_FIRST, Gate, Status, gates_for
from calibrate.results.fields import Record, read_measured


@dataclass(frozen=True)
class GateResult:
    """One gate on all the items, or on a slice that must pass too."""

    metric: str
    """The metric that the gate is named after."""
    slice: str | None
    """Such as `lang=zh`."""
    limit: float | None
    """None where the gate is waived."""
    floor: bool
    """Whether the metric must reach the limit; otherwise it must lie within it, either way."""
    status: Status
    by_metric: Mapping[str, Status]
    """What each metric that the gate holds says alone."""
    decided_by: str
    """The metric to show for it: the worst of those, or that of the probe which holds the gate."""
    estimate_misses: bool
    """Whether even the point estimate of that metric is outside the limit."""
    by_earlier_rule: bool = False
    """Whether a stored result passed it by a rule that is no longer in force."""

    @classmethod
    def of(
        cls, gate: Gate, status: Status, metrics: Mapping[str, Measured], slice: str | None = None
    ) -> "GateResult":
        """`metrics` are those on all items, so a slice's gate is given its status alone."""
        known = {} if slice else {n: m for n, m in metrics.items() if isinstance(m, Interval)}
        # An undefined metric has nothing to show, so it must not outrank a defined one.
        defined = tuple(name for name in gate.metrics if name in known) or gate.metrics
        shown = (gate if gate.by_probe else replace(gate, metrics=defined)).decide(known)
        by_metric = {
            name: gate.status_of(known[name]) if name in known else status for name in gate.needs
        }
        return cls(
            gate.name,
            slice,
            gate.limit,
            gate.floor,
            status,
            by_metric,
            shown.metric,
            shown.estimate_misses,
        )

    @property
    def name(self) -> str:
        """Its key in result.json."""
        return gate_key(self.metric, self.slice)

    @property
    def cleared(self) -> bool:
        return self.status in CLEARED


def gate_key(metric: str, slice: str | None) -> str:
    """Such as `agreement`, or `agreement[lang=zh]` on a slice."""
    return f"{metric}[{slice}]" if slice else metric


def _by_earlier_rules(gate: Gate, status: Status, metrics: Mapping[str, Measured]) -> GateResult:
    """A gate of a result from before `decide_by_probe`, shown as it was decided then.

    A probe settled what the labels left open, `excess` could pass with no `controlled`, and a
    probe named `length` took the place of length bias.
    """
    alone = {
        name: replace(each, parts={})
        for name, each in metrics.items()
        if isinstance(each, Interval) and lacks_control(each)
    }
    found = GateResult.of(gate, status, {**metrics, **alone})
    by_probe = GateResult.of(replace(gate, by_probe=True), status, metrics)
    observed = [each for name in gate.metrics if isinstance(each := metrics.get(name), Interval)]
    left_open = gate.status_of(alone.get(found.decided_by) or metrics.get(found.decided_by))
    if left_open == "inconclusive" and isinstance(metrics.get(by_probe.decided_by), Interval):
        found = replace(by_probe, by_metric=found.by_metric)
    passes_today = all(each.parts and gate.status_of(each) == "passed" for each in observed)
    return replace(found, by_earlier_rule=status == "passed" and not passes_today)


Gates = dict[str, Annotated[InstanceOf[GateResult], PlainSerializer(lambda gate: gate.status)]]


class Gated(Record):
    """A record with `gates` and `metrics`. The file holds only each gate's status."""

    @model_validator(mode="before")
    @classmethod
    def _restore_gates(cls, stored: Any, info: ValidationInfo) -> Any:
        if not info.context:
            return stored
        metrics = {name: read_measured(each, info) for name, each in stored["metrics"].items()}
        probes = [key.removesuffix("_bias") for key in stored["gates"]]
        policy = info.context["policy"]
        held = gates_for(policy, info.context["scale"], probes)
        if is_earlier := "decide_by_probe" not in policy.model_fields_set:
            # A limit on a probe named `length` then replaced the limit on length bias.
            held += [Gate((f"{name}_bias",), each) for name, each in policy.max_probe_bias.items()]
        by_name, gates = {gate.name: gate for gate in held}, {}
        for key, status in stored["gates"].items():
            if status not in WORST_FIRST:
                raise ValueError(f"'{status}' is no status of a gate")
            # Not split at the first bracket: a probe's name may hold one.
            name = max((each for each in by_name if f"{key}[".startswith(f"{each}[")), key=len)
            within = key.removeprefix(name)[1:-1]
            gate = by_name[name]
            if is_earlier and gate.probe and not within:
                gates[key] = _by_earlier_rules(gate, status, metrics)
            else:
                gates[key] = GateResult.of(gate, status, metrics, within or None)
        return {**stored, "gates": gates, "metrics": metrics}
