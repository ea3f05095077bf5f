"""A new result held against an earlier one: every judge, the items, and the certificates."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from calibrate._audit.data_shift import Shift, answer_length, label_mix
from calibrate._audit.drift import Drift, Outcome, Side, find_drift
from calibrate._audit.overlap import Overlap, find_overlap
from calibrate.core.errors import InputError
from calibrate.core.messages import Message, Phrase, counted, msg
from calibrate.core.policy import Policy
from calibrate.metrics.items import Items, labelled_items
from calibrate.results.changes import setting_changes
from calibrate.results.findings import Findings


@dataclass(frozen=True)
class Review:
    """All that an audit found by comparing two results."""

    judges: Mapping[str, Drift]
    only_earlier: tuple[str, ...]
    only_now: tuple[str, ...]
    overlap: Overlap
    label_mix: Mapping[str, Shift]
    answer_length: Shift | None
    confidence: float
    doubts: tuple[str, ...]
    """Why the audit as a whole cannot call the judges steady, whatever their figures."""
    notes: tuple[str, ...]

    @property
    def outcome(self) -> Outcome:
        outcomes = {drift.outcome for drift in self.judges.values()}
        if "alarm" in outcomes:
            return "alarm"
        return "inconclusive" if "inconclusive" in outcomes or self.doubts else "steady"


def review(earlier: Findings, new: Findings) -> Review:
    """Compare the judges that both results have, on their test items."""
    before, after = earlier.summary["judges"], new.summary["judges"]
    names = [name for name in after if name in before]
    _check_comparable(earlier, new, names)
    policy = Policy.parse(new.summary["policy"], "result.json: policy")
    then, now = labelled_items(earlier.dataset).test, labelled_items(new.dataset).test
    overlap, alpha = find_overlap(earlier, then, new, now), (1 - policy.confidence) / 2
    old, fresh = earlier.judged_on(then, names), new.judged_on(now, names)
    judges = {
        name: find_drift(
            Side(earlier, old[name]), Side(new, fresh[name]), overlap, policy, len(names)
        )
        for name in names
    }
    mix, length = label_mix(then, now, overlap, alpha), answer_length(then, now, overlap, alpha)
    only_earlier = tuple(name for name in before if name not in after)
    only_now = tuple(name for name in after if name not in before)
    missed = [name for name in only_earlier if before[name].get("certificate")]
    notes = [
        *_about_items(then, now, overlap, mix, length),
        *setting_changes(earlier.summary["policy"], new.summary["policy"], "policy"),
        *_about_absent([name for name in only_earlier if name not in missed], only_now),
    ]
    doubts = tuple(_doubts(judges, missed))
    return Review(
        judges,
        only_earlier,
        only_now,
        overlap,
        mix,
        length,
        policy.confidence,
        doubts,
        tuple(notes),
    )


def _check_comparable(earlier: Findings, new: Findings, names: list[str]) -> None:
    then, now = (
        str(side.scale) + ("" if side.pass_at is None else f" with a pass at {side.pass_at}")
        for side in (earlier.dataset, new.dataset)
    )
    if then != now:
        raise InputError(
            f"The baseline's labels are {then}, and the new result's are {now}. An audit needs "
            "the same scale and pass mark in both."
        )
    if not names:
        then, now = (", ".join(side.summary["judges"]) for side in (earlier, new))
        raise InputError(
            f"The two results have no judge in common: the baseline has {then}, and the new "
            f"result has {now}. Give a judge the same name in both."
        )


def _doubts(judges: Mapping[str, Drift], missed: list[str]) -> Iterator[Message]:
    for name in missed:
        yield msg(
            "{name} had a certificate and is missing from the new result, so it was not audited.",
            name=name,
        )
    for drift in judges.values():
        then, now = (side.judged.judge.asked_on for side in (drift.earlier, drift.now))
        if then and now and now < then:
            yield msg(
                "The new result has replies from {now}, older than the baseline's from {then}. "
                "Swap the two results, or ask afresh with `calibrate run --round NAME`.",
                now=now,
                then=then,
            )
            return


def _about_items(
    then: Items, now: Items, overlap: Overlap, mix: Mapping[str, Shift], length: Shift | None
) -> Iterator[Message]:
    if moved := {label: shift for label, shift in mix.items() if shift.changed}:
        english = "; ".join(f"{k} from {s.earlier:.0%} to {s.now:.0%}" for k, s in moved.items())
        chinese = "；".join(f"{k} 由 {s.earlier:.0%} 变为 {s.now:.0%}" for k, s in moved.items())
        yield Phrase(
            f"The mix of labels changed: {english}. That alone can move agreement and kappa.",
            f"标签分布变了：{chinese}。仅此一项就可能改变一致率和 Kappa。",
        )
    if length and length.changed:
        old, new = f"{length.earlier:,.0f}", f"{length.now:,.0f}"
        yield msg(
            "Answer length changed: the median went from {old} to {new} characters.",
            old=old,
            new=new,
        )
    differs = then.human[overlap.kept] != now.human[overlap.shared]
    if count := np.count_nonzero(differs.any(axis=1)):
        yield Phrase(
            f"The human label changed on {counted(int(count), 'shared item')}. Both sides are held "
            "to the new labels, so the earlier figures here may differ from the earlier report's.",
            f"有 {count:,} 条共有样本的人工标签变了。两次结果都按新标签计算，"
            "因此这里的早先数字可能与当时的报告不同。",
        )


def _about_absent(only_earlier: list[str], only_now: tuple[str, ...]) -> Iterator[Message]:
    if names := ", ".join(only_earlier):
        yield msg("Missing from the new result: {names}.", names=names)
    if names := ", ".join(only_now):
        yield msg("New, with no baseline: {names}.", names=names)
