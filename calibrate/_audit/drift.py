"""One judge's new figures held against its earlier ones.

The chance of a false alarm is divided evenly among the judges. Half of a judge's part goes to
agreement, and the other half is divided among every other way to raise one.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from calibrate._audit.overlap import Overlap
from calibrate._compare.head_to_head import Change, change_in
from calibrate.core.arrays import Flags, Ints
from calibrate.core.fingerprints import row_hashes
from calibrate.core.intervals import Interval, Undefined, advantage
from calibrate.core.policy import Policy
from calibrate.core.records import FAILURE_KINDS
from calibrate.design.error_budget import MIN_ALPHA
from calibrate.metrics.confidence import item_votes
from calibrate.metrics.gates import Gate, gates_for
from calibrate.metrics.judged import JudgedItems
from calibrate.metrics.measures import comparable, evidence_for
from calibrate.metrics.registry import held_by
from calibrate.results.findings import Findings
from calibrate.stats.measurement import Measurement
from calibrate.stats.paired_means import paired_mean

Outcome = Literal["alarm", "inconclusive", "steady"]

AGREEMENT_MARGIN = 0.05
OTHER_MARGIN = 0.10
"""A judge is steady only when a worsening by this much is ruled out."""

# Kappa falls when the labels grow lopsided, though the judge is the same.
_RAISE_NO_ALARM = ("kappa", "weighted_kappa")
_REPLY = ("verdict", "score", "failure", "explanation", "model")


@dataclass(frozen=True)
class Side:
    """A judge in one result."""

    findings: Findings
    judged: JudgedItems

    @property
    def entry(self) -> Mapping[str, Any]:
        entry: Mapping[str, Any] = self.findings.summary["judges"][self.judged.judge.name]
        return entry


@dataclass(frozen=True)
class Drift:
    """What became of one judge. Each change is now minus earlier."""

    earlier: Side
    now: Side
    changes: Mapping[str, Change]
    on_shared_items: Interval | Undefined | None
    """The change in agreement on the shared items alone, where there are others too."""
    old_replies: int
    """Items left out of the new side, because their replies are the earlier result's own."""
    newly_failed: tuple[str, ...]
    gates: tuple[Gate, ...]

    @property
    def worse(self) -> list[str]:
        """The figures that are clearly worse."""
        return [
            name
            for name, change in self.changes.items()
            if name not in _RAISE_NO_ALARM and advantage(change.difference) < 0
        ]

    @property
    def worse_on_shared_items(self) -> bool:
        return self.on_shared_items is not None and advantage(self.on_shared_items) < 0

    @property
    def unsettled(self) -> list[str]:
        """The figures in which a worsening that matters cannot be ruled out."""
        statuses = self.now.entry["gates"]
        watched = dict.fromkeys(["agreement", "sure_agreement"], AGREEMENT_MARGIN) | {
            metric: OTHER_MARGIN
            for gate in self.gates
            for metric in gate.metrics
            if statuses.get(gate.name) in ("inconclusive", "unmeasured")
            and metric not in ("agreement", *_RAISE_NO_ALARM)
        }
        return [
            name
            for name, change in self.changes.items()
            if name in watched and change.second is not None and worst_loss(change) >= watched[name]
        ]

    @property
    def first_seen_to_fail(self) -> list[str]:
        """Gates that fail now, and that the judge may have missed all along."""
        then, now = self.earlier.entry["gates"], self.now.entry["gates"]
        return [
            gate
            for gate, status in now.items()
            if status == "failed" and then.get(gate) != "failed" and gate not in self.newly_failed
        ]

    @property
    def lost_certificate(self) -> bool:
        then, now = self.earlier.entry, self.now.entry
        if then["decision"] == "certified":
            return bool(now["decision"] != "certified")
        return bool(then["unattended"] and not now["unattended"] and now["decision"] != "certified")

    @property
    def outcome(self) -> Outcome:
        if self.worse or self.worse_on_shared_items or self.newly_failed:
            return "alarm"
        doubts = self.unsettled or self.first_seen_to_fail or self.lost_certificate
        return "inconclusive" if doubts or not self.changes else "steady"


def worst_loss(change: Change) -> float:
    """By how much the figure could have got worse."""
    found = change.difference
    if not isinstance(found, Interval):
        return float("inf")
    magnitude = found.parts.get("magnitude")
    return magnitude.high if isinstance(magnitude, Interval) else -found.low


