"""A new result held against an earlier one: every judge, the items, and the certificates."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from calibrate._audit.data_shift import answer_length, label_mix
from calibrate._audit.drift import Drift, find_drift
from calibrate._audit.freshness import find_freshness
from calibrate._audit.judge_run import JudgeRun
from calibrate._audit.overlap import Overlap, find_overlap
from calibrate._audit.reasons import judge_audit
from calibrate._audit.slices import common_slices
from calibrate._audit.trend import NamedResult, trend
from calibrate.core.errors import InputError
from calibrate.core.messages import Message, joined, listed, msg, plural
from calibrate.metrics.items import Items
from calibrate.results.audit import AuditResult, DataShift, ItemCounts, Outcome
from calibrate.results.changes import setting_changes
from calibrate.results.findings import Findings


def review(
    earlier: Findings, new: Findings, baseline: str, series: Sequence[NamedResult]
) -> AuditResult:
    """Compare the judges that both results have, on their test items. `series` ends with `new`."""
    before, after, policy = earlier.result.judges, new.result.judges, new.result.policy
    names = [name for name in after if name in before]
    _check_comparable(earlier, new, names)
    then, now = earlier.labelled.test, new.labelled.test
    overlap, alpha = find_overlap(earlier, then, new, now), (1 - policy.confidence) / 2
    old, fresh = earlier.judged_on(then, names), new.judged_on(now, names)
    slices, judges = common_slices(earlier, new, overlap), {}
    saved = all(each.saved for each in series if each.name in (baseline, series[-1].name))
    for name in names:
        sides = JudgeRun(earlier, old[name]), JudgeRun(new, fresh[name])
        freshness = find_freshness(*sides, overlap, saved=saved)
        judges[name] = find_drift(*sides, overlap, slices, freshness, len(names))
    mix, length = label_mix(then, now, overlap, alpha), answer_length(then, now, overlap, alpha)
    only_earlier = [name for name in before if name not in after]
    only_now = [name for name in after if name not in before]
    missed = [name for name in only_earlier if before[name].certificate]
    doubts = list(_doubts(missed))
    outcome = _outcome(judges, doubts)
    return AuditResult(
        outcome=outcome,
        alarm=outcome == "alarm",
        baseline=baseline,
        new=series[-1].name,
        confidence=policy.confidence,
        items=ItemCounts(earlier=len(then), now=len(now), shared=len(overlap.shared)),
        judges={name: judge_audit(drift) for name, drift in judges.items()},
        only_earlier=only_earlier,
        only_now=only_now,
        label_mix=mix,
        answer_length=length,
        expiring=expiring(earlier, new),
        trend={name: trend(series, name) for name in names},
        doubts=doubts,
        notes=[
            *_about_items(then, now, overlap, mix, length),
            *setting_changes(earlier.result.policy.model_dump(), policy.model_dump(), "policy"),
            *_about_absent([name for name in only_earlier if name not in missed], only_now),
        ],
    )


def _outcome(judges: Mapping[str, Drift], doubts: Sequence[str]) -> Outcome:
    outcomes = {drift.outcome for drift in judges.values()}
    if "alarm" in outcomes:
        return "alarm"
    return "inconclusive" if "inconclusive" in outcomes or doubts else "steady"


def expiring(earlier: Findings, new: Findings) -> dict[str, str]:
    """A notice for each judge whose latest certificate has ended or soon will."""
    judges = [*earlier.result.judges.items(), *new.result.judges.items()]
    latest = {name: judge.certificate for name, judge in judges if judge.certificate}
    return {name: notice for name, each in latest.items() if (notice := each.expiry_notice())}


def check_scales(earlier: Findings, new: Findings) -> None:
    then, now = (
        str(side.scale)
        if side.pass_at is None
        else msg("{scale} with a pass at {grade}", scale=str(side.scale), grade=side.pass_at)
        for side in (earlier.dataset, new.dataset)
    )
    if then != now:
        raise InputError(
            msg(
                "The baseline's labels are {then}, and the new result's are {now}. An audit needs "
                "the same scale and pass mark in both.",
                then=then,
                now=now,
            )
        )


def _check_comparable(earlier: Findings, new: Findings, names: list[str]) -> None:
    check_scales(earlier, new)
    if not names:
        then, now = (listed(side.result.judges) for side in (earlier, new))
        raise InputError(
            msg(
                "The two results have no judge in common: the baseline has {then}, and the new "
                "result has {now}. Give a judge the same name in both.",
                then=then,
                now=now,
            )
        )


def _doubts(missed: list[str]) -> Iterator[str]:
    for name in missed:
        yield msg(
            "{name} had a certificate and is missing from the new result, so it was not audited.",
            name=name,
        )


def _about_items(
    then: Items,
    now: Items,
    overlap: Overlap,
    mix: Mapping[str, DataShift],
    length: DataShift | None,
) -> Iterator[Message]:
    if moved := [
        msg("{label} from {then:.0%} to {now:.0%}", label=label, then=share.earlier, now=share.now)
        for label, share in mix.items()
        if share.changed
    ]:
        yield msg(
            "The mix of labels changed: {changes}. That alone can move agreement and kappa.",
            changes=joined(*moved, by=msg("; ")),
        )
    if length and length.changed:
        yield msg(
            "Answer length changed: the median went from {old} to {new} characters.",
            old=f"{length.earlier:,.0f}",
            new=f"{length.now:,.0f}",
        )
    differs = then.human[overlap.kept] != now.human[overlap.shared]
    if count := np.count_nonzero(differs.any(axis=1)):
        yield plural(
            "The human label changed on {n:,} shared item. Both sides are held to the new labels, "
            "so the earlier figures here may differ from the earlier report's.",
            "The human label changed on {n:,} shared items. Both sides are held to the new labels, "
            "so the earlier figures here may differ from the earlier report's.",
            int(count),
        )


def _about_absent(only_earlier: list[str], only_now: list[str]) -> Iterator[Message]:
    if names := listed(only_earlier):
        yield msg("Missing from the new result: {names}.", names=names)
    if names := listed(only_now):
        yield msg("New, with no baseline: {names}.", names=names)
