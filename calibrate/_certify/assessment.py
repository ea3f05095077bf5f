"""One judge held against the policy."""

from collections.abc import Mapping
from dataclasses import dataclass

from calibrate._certify import reasons
from calibrate.core.intervals import Measured
from calibrate.core.policy import Policy
from calibrate.metrics.gates import WORST_FIRST, Decision, Outcome, decision, gates_for
from calibrate.metrics.judged import JudgedItems
from calibrate.metrics.labels_needed import labels_if_unlucky, labels_needed
from calibrate.metrics.measures import evidence_for
from calibrate.results.gates import GateResult, gate_key
from calibrate.stats.bounds import Evidence


@dataclass(frozen=True)
class Assessment:
    """A judge's metrics on some items, and what each gate made of them."""

    items: int
    evidence: Mapping[str, Evidence]
    metrics: dict[str, Measured]
    outcomes: tuple[Outcome, ...]

    @property
    def outside_scope(self) -> list[str]:
        return [note for outcome in self.outcomes if (note := reasons.outside_scope(outcome))]


BySlice = Mapping[str | None, Assessment]
"""All the items under None, and then each required slice under its name."""


def assess(judged: JudgedItems, policy: Policy, alpha: float) -> Assessment:
    """Measure a judge, with each bound wrong at most `alpha` of the time."""
    evidence = evidence_for(judged)
    metrics = {name: each.interval(alpha) for name, each in evidence.items()}
    gates = gates_for(policy, judged.items.scale, judged.calls.probes)
    return Assessment(len(judged.items), evidence, metrics, tuple(g.decide(metrics) for g in gates))


def gate_results(assessments: BySlice) -> dict[str, GateResult]:
    results = (
        GateResult.of(outcome.gate, outcome.status, each.metrics, within)
        for within, each in assessments.items()
        for outcome in each.outcomes
    )
    return {result.name: result for result in results}


@dataclass(frozen=True)
class Ruling:
    """The decision on a judge, why, and what more labels would do."""

    decision: Decision
    reasons: list[str]
    labels_needed: int | None
    binding_gate: str | None


@dataclass(frozen=True)
class _OpenGate:
    outcome: Outcome
    evidence: Mapping[str, Evidence]
    within: str | None


def rule_on(assessments: BySlice, next_alpha: float | None, *, grouped: bool) -> Ruling:
    """More labels mean another look, so `next_alpha` is what each bound will have then.

    Without it, the labels that are needed are not worked out.
    """
    overall = assessments[None]
    decided = decision(o.status for each in assessments.values() for o in each.outcomes)
    blocking = ("failed",) if decided == "rejected" else ("unmeasured", "inconclusive")
    open_gates = [
        _OpenGate(outcome, each.evidence, within)
        for within, each in assessments.items()
        for outcome in each.outcomes
        if outcome.status in blocking
    ]
    open_gates.sort(key=lambda each: WORST_FIRST.index(each.outcome.status))
    why: list[str] = [reasons.why_not_passed(each.outcome, each.within) for each in open_gates]
    unsure = [each for each in open_gates if each.outcome.status == "inconclusive"]
    if not unsure:
        return Ruling(decided, why or [reasons.why_certified(overall.outcomes)], None, None)
    if next_alpha is None:
        worst = max(unsure, key=lambda each: each.outcome.on_the_wrong_side)
        return Ruling(decided, why, None, gate_key(worst.outcome.gate.name, worst.within))
    more, binding = _binding(unsure, overall.items, next_alpha)
    outcome, within = binding.outcome, binding.within
    has_other_route = outcome.gate.probe and not outcome.gate.by_probe
    if more is not None:
        why.append(reasons.about_more_labels(more, outcome.metric, within, grouped=grouped))
        if has_other_route:
            unlucky = labels_if_unlucky(outcome.gate, binding.evidence, overall.items, next_alpha)
            why.append(reasons.about_a_moving_number(unlucky and max(unlucky, more)))
    elif outcome.estimate_misses:
        why.append(reasons.MORE_LABELS_UNLIKELY)
    if has_other_route:
        why.append(reasons.about_the_probe(outcome.gate))
    return Ruling(decided, why, more, gate_key(outcome.gate.name, within))


def _binding(unsure: list[_OpenGate], items: int, alpha: float) -> tuple[int | None, _OpenGate]:
    """The gate that needs the most labels, and how many more; None if no number would do."""
    hopeless = [each for each in unsure if each.outcome.on_the_wrong_side]
    if hopeless:
        return None, max(hopeless, key=lambda each: each.outcome.estimate_misses)
    needs = [(labels_needed(e.outcome.gate, e.evidence, items, alpha), e) for e in unsure]
    return max(needs, key=lambda need: float("inf") if need[0] is None else need[0])
