"""What each gate made of a judge, as a result keeps it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Any

from pydantic import InstanceOf, PlainSerializer, ValidationInfo, model_validator

from calibrate.core.intervals import Interval, Measured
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
    """The metric to show for it: the worst of those, or the probe's that settled it."""
    estimate_misses: bool
    """Whether even the point estimate of that metric is outside the limit."""

    @classmethod
    def of(
        cls, gate: Gate, status: Status, metrics: Mapping[str, Measured], slice: str | None = None
    ) -> "GateResult":
        """`metrics` are those on all items, so a slice's gate is given its status alone."""
        known = {} if slice else {n: m for n, m in metrics.items() if isinstance(m, Interval)}
        # An undefined metric has nothing to show, so it must not outrank a defined one.
        defined = tuple(name for name in gate.metrics if name in known) or gate.metrics
        shown = replace(gate, metrics=defined).decide(known)
        by_metric = {
            name: gate.status_of(known[name]) if name in known else status for name in gate.metrics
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
        held = gates_for(info.context["policy"], info.context["scale"], probes)
        by_name, gates = {gate.name: gate for gate in held}, {}
        for key, status in stored["gates"].items():
            if status not in WORST_FIRST:
                raise ValueError(f"'{status}' is no status of a gate")
            # Not split at the first bracket: a probe's name may hold one.
            name = max((each for each in by_name if f"{key}[".startswith(f"{each}[")), key=len)
            within = key.removeprefix(name)[1:-1]
            gates[key] = GateResult.of(by_name[name], status, metrics, within or None)
        return {**stored, "gates": gates, "metrics": metrics}
