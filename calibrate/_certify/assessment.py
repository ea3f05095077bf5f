"""One judge held against the policy."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from calibrate._certify import reasons
from calibrate.core.policy import Policy
from calibrate.core.records import JudgeProfile
from calibrate.metrics.calls import Calls
from calibrate.metrics.gates import WORST_FIRST, Decision, Figures, Outcome, decision, gates_for
from calibrate.metrics.items import Items
from calibrate.metrics.labels_needed import labels_needed
from calibrate.metrics.measures import measure
from calibrate.stats.bounds import Evidence


@dataclass(frozen=True)
class Assessment:
    """A judge's figures on some items, and what each gate made of them."""

    items: int
    evidence: Mapping[str, Evidence]
    figures: Figures
    outcomes: tuple[Outcome, ...]

    @property
    def decision(self) -> Decision:
        return decision(outcome.status for outcome in self.outcomes)

    def to_dict(self) -> dict[str, Any]:
        return {
            "items": self.items,
            "gates": {outcome.gate.name: outcome.status for outcome in self.outcomes},
            "metrics": {name: figure.to_dict() for name, figure in self.figures.items()},
        }


def assess(
    items: Items, calls: Calls, judge: JudgeProfile, policy: Policy, tail: float
) -> Assessment:
    """Measure a judge on `items`, with each bound wrong at most `tail` of the time."""
    evidence = measure(items, calls, judge)
    figures = {name: each.interval(tail) for name, each in evidence.items()}
    outcomes = tuple(gate.decide(figures) for gate in gates_for(policy, items.scale, calls.probes))
    return Assessment(len(items), evidence, figures, outcomes)


@dataclass(frozen=True)
class _Finding:
    """A gate on all items, or on a slice that must pass too."""

    outcome: Outcome
    evidence: Mapping[str, Evidence]
    within: str | None

    @property
    def name(self) -> str:
        return self.outcome.gate.name + (f"[{self.within}]" if self.within else "")


def decide(
    overall: Assessment, required: Mapping[str, Assessment], next_tail: float, *, grouped: bool
) -> dict[str, Any]:
    """The decision over all items and the required slices, with its reasons and the next step.

    More labels mean another look, so `next_tail` is the error that each bound will have then.
    """
    findings = [
        _Finding(outcome, each.evidence, within)
        for within, each in [(None, overall), *required.items()]
        for outcome in each.outcomes
    ]
    decided = decision(finding.outcome.status for finding in findings)
    blocking = ("failed",) if decided == "rejected" else ("unmeasured", "inconclusive")
    open_ = [finding for finding in findings if finding.outcome.status in blocking]
    open_.sort(key=lambda finding: WORST_FIRST.index(finding.outcome.status))
    why: list[str] = [reasons.why_not_passed(each.outcome, each.within) for each in open_]
    more = binding = None
    unsure = [finding for finding in open_ if finding.outcome.status == "inconclusive"]
    if unsure:
        more, binding = _binding(unsure, overall.items, next_tail)
        if more is not None:
            why.append(
                reasons.about_more_labels(
                    more, binding.outcome.metric, binding.within, grouped=grouped
                )
            )
        elif binding.outcome.estimate_misses:
            why.append(reasons.MORE_LABELS_UNLIKELY)
    return {
        "decision": decided,
        "reasons": why or [reasons.why_certified(overall.outcomes)],
        "labels_needed": more,
        "binding_gate": binding and binding.name,
        "gates": {finding.name: finding.outcome.status for finding in findings},
        "outside_scope": [
            note for outcome in overall.outcomes if (note := reasons.outside_scope(outcome))
        ],
    }


def _binding(unsure: list[_Finding], items: int, tail: float) -> tuple[int | None, _Finding]:
    """The gate that needs the most labels, and how many more; None if no number would do."""
    hopeless = [finding for finding in unsure if finding.outcome.on_the_wrong_side]
    if hopeless:
        return None, max(hopeless, key=lambda finding: finding.outcome.estimate_misses)
    needs = [
        (labels_needed(finding.outcome.gate, finding.evidence, items, tail), finding)
        for finding in unsure
    ]
    return max(needs, key=lambda need: float("inf") if need[0] is None else need[0])
