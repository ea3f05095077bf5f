"""Everything that a result says of one judge, short of its certificate."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from calibrate._certify import cautions, continuous_scores, reasons
from calibrate._certify.assessment import Assessment, Ruling, assess, gate_results, rule_on
from calibrate._certify.candidates import may_have_share
from calibrate._certify.ensemble_summary import ensemble_summary
from calibrate._certify.escalation import Candidate, search_shares
from calibrate._certify.human_ceiling import alt_test_result
from calibrate.core.arrays import Floats
from calibrate.core.intervals import Interval, tidy
from calibrate.core.messages import quoting_data
from calibrate.core.policy import Policy
from calibrate.core.records import Dataset, JudgeProfile, Verdicts
from calibrate.metrics.calls import Calls
from calibrate.metrics.items import Items, Labelled
from calibrate.metrics.judged import JudgedItems
from calibrate.metrics.measures import evidence_for
from calibrate.metrics.registry import METRICS, held_by
from calibrate.metrics.slices import Slice
from calibrate.results.judge import JudgeResult, SliceResult, WorstSlice
from calibrate.stats.agreement import confusion_mass

_BySlice = Sequence[tuple[Slice, Assessment]]


@dataclass(frozen=True)
class StudyContext:
    """What is the same for every judge of a study."""

    dataset: Dataset
    verdicts: Verdicts
    labelled: Labelled
    slices: Sequence[Slice]
    policy: Policy
    alpha: float
    next_alpha: float
    """What each bound would have at another look."""
    dev_only: bool


def judge_result(
    study: StudyContext, judge: JudgeProfile, on_samples: Calls, untested: str | None
) -> JudgeResult:
    """`untested` says why the order of candidates keeps it from a certificate, if it does."""
    labelled, policy, alpha = study.labelled, study.policy, study.alpha
    on_test = JudgedItems.of(judge, labelled.test, on_samples, study.dataset)
    seen = on_test.seen | (not on_test.seen.any())
    judged = on_test.subset(seen)
    items, calls = judged.items, judged.calls
    overall = assess(judged, policy, alpha)
    by_slice = [
        (part, assess(judged.subset(kept), policy, alpha))
        for part in study.slices
        if (kept := part.kept[seen]).any()
    ]
    must_pass: dict[str | None, Assessment] = {None: overall}
    must_pass |= {part.name: each for part, each in by_slice if part.required}
    look = study.dataset.look
    # Labels are counted only where more of them could lead to a certificate.
    may_grow = not (untested or study.dev_only or not seen.all())
    ruling = rule_on(
        must_pass, study.next_alpha if may_grow and not look else None, grouped=items.design.grouped
    )
    if look and look.missing and ruling.binding_gate and may_grow:
        ruling = replace(ruling, labels_needed=len(look.missing))
    if failures := calls.failure_counts():
        ruling.reasons.append(reasons.about_failures(failures, calls.codes.size))
    if not seen.all():
        ruling = _withheld(ruling, reasons.about_stopping(len(items), len(seen)))
    if study.dev_only:
        ruling = _withheld(ruling, reasons.ON_DEV_ONLY)
    if untested and ruling.decision == "rejected":  # It would fail in its turn too.
        ruling = replace(ruling, reasons=[*ruling.reasons, untested])
    elif untested:
        ruling = _withheld(ruling, untested)
    unattended = escalation = None
    searched = ruling.decision == "certified" or may_have_share(judge.name, policy)
    if policy.escalate and searched and seen.all() and not study.dev_only:
        required = [part for part in study.slices if part.required]
        candidate = Candidate(judged, policy, required, alpha)
        unattended, escalation = search_shares(candidate, must_pass)
    shares = on_test.shares * seen[:, None]
    extras = evidence_for(judged, (name for name in METRICS if METRICS[name].overall_only))
    return JudgeResult(
        decision=ruling.decision,
        reasons=ruling.reasons,
        labels_needed=ruling.labels_needed,
        binding_gate=ruling.binding_gate,
        gates=gate_results(must_pass),
        outside_scope=overall.outside_scope,
        items=len(items),
        stopped=not seen.all(),
        failures=failures,
        metrics=overall.metrics | {name: each.interval(alpha) for name, each in extras.items()},
        confusion=_confusion(labelled.test, shares),
        alt_test=alt_test_result(labelled, shares, policy.alt_test_epsilon),
        unattended=unattended,
        escalation=escalation,
        combined=ensemble_summary(
            judge, study.dataset, study.verdicts, labelled.test, dev_only=study.dev_only
        ),
        suggested_cut_off=continuous_scores.suggested_cut_off(
            labelled, on_samples, study.dev_only, judge
        ),
        measures=continuous_scores.mean_measures(study.verdicts.table, calls, items.design),
        slices=_slice_results(by_slice),
        worst_slice=_worst_slice(by_slice, held_by("min_agreement", items.scale.task)),
        model=judge.model,
        factors=dict(judge.factors),
        usage=judge.usage,
        warnings=[
            *map(quoting_data, judge.warnings),
            *cautions.family_warnings(items, judge),
            *cautions.omission_warnings(calls),
        ],
        certificate=None,
    )


def _withheld(ruling: Ruling, why: str) -> Ruling:
    """No certificate, for a reason other than the gates."""
    if ruling.decision == "certified":
        return replace(ruling, decision="inconclusive", reasons=[why])
    return replace(ruling, reasons=[why, *ruling.reasons])


def _confusion(items: Items, shares: Floats) -> dict[str, dict[str, float]]:
    labels = items.scale.labels
    table = items.design.total(confusion_mass(items.human, shares)).reshape(len(labels), -1)
    return {
        label: dict(zip((*labels, "failure"), map(tidy, row), strict=True))
        for label, row in zip(labels, table, strict=True)
    }


def _slice_results(by_slice: _BySlice) -> dict[str, dict[str, SliceResult]]:
    results: dict[str, dict[str, SliceResult]] = {}
    for part, each in by_slice:
        result = SliceResult(
            items=each.items, gates=gate_results({None: each}), metrics=each.metrics
        )
        results.setdefault(part.column, {})[part.value] = result
    return results


def _worst_slice(by_slice: _BySlice, metric: str) -> WorstSlice | None:
    slices = [
        WorstSlice(column=part.column, value=part.value, metric=metric, **found.to_dict())
        for part, each in by_slice
        if isinstance(found := each.metrics[metric], Interval)
    ]
    return min(slices, key=lambda each: each.estimate, default=None)
