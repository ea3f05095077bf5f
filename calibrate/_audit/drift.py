"""One judge's new metrics held against its earlier ones.

The chance of a false alarm is divided evenly among the judges. Half of a judge's part goes to
agreement, and the other half is divided among every other way to raise one. Where there
are slices, they take half of that other half.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from calibrate._audit.freshness import Freshness
from calibrate._audit.judge_run import JudgeRun
from calibrate._audit.overlap import Overlap
from calibrate._audit.slices import SliceChange, slice_changes
from calibrate.core.arrays import Flags, Ints
from calibrate.core.intervals import Interval, Measured, advantage, estimate_of
from calibrate.core.policy import Policy
from calibrate.design.error_budget import MIN_ALPHA
from calibrate.metrics.confidence import item_votes
from calibrate.metrics.differences import MetricDifference, difference_apart, difference_in
from calibrate.metrics.gates import gates_for
from calibrate.metrics.judged import JudgedItems
from calibrate.metrics.measures import comparable, evidence_for
from calibrate.metrics.registry import held_by, is_gap, metric_named, scored_in
from calibrate.metrics.slices import Slice
from calibrate.results.audit import Outcome
from calibrate.results.gates import GateResult
from calibrate.results.judge import Unattended
from calibrate.stats.bounds import Evidence
from calibrate.stats.measurement import Measurement
from calibrate.stats.paired_means import paired_mean

AGREEMENT_MARGIN = 0.05
OTHER_MARGIN = 0.10
"""A judge is steady only when a worsening by this much is ruled out."""


@dataclass(frozen=True)
class Drift:
    """What became of one judge. Each change is now minus earlier."""

    earlier: JudgeRun
    now: JudgeRun
    changes: Mapping[str, MetricDifference]
    on_shared_items: Measured | None
    slices: Sequence[SliceChange]
    freshness: Freshness
    newly_failed: list[GateResult]

    @property
    def old_replies(self) -> int:
        return int(self.freshness.old.sum())

    @property
    def may_be_reversed(self) -> bool:
        """Whether what looks like a gain may be a loss, in results given the wrong way round."""
        changes = [*self.changes.values(), *(each.change for each in self.slices)]
        return self.freshness.maybe_reversed and any(advantage(c.difference) > 0 for c in changes)

    @property
    def worse_slices(self) -> list[SliceChange]:
        """The slices that raise the alarm."""
        worse = [each for each in self.slices if advantage(each.change.difference) < 0]
        return [] if self.freshness.reversed else worse

    @property
    def worse(self) -> list[str]:
        """The metrics that raise the alarm."""
        if self.freshness.reversed:
            return []
        return [
            name
            for name, change in self.changes.items()
            if metric_named(name).raises_alarm and advantage(change.difference) < 0
        ]

    @property
    def unsettled(self) -> list[str]:
        """The metrics in which a worsening that matters cannot be ruled out."""
        task = self.now.judged.items.scale.task
        watched = dict.fromkeys(["agreement", "sure_agreement"], AGREEMENT_MARGIN) | {
            metric: OTHER_MARGIN
            for gate in self.now.result.gates.values()
            if not gate.slice and gate.status in ("inconclusive", "unmeasured")
            for held in gate.by_metric
            for metric in [scored_in(held, task) if is_gap(held) else held]
            if metric != "agreement" and metric_named(metric).raises_alarm
        }
        return [
            name
            for name, change in self.changes.items()
            if name in watched and change.second is not None and worst_loss(change) >= watched[name]
        ]

    @property
    def first_seen_to_fail(self) -> list[GateResult]:
        """Gates that fail now, and that the judge may have missed all along."""
        return [
            gate
            for name, gate in self.now.failed.items()
            if name not in self.earlier.failed and gate not in self.newly_failed
        ]

    @property
    def lost_certificate(self) -> bool:
        then, now = self.earlier.result, self.now.result
        return not now.certified and (then.certified or bool(then.partial and not now.partial))

    @property
    def outcome(self) -> Outcome:
        if self.freshness.reversed:
            return "inconclusive"
        on_shared = advantage(self.on_shared_items) < 0
        if self.worse or self.worse_slices or on_shared or self.newly_failed:
            return "alarm"
        if self.may_be_reversed or self.freshness.copied or self.freshness.stale:
            return "inconclusive"
        doubts = self.unsettled or self.first_seen_to_fail or self.lost_certificate
        return "inconclusive" if doubts or not self.changes else "steady"


def worst_loss(change: MetricDifference) -> float:
    """By how much the metric could have got worse."""
    found = change.difference
    if not isinstance(found, Interval):
        return float("inf")
    magnitude = found.parts.get("magnitude")
    return magnitude.high if isinstance(magnitude, Interval) else -found.low


def find_drift(
    earlier: JudgeRun,
    now: JudgeRun,
    overlap: Overlap,
    slices: Sequence[Slice],
    freshness: Freshness,
    judges: int,
) -> Drift:
    """Hold one of `judges` judges against its earlier self."""
    then, new = _on_current_labels(earlier.judged, now.judged, overlap), now.judged
    policy, fresh = now.findings.result.policy, new.seen & ~freshness.old
    share = earlier.result.partial
    ours = _placed(new, fresh, np.arange(len(fresh)), overlap, share) if fresh.any() else {}
    theirs = _placed(then, then.seen, overlap.places, overlap, share) if ours else {}
    gaps = np.where(fresh, new.agreement, np.nan)[overlap.shared] - then.agreement[overlap.kept]
    partly_shared = not overlap.apart and 0 < np.isfinite(gaps).sum() < max(
        fresh.sum(), then.seen.sum()
    )
    main_alpha = (1 - policy.confidence) / (2 * judges)
    alarming = [name for name in ours if name in theirs and metric_named(name).raises_alarm]
    # Besides agreement: the other metrics, the shared items, and a newly failed gate.
    other_tests = len(set(alarming) - {"agreement"}) + partly_shared + 1
    by_slice = slice_changes(slices, then, replace(new, seen=fresh), overlap, main_alpha / 2)
    alpha = max(main_alpha / (2 if by_slice else 1) / other_tests, MIN_ALPHA)
    changes, apart = {}, []
    if overlap.apart and ours:
        apart = [_evidence(new.subset(fresh), share), _evidence(then.subset(then.seen), share)]
    for name in ours | theirs:
        level = main_alpha if name == "agreement" else alpha
        if apart:
            changes[name] = difference_apart(name, apart[0].get(name), apart[1].get(name), level)
        else:
            sides = ours.get(name), theirs.get(name)
            changes[name] = difference_in(name, *sides, overlap.design, level)
    on_shared = None
    if partly_shared:
        on_shared = paired_mean(gaps, overlap.design.subset(overlap.shared)).interval(alpha)
    can_show_drift = fresh.any() and not freshness.reversed
    newly_failed = _newly_failed(earlier, now, fresh, policy, alpha) if can_show_drift else []
    return Drift(earlier, now, changes, on_shared, by_slice, freshness, newly_failed)


def _placed(
    side: JudgedItems, kept: Flags, places: Ints, overlap: Overlap, share: Unattended | None
) -> dict[str, Measurement]:
    """Each metric on the items of both results. A certified `share` keeps its threshold."""
    side = side.subset(kept)
    measurements = comparable(side)
    if share:
        votes = item_votes(
            side.calls, side.judge, share.confidence_from, pairwise=side.items.pairwise
        )
        joint = JudgedItems.always_saying(side.items, votes.codes)
        agreement = comparable(joint)[held_by("min_agreement", side.items.scale.task)]
        sure = votes.sure(share.min_confidence)[:, None]
        measurements["sure_agreement"] = replace(agreement, mass=agreement.mass * sure)
    return {name: each.placed(places[kept], overlap.size) for name, each in measurements.items()}


def _evidence(side: JudgedItems, share: Unattended | None) -> dict[str, Evidence]:
    """As `_placed`, for a side that is bounded by itself."""
    evidence = evidence_for(side)
    if share:
        votes = item_votes(
            side.calls, side.judge, share.confidence_from, pairwise=side.items.pairwise
        )
        sure = JudgedItems.always_saying(side.items, votes.codes).subset(
            votes.sure(share.min_confidence)
        )
        metric = held_by("min_agreement", side.items.scale.task)
        evidence["sure_agreement"] = evidence_for(sure, [metric])[metric]
    return evidence


def _on_current_labels(then: JudgedItems, now: JudgedItems, overlap: Overlap) -> JudgedItems:
    """A corrected label is no change in the judge, so both sides are held to the new one."""
    human = then.items.human.copy()
    human[overlap.kept] = now.items.human[overlap.shared]
    return replace(then, items=replace(then.items, human=human))


def _newly_failed(
    earlier: JudgeRun, now: JudgeRun, fresh: Flags, policy: Policy, alpha: float
) -> list[GateResult]:
    """The gates that fail now and did not before.

    An unchanged judge a little under the bar goes from inconclusive to failed one time in four, by
    chance. So that step counts only where the earlier estimate met the limit, and the gate fails
    even at the audit's own error rate. Where some replies are old, it must so fail on the `fresh`.
    """
    then, judged = earlier.result, now.judged.subset(fresh)
    all_fresh = np.array_equal(fresh, now.judged.seen)
    gates = {gate.name: gate for gate in gates_for(policy, judged.items.scale, judged.calls.probes)}

    def counts(failed: GateResult) -> bool:
        before = then.gates.get(failed.name)
        if failed.name in earlier.failed:
            return False
        if all_fresh and (before is None or before.status != "inconclusive"):
            return True
        if failed.slice:
            return False
        gate = gates[failed.metric]
        estimates = (estimate_of(then.metrics.get(metric)) for metric in gate.needs)
        if not all(gate.allows(estimate) for estimate in estimates if estimate is not None):
            return False
        return gate.decide_from(evidence_for(judged, gate.needs), alpha).status == "failed"

    return list(filter(counts, now.failed.values()))
