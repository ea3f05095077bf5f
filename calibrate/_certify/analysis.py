"""A whole study: every judge measured, gated and decided."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from calibrate._certify import cautions, queued
from calibrate._certify.between import without_decisions
from calibrate._certify.candidates import in_turn, why_not_tested
from calibrate._certify.certificates import with_certificates
from calibrate._certify.human_ceiling import human_ceiling, majority_baseline
from calibrate._certify.judge_result import StudyContext, judge_result
from calibrate._certify.planted import with_planted
from calibrate._certify.preflight import perfect_judge_warning
from calibrate.core.errors import InputError
from calibrate.core.intervals import estimate_of
from calibrate.core.messages import msg, quoting_data
from calibrate.core.policy import Policy, check_candidates
from calibrate.core.records import Dataset, History, Verdicts
from calibrate.design.error_budget import ErrorBudget
from calibrate.metrics.calls import calls_by_judge
from calibrate.metrics.items import labelled_items
from calibrate.metrics.slices import find_slices
from calibrate.queues.progress import knowing_pool
from calibrate.results.findings import Findings
from calibrate.results.judge import JudgeResult
from calibrate.results.study import RESULT_FORMAT, StudyResult, Tries
from calibrate.rubrics.questions import other_question_warnings


def analyse(
    dataset: Dataset,
    verdicts: Verdicts,
    policy: Policy,
    *,
    slices: Sequence[str] = (),
    history: History | None = None,
) -> Findings:
    """Hold every judge against the policy, and give a certificate to each that passes."""
    if not verdicts.judges:
        raise InputError(msg("There is no judge to certify: the verdicts are empty."))
    check_candidates(policy, [judge.name for judge in verdicts.judges])
    history = history or History()
    if dataset.between:
        return without_decisions(dataset, verdicts, policy, history)
    dataset, changed = knowing_pool(dataset, verdicts, policy)
    if changed:
        history = replace(history, other_judges=max(history.other_judges, 1))
    look = dataset.look
    notices = [
        *map(quoting_data, (*dataset.warnings, *verdicts.warnings)),
        *(queued.queue_warnings(dataset, look, policy, changed=changed) if look else ()),
    ]
    if look and not look.count:
        waiting = queued.before_first_look(dataset, verdicts, policy, history, notices)
        return Findings(waiting, dataset, verdicts)
    labelled = labelled_items(dataset)
    items = labelled.test
    budget = ErrorBudget.of(policy, len(verdicts.judges), history)
    parts = find_slices(dataset.samples, items, slices, policy)
    alpha = queued.look_alpha(look, budget) if look else budget.alpha
    next_look = budget.at_next_look(history)
    study = StudyContext(
        dataset, verdicts, labelled, parts, policy, alpha, next_look.alpha, history.dev_only
    )
    judges = _decided(study)
    ceiling = human_ceiling(labelled, (1 - policy.confidence) / 2)
    warnings = [
        *notices,
        *cautions.design_warnings(dataset, labelled, policy, history),
        *other_question_warnings(dataset, verdicts.judges),
        *cautions.ceiling_warnings(ceiling, items, policy),
    ]
    usable = any(judge.certified or judge.unattended for judge in judges.values())
    if not (look or usable or history.dev_only):
        warnings += filter(None, [perfect_judge_warning(items, parts, policy, budget.alpha)])
    result = StudyResult(
        format=RESULT_FORMAT,
        task=dataset.scale.task,
        items=len(items),
        groups=items.design.group_count(),
        dev_items=0 if labelled.dev is None else len(labelled.dev),
        unlabelled=labelled.unlabelled,
        scale=str(dataset.scale),
        pass_at=dataset.pass_at,
        policy=Policy.model_validate(policy.model_dump()),  # So that its defaults are written too.
        error_budget=Tries(judges=budget.judges, looks=budget.looks, per_bound=alpha),
        round=history.round,
        recommended=_recommended(judges),
        humans=ceiling,
        baseline=majority_baseline(items, alpha),
        judges=judges,
        conditions=cautions.conditions(dataset, labelled, policy, budget),
        warnings=list(dict.fromkeys(warnings)),
    )
    if look:
        result = result.model_copy(update={"queue": queued.progress(dataset, look)})
    return Findings(with_certificates(result, dataset, verdicts, history), dataset, verdicts)


def _decided(study: StudyContext) -> dict[str, JudgeResult]:
    verdicts, policy = study.verdicts, study.policy
    decided: dict[str, JudgeResult] = {}
    by_turn = replace(verdicts, judges=in_turn(verdicts.judges, policy))
    for judge, calls in calls_by_judge(study.dataset, by_turn):
        untested = None if study.dev_only else why_not_tested(judge.name, policy, decided)
        found = judge_result(study, judge, calls, untested)
        data = study.dataset, verdicts
        decided[judge.name] = with_planted(found, judge, calls, study.labelled, data)
    return {judge.name: decided[judge.name] for judge in verdicts.judges}


def _recommended(judges: Mapping[str, JudgeResult]) -> str | None:
    """The cheapest certified judge; among equals, or with no prices, the one that agrees most."""

    def rank(name: str) -> tuple[float, float, str]:
        cost, agreement = judges[name].cost_per_1000, estimate_of(judges[name].metrics["agreement"])
        return float("inf") if cost is None else cost, -(agreement or 0), name

    return min((name for name in judges if judges[name].certified), key=rank, default=None)
