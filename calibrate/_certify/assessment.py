"""One judge held against the policy."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from calibrate._certify import reasons
from calibrate.core.intervals import Measured, estimate_of
from calibrate.core.policy import Policy
from calibrate.metrics.gates import WORST_FIRST, Decision, Outcome, decision, gates_for
from calibrate.metrics.judged import JudgedItems
from calibrate.metrics.labels_needed import labels_if_unlucky, labels_needed
from calibrate.metrics.measures import evidence_with_gaps
from calibrate.metrics.panel import FEW_PAIRED
from calibrate.metrics.registry import is_gap
from calibrate.results.gates import GateResult, gate_key
from calibrate.stats.bounds import Evidence


@dataclass(frozen=True)
class Assessment:
    """A judge's metrics on some items, and what each gate made of them."""

    items: int
    evidence: Mapping[str, Evidence]
    metrics: dict[str, Measured]
    outcomes: tuple[Outcome, ...]
    paired: int
    """The items that have two raters or more."""

    @property
    def outside_scope(self) -> list[str]:
        return [note for outcome in self.outcomes if (note := reasons.outside_scope(outcome))]


BySlice = Mapping[str | None, Assessment]
"""All the items under None, and then each required slice under its name."""


def assess(judged: JudgedItems, policy: Policy, alpha: float) -> Assessment:
    """Measure a judge, with each bound wrong at most `alpha` of the time."""
    gates = gates_for(policy, judged.items.scale, judged.calls.probes)
    evidence = evidence_with_gaps(judged, gates)
    metrics = {name: each.interval(alpha) for name, each in evidence.items()}
    outcomes = tuple(gate.decide(metrics) for gate in gates)
    return Assessment(len(judged.items), evidence, metrics, outcomes, judged.items.paired)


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
    # The gaps to raters share their reason for being unmeasured.
    why: list[str] = list(
        dict.fromkeys(reasons.why_not_passed(each.outcome, each.within) for each in open_gates)
    )
    unsure = [each for each in open_gates if each.outcome.status == "inconclusive"]
    if not unsure:
        return Ruling(decided, why or [reasons.why_certified(overall.outcomes)], None, None)
    if next_alpha is None:
        worst = max(unsure, key=lambda each: each.outcome.on_the_wrong_side)
        return Ruling(decided, why, None, gate_key(worst.outcome.gate.name, worst.within))
    if overall.paired < FEW_PAIRED:
        unsure = [_as_if_level(each) for each in unsure]
    more, binding = _binding(unsure, overall, next_alpha)
    outcome, within = binding.outcome, binding.within
    has_other_route = outcome.gate.probe and not outcome.gate.by_probe
    gaps = [each for each in unsure if is_gap(each.outcome.metric)]
    if more is not None and gaps:
        pairs = more if is_gap(outcome.metric) else _binding(gaps, overall, next_alpha)[0] or more
        why.append(reasons.about_second_raters(pairs, overall.paired, overall.items))
    if more is not None and not is_gap(outcome.metric):
        why.append(reasons.about_more_labels(more, outcome.metric, within, grouped=grouped))
        if has_other_route:
            unlucky = labels_if_unlucky(outcome.gate, binding.evidence, overall.items, next_alpha)
            why.append(reasons.about_a_moving_number(unlucky and max(unlucky, more)))
    elif more is None and outcome.estimate_misses:
        why.append(reasons.MORE_LABELS_UNLIKELY)
    if has_other_route:
        why.append(reasons.about_the_probe(outcome.gate))
    return Ruling(decided, why, more, gate_key(outcome.gate.name, within))


def _as_if_level(open_gate: _OpenGate) -> _OpenGate:
    """A gap's limit, moved to ask of these labels what it would of a judge level with a rater."""
    outcome, gate = open_gate.outcome, open_gate.outcome.gate
    if not is_gap(gate.name):
        return open_gate
    moved = replace(gate, limit=(gate.limit or 0) + (estimate_of(outcome.measured) or 0))
    return replace(open_gate, outcome=replace(outcome, gate=moved))


def _binding(
    unsure: list[_OpenGate], overall: Assessment, alpha: float
) -> tuple[int | None, _OpenGate]:
    """The gate that needs the most labels, and how many more; None if no number would do."""

    def needed(each: _OpenGate) -> int | None:
        items = overall.paired if is_gap(each.outcome.metric) else overall.items
        return labels_needed(each.outcome.gate, each.evidence, items, alpha)

    hopeless = [each for each in unsure if each.outcome.on_the_wrong_side]
    if hopeless:
        return None, max(hopeless, key=lambda each: each.outcome.estimate_misses)
    needs = [(needed(each), each) for each in unsure]
    return max(needs, key=lambda need: float("inf") if need[0] is None else need[0])
