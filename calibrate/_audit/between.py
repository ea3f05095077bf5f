"""An audit from labels only on the items where the verdicts changed. It sees no traffic."""

from collections.abc import Iterator, Sequence

from calibrate._audit.drift import AGREEMENT_MARGIN
from calibrate._audit.reasons import SAME_VERDICTS
from calibrate._audit.review import check_scales, expiring
from calibrate._audit.trend import NamedResult
from calibrate._certify.certificates import answering_models
from calibrate.core.errors import InputError
from calibrate.core.messages import Message, msg
from calibrate.metrics.differences import written_span
from calibrate.metrics.registry import written_points
from calibrate.queues.between_labels import BetweenLabels, Lead
from calibrate.report.between import to_next_look
from calibrate.results.audit import AuditResult, EarlierAndNow, ItemCounts, JudgeAudit, Outcome
from calibrate.results.changes import setting_changes
from calibrate.results.findings import Findings
from calibrate.study.between import UNNAMED_ROUND

_WORST_FIRST: tuple[Outcome, ...] = ("alarm", "inconclusive", "steady")
_JUDGE_ALONE = msg(
    "This audit saw the judge's change and not the traffic's: its labels are only of items whose "
    "verdict changed. It compares agreement alone, and renews no certificate. For the traffic, "
    "the recalls and the biases, label fresh items."
)


def review_between(
    earlier: Findings, new: Findings, baseline: str, series: Sequence[NamedResult]
) -> AuditResult:
    """The queue's A is the earlier side. The baseline adds its decisions and certificates."""
    labels = BetweenLabels.of(new.dataset, new.verdicts)
    between, before, policy = labels.between, earlier.result.judges, new.result.policy
    check_scales(earlier, new)
    if between.earlier is None:
        names = {between.b: between.a if between.a in before else between.b}
    else:
        names = {name: name for name in between.judges}
    of_the_round = between.earlier is None or (earlier.result.round or UNNAMED_ROUND) == between.a
    if not of_the_round or not set(names.values()) & set(before):
        raise InputError(
            msg(
                "These labels were chosen where '{a}' and '{b}' differ, so the baseline must be a "
                "result of '{a}'.",
                a=between.a,
                b=between.b,
            )
        )
    error = (1 - policy.confidence) / len(names)
    judges = {
        name: _judge_audit(earlier, new, labels, name, was, error)
        for name, was in names.items()
        if was in before
    }
    left_out = [name for name in before if name not in names.values()]
    doubts = [
        msg("{name} has a certificate, and these labels do not audit it.", name=name)
        for name in left_out
        if before[name].certificate
    ]
    outcomes = {judge.outcome for judge in judges.values()} | {"inconclusive" for _ in doubts}
    outcome = next(each for each in _WORST_FIRST if each in outcomes)
    assert new.result.queue is not None
    return AuditResult(
        outcome=outcome,
        alarm=outcome == "alarm",
        baseline=baseline,
        new=series[-1].name,
        confidence=policy.confidence,
        items=ItemCounts(
            earlier=labels.look.count, now=labels.look.count, shared=len(labels.pool.items)
        ),
        judges=judges,
        only_earlier=[name for name in before if name not in new.result.judges],
        only_now=[name for name in new.result.judges if name not in before],
        label_mix={},
        answer_length=None,
        expiring=expiring(earlier, new),
        trend={},
        doubts=doubts,
        notes=[_JUDGE_ALONE],
        between=new.result.queue.between,
    )


def _judge_audit(
    earlier: Findings, new: Findings, labels: BetweenLabels, name: str, was: str, error: float
) -> JudgeAudit:
    found, metric = labels.lead_of(name, error), new.result.main_metrics[0]
    change, judge = found.difference, labels.pool.judges[name]
    one_recording = judge.recorded and not found.differing
    outcome: Outcome = "steady"
    if change.high < 0:
        outcome = "alarm"
    elif -change.low >= AGREEMENT_MARGIN or one_recording:
        outcome = "inconclusive"
    old = next(each for each in earlier.verdicts.judges if each.name == was)
    if labels.between.earlier and judge.asked_on and judge.asked_on < (old.asked_on or ""):
        raise InputError(
            msg(
                "The round '{b}' is older than '{a}'. Name the earlier round first in --between.",
                a=labels.between.a,
                b=labels.between.b,
            )
        )
    models = EarlierAndNow(
        answering_models(earlier.verdicts.table, was), answering_models(new.verdicts.table, name)
    )
    notes = [
        *labels.cautions(found),
        *setting_changes(old.configuration, judge.configuration, "judge"),
    ]
    if models.earlier and models.now and models.earlier != models.now:
        then, now = ", ".join(models.earlier), ", ".join(models.now)
        notes.append(
            msg("The model that answered changed from {then} to {now}.", then=then, now=now)
        )
    return JudgeAudit(
        outcome=outcome,
        reasons=[SAME_VERDICTS] if one_recording else list(_reasons(outcome, found, labels)),
        warnings=list(notes),
        differences={metric: change},
        estimates={metric: EarlierAndNow(None, None)},
        on_shared_items=None,
        slices={},
        worse_slices=[],
        clearly_worse=[metric] if outcome == "alarm" else [],
        newly_failed=[],
        old_replies=0,
        decision=EarlierAndNow(
            earlier.result.judges[was].decision, new.result.judges[name].decision
        ),
        answered_by=models,
        limits={},
    )


def _reasons(outcome: Outcome, found: Lead, labels: BetweenLabels) -> Iterator[Message]:
    change, look = found.difference, labels.look
    loss = written_points("agreement", max(-change.low, 0))
    if outcome == "alarm":
        span = written_span("agreement", change)
        yield msg("Agreement is clearly worse: over all items, a change of {span}.", span=span)
    elif outcome == "steady":
        yield msg("Agreement has fallen by {loss} at most.", loss=loss)
    else:
        yield msg("Agreement could be worse by as much as {loss}.", loss=loss)
        if look.next_count:
            yield to_next_look(len(look.missing), look.next_count)
