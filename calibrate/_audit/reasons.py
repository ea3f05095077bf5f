"""One judge's part of an audit, with the reasons for its outcome in plain words."""

from collections.abc import Iterable, Iterator

from calibrate._audit.drift import Drift, worst_loss
from calibrate._audit.judge_run import JudgeRun
from calibrate._certify.certificates import answering_models
from calibrate.core.intervals import Interval, advantage
from calibrate.core.messages import Message, capitalized, listed, msg
from calibrate.metrics.differences import (
    MetricDifference,
    written_bounds,
    written_change,
    written_span,
)
from calibrate.metrics.registry import title, written, written_points
from calibrate.results.audit import EarlierAndNow, JudgeAudit, SliceAudit
from calibrate.results.changes import setting_changes
from calibrate.results.gates import GateResult


def judge_audit(drift: Drift) -> JudgeAudit:
    then, now = drift.earlier.result, drift.now.result
    old, new = map(_answered_by, (drift.earlier, drift.now))
    return JudgeAudit(
        outcome=drift.outcome,
        reasons=_reasons(drift),
        warnings=list(_notes(drift, ", ".join(old), ", ".join(new))),
        differences={name: change.difference for name, change in drift.changes.items()},
        estimates={name: EarlierAndNow(c.second, c.first) for name, c in drift.changes.items()},
        on_shared_items=drift.on_shared_items,
        slices=_slice_audits(drift),
        clearly_worse=drift.worse,
        worse_slices=[each.part.name for each in drift.worse_slices],
        newly_failed=[gate.name for gate in drift.newly_failed],
        old_replies=drift.old_replies,
        decision=EarlierAndNow(then.decision, now.decision),
        answered_by=EarlierAndNow(old, new),
        limits={metric: gate.limit for gate in now.gates.values() for metric in gate.by_metric},
    )


def _slice_audits(drift: Drift) -> dict[str, dict[str, SliceAudit]]:
    found: dict[str, dict[str, SliceAudit]] = {}
    for each in drift.slices:
        found.setdefault(each.part.column, {})[each.part.value] = SliceAudit(
            agreement=EarlierAndNow(each.change.second, each.change.first),
            difference=each.change.difference,
        )
    return found


def _titles(gates: Iterable[GateResult]) -> Message:
    return listed(
        msg("{metric} [{slice}]", metric=title(gate.metric), slice=gate.slice)
        if gate.slice
        else title(gate.metric)
        for gate in gates
    )


def _reasons(drift: Drift) -> list[str]:
    if drift.freshness.reversed:
        return [_ASKED_FIRST if drift.now.asked and drift.earlier.asked else _MADE_FIRST]
    if drift.outcome == "alarm":
        return list(_alarms(drift))
    if drift.outcome == "inconclusive":
        return list(_doubts(drift))
    loss = written_points("agreement", max(worst_loss(drift.changes["agreement"]), 0))
    return [
        msg("No figure is clearly worse, and agreement has fallen by {loss} at most.", loss=loss)
    ]


def _notes(drift: Drift, then: str, now: str) -> Iterator[str]:
    """What else changed about the judge. `then` and `now` name the models that answered."""
    if then and now and then != now:
        yield msg("The model that answered changed from {then} to {now}.", then=then, now=now)
    old, new = (dict(side.judged.judge.configuration) for side in (drift.earlier, drift.now))
    if then and now and drift.now.judged.judge.recorded:  # Its model is read from its verdicts.
        old["model"] = new.get("model")
    yield from setting_changes(old, new, "judge")
    if drift.old_replies and drift.changes and not drift.now.asked:
        yield msg(
            "Its verdicts on all {old_replies:,} shared items repeat the earlier result's, so only "
            "its other items count as new. If they were copied, record the judge afresh.",
            old_replies=drift.old_replies,
        )
    elif drift.old_replies and drift.changes:
        yield msg(
            "Its replies on {old_replies:,} shared items are the earlier result's own, so only "
            "its other items count as new. `calibrate run --round NAME` asks afresh.",
            old_replies=drift.old_replies,
        )
    if still := [gate for name, gate in drift.now.failed.items() if name in drift.earlier.failed]:
        yield msg("As before, it fails on {names}.", names=_titles(still))