def find_drift(earlier: Side, now: Side, overlap: Overlap, policy: Policy, judges: int) -> Drift:
    """Hold one of `judges` judges against its earlier self."""
    then, new = _on_current_labels(earlier.judged, now.judged, overlap), now.judged
    old_replies = _old_replies(earlier, now, overlap)
    fresh = new.seen & ~old_replies
    share = earlier.entry["unattended"] if earlier.entry["decision"] != "certified" else None
    ours = _placed(new, fresh, np.arange(len(fresh)), overlap, share) if fresh.any() else {}
    theirs = _placed(then, then.seen, overlap.places, overlap, share) if ours else {}
    gaps = np.where(fresh, new.agreement, np.nan)[overlap.shared] - then.agreement[overlap.kept]
    partly_shared = 0 < np.isfinite(gaps).sum() < max(fresh.sum(), then.seen.sum())
    main_alpha = (1 - policy.confidence) / (2 * judges)
    # One more way is a newly failed gate.
    estimators = (
        len((ours.keys() & theirs.keys()) - {"agreement", *_RAISE_NO_ALARM}) + partly_shared + 1
    )
    alpha = max(main_alpha / estimators, MIN_ALPHA)
    changes = {
        name: change_in(
            name,
            ours.get(name),
            theirs.get(name),
            overlap.design,
            main_alpha if name == "agreement" else alpha,
        )
        for name in ours | theirs
    }
    gates = tuple(gates_for(policy, new.items.scale, new.calls.probes))
    return Drift(
        earlier,
        now,
        changes,
        paired_mean(gaps, overlap.design.subset(overlap.shared)).interval(alpha)
        if partly_shared
        else None,
        int(old_replies.sum()),
        _newly_failed(earlier, now, gates, alpha),
        gates,
    )


def _placed(
    side: JudgedItems, kept: Flags, places: Ints, overlap: Overlap, share: Mapping[str, Any] | None
) -> dict[str, Measurement]:
    """`share` is the earlier `unattended`: what is deployed is the judge at that threshold."""
    side = side.subset(kept)
    measurements = comparable(side)
    if share:
        votes = item_votes(
            side.calls, side.judge, share["confidence_from"], pairwise=side.items.pairwise
        )
        joint = JudgedItems.always_saying(side.items, votes.codes)
        agreement = comparable(joint)[held_by("min_agreement", side.items.scale.task)]
        sure = votes.sure(share["min_confidence"])[:, None]
        measurements["sure_agreement"] = replace(agreement, mass=agreement.mass * sure)
    return {name: each.placed(places[kept], overlap.size) for name, each in measurements.items()}


def _on_current_labels(then: JudgedItems, now: JudgedItems, overlap: Overlap) -> JudgedItems:
    """A corrected label is no change in the judge, so both sides are held to the new one."""
    human = then.items.human.copy()
    human[overlap.kept] = now.items.human[overlap.shared]
    return replace(then, items=replace(then.items, human=human))


def _old_replies(earlier: Side, now: Side, overlap: Overlap) -> Flags:
    """The new items that the judge was not asked about afresh."""
    old = np.zeros(overlap.new_items, dtype=bool)
    before, after = _replies(earlier, overlap.kept), _replies(now, overlap.shared)
    if now.judged.judge.configuration.get("recorded"):
        old[:] = len(after) == len(old) and np.array_equal(before, after)
    elif earlier.findings.summary["round"] == now.findings.summary["round"]:
        # Within a round the store answers, unless it was lost; then some reply will differ.
        both = (before != 0) & (after != 0)
        old[overlap.shared] = both.any() and np.array_equal(before[both], after[both])
    return old


def _replies(side: Side, items: Flags | Ints) -> Ints:
    """A number for all that the judge said about each item; zero if a call got no reply."""
    calls = side.judged.calls.take(items)
    assert calls.table_rows is not None
    assert calls.failures is not None
    table, rows = side.findings.verdicts.table, calls.table_rows.ravel()
    said = pd.DataFrame({name: table[name].array.take(rows, allow_fill=True) for name in _REPLY})
    unanswered = np.isin(calls.failures, [FAILURE_KINDS.index(k) for k in ("missing", "error")])
    hashes = row_hashes(said).reshape(calls.codes.shape).sum(axis=1)
    return np.asarray(hashes * ~unanswered.any(axis=1))


def _newly_failed(
    earlier: Side, now: Side, gates: tuple[Gate, ...], alpha: float
) -> tuple[str, ...]:
    """The gates that fail now and did not before.

    An unchanged judge a little under the bar goes from inconclusive to failed one time in four, by
    chance. So that step counts only where the earlier estimate met the limit, and the gate fails
    even at the audit's own error rate.
    """
    then, judged = earlier.entry, now.judged.subset(now.judged.seen)

    def counts(name: str) -> bool:
        if (status := then["gates"].get(name)) != "inconclusive":
            return bool(status != "failed")
        gate = next((gate for gate in gates if gate.name == name), None)
        if gate is None:  # A slice's gate.
            return False
        estimates = (then["metrics"].get(metric, {}).get("estimate") for metric in gate.metrics)
        if not all(gate.allows(estimate) for estimate in estimates if estimate is not None):
            return False
        evidence = evidence_for(judged)
        return gate.decide_from(evidence, alpha).status == "failed"

    statuses = now.entry["gates"]
    return tuple(name for name in statuses if statuses[name] == "failed" and counts(name))
