"""Selective prediction: the largest share of items on which a judge meets the policy.

A judge's error budget is halved. One half holds the decision on all items. The other is divided
equally among at most ten thresholds that are found without reading a label. Each claim needs
every gate to pass, so it is wrong at most as often as one bound, and the parts add up.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from calibrate._certify.assessment import BySlice, assess, gate_results
from calibrate._certify.escalation_summary import about_share, why_no_share
from calibrate.core.arrays import Flags
from calibrate.core.errors import InputError
from calibrate.core.intervals import Interval, tidy
from calibrate.core.messages import msg
from calibrate.core.policy import Policy
from calibrate.core.records import ConfidenceSource
from calibrate.design.error_budget import MIN_ALPHA
from calibrate.ensembles.verdicts import calls_per_item
from calibrate.metrics.calls import Calls
from calibrate.metrics.confidence import confidence_source, item_votes
from calibrate.metrics.gates import CLEARED, gates_for
from calibrate.metrics.judged import JudgedItems
from calibrate.metrics.measures import evidence_for, evidence_with_gaps
from calibrate.metrics.registry import held_by
from calibrate.metrics.slices import Slice
from calibrate.results.gates import gate_key
from calibrate.results.judge import CoveragePoint, Escalation, Unattended
from calibrate.stats.votes import tenth_thresholds

_GateAt = tuple[str, str | None]
"""A gate's metric, and its slice."""


@dataclass(frozen=True)
class Candidate:
    """A judge on all the test items, and what it must meet on a share of them."""

    judged: JudgedItems
    policy: Policy
    required: Sequence[Slice]
    alpha: float
    """The alpha of each bound on all items. The shares divide the same amount among them."""


@dataclass(frozen=True)
class _Share:
    min_confidence: float
    kept: Flags
    judged: JudgedItems
    """On all items, with the verdicts of the judge that would run on the share."""
    alpha: float


def search_shares(candidate: Candidate, on_all: BySlice) -> tuple[Unattended | None, Escalation]:
    """`on_all` is how the judge did on all the items."""
    judged = candidate.judged
    source = confidence_source(judged.calls)
    metric = held_by("min_agreement", judged.items.scale.task)
    shares = _shares(candidate, source)
    whole = _Share(0.0, np.ones(len(judged.items), dtype=bool), judged, candidate.alpha)
    blocked_by: dict[float, _GateAt | None] = {}
    open_gates = ((g.metric, g.slice) for g in gate_results(on_all).values() if not g.cleared)
    unattended = None
    for share in (whole, *reversed(shares)):
        gate = next(open_gates if share is whole else _open_gates(candidate, share), None)
        blocked_by[share.min_confidence] = gate
        if gate is None:
            found = on_all if share is whole else _assessments(candidate, share)
            unattended = _unattended(candidate, share, found, source)
            break
    curve = [_point(share, metric, blocked_by) for share in (*shares, whole)]
    return unattended, Escalation(
        summary=about_share(unattended, metric)
        if unattended
        else why_no_share(curve[:-1], metric, blocked_by),
        confidence_from=source,
        metric=metric,
        per_bound=shares[0].alpha if shares else None,
        curve=curve,
    )


def _shares(candidate: Candidate, source: ConfidenceSource) -> list[_Share]:
    """The shares to try, smallest first."""
    judged, calls = candidate.judged, candidate.judged.calls
    votes = item_votes(calls, judged.judge, source, pairwise=judged.items.pairwise)
    thresholds = tenth_thresholds(votes.confidence)
    if thresholds and votes.confidence.min() > 0 and (calls.codes == votes.codes[:, None]).all():
        thresholds.pop()  # Every item, with the same verdicts: that is decided already.
    if not thresholds:
        return []
    alpha = candidate.alpha / len(thresholds)
    if alpha < MIN_ALPHA:
        raise InputError(
            msg(
                "With escalate, each bound on a share would have under one chance in a million of "
                "being wrong, which cannot be computed. Lower the confidence, or try fewer judges."
            )
        )
    # A judge that is asked in both orders gives one verdict whichever order is stored. One that
    # was asked in one order stays unmeasured for position bias.
    orders = np.unique(calls.swapped)
    joint = Calls(np.tile(votes.codes[:, None], len(orders)), orders, probes=calls.probes)
    as_deployed = replace(judged, calls=joint)
    return [_Share(least, votes.sure(least), as_deployed, alpha) for least in thresholds]


def _point(share: _Share, metric: str, blocked_by: dict[float, _GateAt | None]) -> CoveragePoint:
    covered = share.judged.subset(share.kept)
    found = evidence_for(covered, [metric])[metric].interval(share.alpha)
    assert isinstance(found, Interval)
    gate = blocked_by.get(share.min_confidence)
    return CoveragePoint(
        share=tidy(share.judged.items.design.mean(share.kept)),
        min_confidence=share.min_confidence,
        items=len(covered.items),
        estimate=found.estimate,
        low=found.low,
        high=found.high,
        passed=gate is None if share.min_confidence in blocked_by else None,
        held_back_by=gate_key(*gate) if gate else None,
    )


def _unattended(
    candidate: Candidate, share: _Share, found: BySlice, source: ConfidenceSource
) -> Unattended:
    judge = candidate.judged.judge
    times = calls_per_item(judge, candidate.judged.calls) if share.min_confidence else 1
    return Unattended(
        share=tidy(share.judged.items.design.mean(share.kept)),
        min_confidence=share.min_confidence,
        confidence_from=source,
        calls_per_item=times,
        cost_per_1000=None if judge.cost_per_1000 is None else tidy(judge.cost_per_1000 * times),
        items=found[None].items,
        gates=gate_results(found),
        metrics=found[None].metrics,
        outside_scope=found[None].outside_scope,
    )


def _parts(candidate: Candidate, share: _Share) -> dict[str | None, Flags]:
    return {None: share.kept, **{part.name: share.kept & part.kept for part in candidate.required}}


def _open_gates(candidate: Candidate, share: _Share) -> Iterator[_GateAt]:
    """The gates that do not pass, worked out only as they are asked for."""
    gates = gates_for(candidate.policy, share.judged.items.scale, share.judged.calls.probes)
    for within, kept in _parts(candidate, share).items():
        if not kept.any():
            # Later items of this slice may be sure enough, and nothing is known about them.
            yield gates[0].name, within
            continue
        evidence = evidence_with_gaps(share.judged.subset(kept), gates)
        for gate in gates:
            if gate.decide_from(evidence, share.alpha).status not in CLEARED:
                yield gate.name, within


def _assessments(candidate: Candidate, share: _Share) -> BySlice:
    return {
        within: assess(share.judged.subset(kept), candidate.policy, share.alpha)
        for within, kept in _parts(candidate, share).items()
    }