def _answered_by(side: JudgeRun) -> list[str]:
    return answering_models(side.findings.verdicts.table, side.judged.judge.name)


def _alarms(drift: Drift) -> Iterator[Message]:
    for metric in drift.worse:
        yield _worse(metric, title(metric), drift.changes[metric])
    for each in drift.worse_slices:
        name = msg("{metric} [{slice}]", metric=title("agreement"), slice=each.part.name)
        yield _worse("agreement", name, each.change)
    shared = drift.on_shared_items
    if isinstance(shared, Interval) and advantage(shared) < 0:
        yield msg(
            "On the {n:,} shared items, agreement is clearly worse: {change} ({span}).",
            n=shared.n,
            change=written_change("agreement", shared.estimate),
            span=written_bounds("agreement", shared),
        )
    if drift.newly_failed:
        yield msg("It now fails on {names}.", names=_titles(drift.newly_failed))


def _worse(metric: str, name: str, change: MetricDifference) -> Message:
    assert isinstance(change.difference, Interval)
    then, now = (written(metric, value or 0.0) for value in (change.second, change.first))
    worse = msg(
        "{name} is clearly worse: it went from {then} to {now}, a change of {span}.",
        name=name,
        then=then,
        now=now,
        span=written_span(metric, change.difference),
    )
    return capitalized(worse)


def _doubts(drift: Drift) -> Iterator[Message]:
    if not drift.changes:
        yield _STORED if drift.now.asked else SAME_VERDICTS
    if drift.may_be_reversed:
        yield _MADE_FIRST
    if drift.freshness.copied:
        yield msg(
            "Its explanations on {n:,} items are the earlier result's, word for word. If those "
            "rows were copied, they cannot show drift: record the judge afresh.",
            n=drift.freshness.copied,
        )
    if drift.freshness.stale:
        yield msg(
            "The new result was made from replies stored on {day}, which cannot show drift since "
            "then. Ask afresh with `calibrate run --round NAME`.",
            day=drift.now.judged.judge.asked_on,
        )
    for metric in drift.unsettled:
        name, change = title(metric), drift.changes[metric]
        if isinstance(change.difference, Interval):
            loss = written_points(metric, worst_loss(change))
            yield msg(
                "There are too few items to tell: {name} could be worse by as much as {loss}.",
                name=name,
                loss=loss,
            )
        else:
            yield capitalized(msg("{name} is no longer measured.", name=name))
    if drift.first_seen_to_fail and drift.old_replies:
        yield msg(
            "It does not meet the policy on {names}. That rests on the earlier verdicts, so it may "
            "be no worse than it was; it must not run unattended.",
            names=_titles(drift.first_seen_to_fail),
        )
    elif drift.first_seen_to_fail:
        yield msg(
            "It does not meet the policy on {names}. That was in doubt before too, so it may be "
            "no worse than it was; it must not run unattended.",
            names=_titles(drift.first_seen_to_fail),
        )
    if drift.lost_certificate:
        yield msg("It had a certificate, and the new result does not renew it.")


_ASKED_FIRST = msg(
    "The new result's replies are older than the baseline's, so they cannot show drift. Swap the "
    "two results, or ask afresh with `calibrate run --round NAME`."
)
_MADE_FIRST = msg(
    "The new result was made before the baseline, so the two may be the wrong way round. Swap "
    "them or, if the order is right, certify the newer verdicts again into a new folder."
)
_STORED = msg(
    "Both results rest on the same stored replies, which cannot show drift. Ask afresh with "
    "`calibrate run --round NAME`."
)
SAME_VERDICTS = msg(
    "Both results hold the very same verdicts. If they are one recording, they cannot show "
    "drift: record the judge afresh."
)
