"""A whole study: every judge measured, gated and decided, as the content of result.json."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from calibrate._certify import cautions, continuous_scores, human_ceiling, reasons
from calibrate._certify.assessment import Assessment, assess, decide
from calibrate._certify.ensemble_summary import combined_entry
from calibrate._certify.escalation import NO_ESCALATION, Candidate, escalation_entries
from calibrate._certify.preflight import perfect_judge_warning
from calibrate.core.errors import InputError
from calibrate.core.intervals import Interval, tidy
from calibrate.core.policy import Policy
from calibrate.core.records import Dataset, History, JudgeProfile, Verdicts
from calibrate.metrics.calls import Calls, calls_by_judge
from calibrate.metrics.gates import Budget
from calibrate.metrics.items import Labelled, labelled_items
from calibrate.metrics.slices import Slice, find_slices
from calibrate.stats.agreement import confusion
from calibrate.stats.arrays import Flags
from calibrate.stats.shares import verdict_shares

RESULT_FORMAT = 1


@dataclass(frozen=True)
class _Study:
    dataset: Dataset
    verdicts: Verdicts
    labelled: Labelled
    slices: Sequence[Slice]
    policy: Policy
    budget: Budget
    next_look: Budget
    dev_only: bool


def analyse(
    dataset: Dataset,
    verdicts: Verdicts,
    policy: Policy,
    *,
    slices: Sequence[str] = (),
    history: History | None = None,
) -> dict[str, Any]:
    """Hold every judge against the policy. The same inputs give the same figures."""
    if not verdicts.judges:
        raise InputError("There is no judge to certify: the verdicts are empty.")
    history = history or History()
    labelled = labelled_items(dataset)
    items = labelled.test
    budget = Budget.of(policy, len(verdicts.judges), history)
    parts = find_slices(dataset.samples, items, slices, policy)
    next_look = replace(budget, looks=max(policy.looks, history.looks + 1))
    study = _Study(dataset, verdicts, labelled, parts, policy, budget, next_look, history.dev_only)
    judges = {
        judge.name: _judge_entry(study, judge, calls)
        for judge, calls in calls_by_judge(dataset, verdicts)
    }
    ceiling = human_ceiling.human_ceiling(labelled, (1 - policy.confidence) / 2)
    warnings = [
        *dataset.warnings,
        *verdicts.warnings,
        *cautions.design_warnings(dataset, labelled, policy, history),
        *cautions.ceiling_warnings(ceiling, items, policy),
    ]
    if not any(entry["decision"] == "certified" for entry in judges.values()):
        must_pass = [items, *(items.subset(part.kept) for part in parts if part.required)]
        warnings += filter(None, [perfect_judge_warning(must_pass, policy, budget.tail)])
    return {
        "format": RESULT_FORMAT,
        "task": dataset.scale.task,
        "items": len(items),
        "groups": None if items.groups is None else len(np.unique(items.groups)),
        "dev_items": 0 if labelled.dev is None else len(labelled.dev),
        "unlabelled": labelled.unlabelled,
        "scale": str(dataset.scale),
        "pass_at": dataset.pass_at,
        "policy": policy.model_dump(mode="json"),
        "error_budget": {"judges": budget.judges, "looks": budget.looks, "per_bound": budget.tail},
        "round": history.round,
        "recommended": _recommended(judges),
        "humans": ceiling,
        "baseline": human_ceiling.majority_baseline(items, budget.tail),
        "judges": judges,
        "conditions": cautions.conditions(dataset, labelled, budget),
        "warnings": list(dict.fromkeys(warnings)),
    }


def _judge_entry(study: _Study, judge: JudgeProfile, on_samples: Calls) -> dict[str, Any]:
    labelled, policy, tail = study.labelled, study.policy, study.budget.tail
    on_test = on_samples.take(labelled.test.rows)
    seen = _seen(study, judge)
    items, calls = labelled.test.subset(seen), on_test.take(seen)
    overall = assess(items, calls, judge, policy, tail)
    by_slice = [
        (part, assess(items.subset(kept), calls.take(kept), judge, policy, tail))
        for part in study.slices
        if (kept := part.kept[seen]).any()
    ]
    required = {part.name: each for part, each in by_slice if part.required}
    entry = decide(overall, required, study.next_look.tail, grouped=items.groups is not None)
    failures = calls.failure_counts()
    if failures:
        entry["reasons"].append(reasons.about_failures(failures, calls.codes.size))
    if not seen.all():
        _withhold(entry, reasons.about_stopping(len(items), len(seen)))
    if study.dev_only:
        _withhold(entry, reasons.DEV_ONLY)
    escalation: Mapping[str, Any] = NO_ESCALATION
    if policy.escalate and seen.all() and not study.dev_only:
        must_pass = [part for part in study.slices if part.required]
        candidate = Candidate(judge, items, calls, policy, must_pass, tail)
        escalation = escalation_entries(candidate, overall, entry)
    labels = items.scale.labels
    shares = verdict_shares(on_test.codes, len(labels)) * seen[:, None]
    extras = continuous_scores.score_measures(items, labelled.grades[seen], calls)
    figures = {**overall.figures, **{name: each.interval(tail) for name, each in extras.items()}}
    return entry | {
        "items": len(items),
        "stopped": not seen.all(),
        "failures": failures,
        "metrics": {name: figure.to_dict() for name, figure in figures.items()},
        "confusion": {
            label: dict(zip((*labels, "failure"), map(tidy, row), strict=True))
            for label, row in zip(labels, confusion(labelled.test.human, shares), strict=True)
        },
        "alt_test": human_ceiling.stand_in_test(labelled, shares, policy.alt_test_epsilon),
        **escalation,
        "combined": combined_entry(judge, study.dataset, study.verdicts, labelled.test),
        "suggested_cut_off": continuous_scores.suggested_cut_off(
            labelled, on_samples, study.dev_only
        ),
        "measures": continuous_scores.mean_measures(study.verdicts.table, calls),
        **_slice_entries(by_slice, "within_one" if items.graded else "agreement"),
        "model": judge.model,
        "factors": dict(judge.factors),
        "usage": dict(judge.usage) or None,
        "warnings": [
            *judge.warnings,
            *cautions.kinship_warnings(items, judge),
            *cautions.omission_warnings(calls),
        ],
    }


def _seen(study: _Study, judge: JudgeProfile) -> Flags:
    """The test items that count for a judge: all of them, unless it was stopped early."""
    everything = np.ones(len(study.labelled.test), dtype=bool)
    if judge.stopped_after is None:
        return everything
    ids = study.dataset.samples["id"].iloc[study.labelled.test.rows]
    seen = ids.isin(judge.stopped_after).to_numpy(dtype=bool)
    return seen if seen.any() else everything


def _withhold(entry: dict[str, Any], why: str) -> None:
    """Items that were chosen or tuned on by looking at them can certify nothing."""
    if entry["decision"] == "certified":
        entry.update(decision="inconclusive", reasons=[])
    entry["reasons"].insert(0, why)


def _slice_entries(by_slice: Sequence[tuple[Slice, Assessment]], metric: str) -> dict[str, Any]:
    slices: dict[str, dict[str, Any]] = {}
    worst: dict[str, Any] | None = None
    for part, each in by_slice:
        slices.setdefault(part.column, {})[part.value] = each.to_dict()
        figure = each.figures[metric]
        if isinstance(figure, Interval) and (worst is None or figure.estimate < worst["estimate"]):
            worst = {"column": part.column, "value": part.value, "metric": metric}
            worst |= figure.to_dict()
    return {"slices": slices, "worst_slice": worst}


def _recommended(judges: Mapping[str, Mapping[str, Any]]) -> str | None:
    """The cheapest certified judge; among equals, or with no prices, the one that agrees most."""

    def rank(name: str) -> tuple[float, float, str]:
        metrics, cost = judges[name]["metrics"], (judges[name]["usage"] or {}).get("cost_per_1000")
        return float("inf") if cost is None else cost, -metrics["agreement"]["estimate"], name

    certified = [name for name, entry in judges.items() if entry["decision"] == "certified"]
    return min(certified, key=rank, default=None)
