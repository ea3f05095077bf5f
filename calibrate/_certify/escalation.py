"""The largest share of items on which a judge meets the policy, when it hands on the rest.

A judge's error budget is halved. One half holds the decision on all items. The other is divided
equally among at most ten thresholds that are found without reading a label. Each claim needs
every gate to pass, so it is wrong at most as often as one bound, and the parts add up.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from calibrate._certify import escalation_summary as words
from calibrate._certify import reasons
from calibrate._certify.assessment import Assessment, assess
from calibrate.core.errors import InputError
from calibrate.core.intervals import tidy
from calibrate.core.policy import Policy
from calibrate.core.records import JudgeProfile
from calibrate.ensembles.verdicts import calls_per_item
from calibrate.metrics.calls import Calls
from calibrate.metrics.confidence import confidence_source, item_votes
from calibrate.metrics.gates import CLEARED, gates_for
from calibrate.metrics.items import Items
from calibrate.metrics.measures import measure
from calibrate.metrics.slices import Slice
from calibrate.stats.agreement import agreement
from calibrate.stats.arrays import Flags
from calibrate.stats.bounds import SMALLEST_TAIL
from calibrate.stats.shares import verdict_shares
from calibrate.stats.votes import Votes, tenth_thresholds

NO_ESCALATION = {"unattended": None, "escalation": None}


@dataclass(frozen=True)
class Candidate:
    """A judge on all the test items, and what it must meet on a share of them."""

    judge: JudgeProfile
    items: Items
    calls: Calls
    policy: Policy
    required: Sequence[Slice]
    tail: float
    """The error that the bounds on all items had. The shares have as much again among them."""


@dataclass(frozen=True)
class _Share:
    min_confidence: float
    kept: Flags
    calls: Calls
    tail: float


def escalation_entries(
    candidate: Candidate, overall: Assessment, entry: Mapping[str, Any]
) -> dict[str, Any]:
    """A judge's `unattended` and `escalation`, given its assessment and decision on all items."""
    items, calls = candidate.items, candidate.calls
    source = confidence_source(calls)
    votes = item_votes(calls, candidate.judge, source, pairwise=items.pairwise)
    shares = _shares(candidate, votes)
    whole = _Share(0.0, np.ones(len(items), dtype=bool), calls, candidate.tail)
    curve = [_point(items, share) for share in (*shares, whole)]
    open_gates = [name for name, status in entry["gates"].items() if status not in CLEARED]
    curve[-1].update(passed=not open_gates, held_back_by=next(iter(open_gates), None))
    chosen = _largest_that_passes(candidate, shares, curve) if open_gates else whole
    unattended = None
    if chosen is not None:
        found: dict[str | None, Assessment] = (
            {None: overall} if chosen is whole else _assessments(candidate, chosen)
        )
        times = 1 if chosen is whole else calls_per_item(candidate.judge, calls)
        cost = candidate.judge.usage.get("cost_per_1000")
        unattended = {
            "share": tidy(chosen.kept.mean()),
            "min_confidence": chosen.min_confidence,
            "confidence_from": source,
            "calls_per_item": times,
            "cost_per_1000": None if cost is None else tidy(cost * times),
            **found[None].to_dict(),
            "gates": entry["gates"] if chosen is whole else _statuses(found),
            "outside_scope": list(filter(None, map(reasons.outside_scope, found[None].outcomes))),
        }
    metric = "within_one" if items.graded else "agreement"
    return {
        "unattended": unattended,
        "escalation": {
            "summary": words.summary(unattended, curve, metric),
            "confidence_from": source,
            "metric": metric,
            "per_bound": shares[0].tail if shares else None,
            "curve": curve,
        },
    }


def _shares(candidate: Candidate, votes: Votes) -> list[_Share]:
    """The shares to try, smallest first, each with the calls of the judge that would run on it."""
    calls = candidate.calls
    thresholds = tenth_thresholds(votes.confidence)
    if thresholds and votes.confidence.min() > 0 and (calls.codes == votes.codes[:, None]).all():
        thresholds.pop()  # Every item, with the same verdicts: that is decided already.
    if not thresholds:
        return []
    tail = candidate.tail / len(thresholds)
    if tail < SMALLEST_TAIL:
        raise InputError(
            "With escalate, each bound on a share would have under one chance in a million of "
            "being wrong, which cannot be computed. Lower the confidence, or try fewer judges."
        )
    # A judge that is asked in both orders gives one verdict whichever order is stored. One that
    # was asked in one order stays unmeasured for position bias.
    orders = np.unique(calls.swapped)
    joint = Calls(np.tile(votes.codes[:, None], len(orders)), orders, probes=calls.probes)
    return [_Share(threshold, votes.sure(threshold), joint, tail) for threshold in thresholds]


def _point(items: Items, share: _Share) -> dict[str, Any]:
    covered = items.subset(share.kept)
    verdicts = verdict_shares(share.calls.codes[share.kept], len(items.scale.labels))
    evidence = agreement(covered.human, verdicts, covered.groups, within=int(items.graded))
    figure = evidence.interval(share.tail).to_dict()
    return {
        "share": tidy(share.kept.mean()),
        "min_confidence": share.min_confidence,
        "items": len(covered),
        **{key: figure[key] for key in ("estimate", "low", "high")},
        "passed": None,
        "held_back_by": None,
    }


def _largest_that_passes(
    candidate: Candidate, shares: Sequence[_Share], curve: Sequence[dict[str, Any]]
) -> _Share | None:
    """Marks each share that it tries on the curve."""
    for share, point in list(zip(shares, curve, strict=False))[::-1]:
        gate = next(_open_gates(candidate, share), None)
        point.update(passed=gate is None, held_back_by=gate)
        if gate is None:
            return share
    return None


def _parts(candidate: Candidate, share: _Share) -> dict[str | None, Flags]:
    return {None: share.kept, **{part.name: share.kept & part.kept for part in candidate.required}}


def _open_gates(candidate: Candidate, share: _Share) -> Iterator[str]:
    """The gates that do not pass, worked out only as they are asked for."""
    gates = gates_for(candidate.policy, candidate.items.scale, share.calls.probes)
    for within, kept in _parts(candidate, share).items():
        if not kept.any():
            # Later items of this slice may be sure enough, and nothing is known about them.
            yield _gate_name(gates[0].name, within)
            continue
        evidence = measure(candidate.items.subset(kept), share.calls.take(kept), candidate.judge)
        for gate in gates:
            if gate.decide_from(evidence, share.tail).status not in CLEARED:
                yield _gate_name(gate.name, within)


def _assessments(candidate: Candidate, share: _Share) -> dict[str | None, Assessment]:
    judge, items, policy = candidate.judge, candidate.items, candidate.policy
    return {
        within: assess(items.subset(kept), share.calls.take(kept), judge, policy, share.tail)
        for within, kept in _parts(candidate, share).items()
    }


def _statuses(found: Mapping[str | None, Assessment]) -> dict[str, str]:
    return {
        _gate_name(outcome.gate.name, within): outcome.status
        for within, each in found.items()
        for outcome in each.outcomes
    }


def _gate_name(gate: str, within: str | None) -> str:
    return f"{gate}[{within}]" if within else gate
