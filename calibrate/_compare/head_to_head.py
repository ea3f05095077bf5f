"""Two judges side by side on the same items."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from calibrate._compare.changed_items import changed_items
from calibrate._compare.rubric_diff import rubric_diff
from calibrate.core.intervals import advantage, side_of, tidy
from calibrate.core.messages import Message, msg
from calibrate.core.records import JudgeProfile
from calibrate.core.secrets import shown_configuration
from calibrate.data.column_names import SAMPLES
from calibrate.metrics.differences import MetricDifference, difference_apart, difference_in
from calibrate.metrics.judged import JudgedItems
from calibrate.metrics.labels_needed import fewest_that_pass
from calibrate.metrics.measures import comparable, evidence_for
from calibrate.results.changes import differing
from calibrate.results.comparison import AAndB, ComparisonResult, Costs
from calibrate.results.findings import Findings
from calibrate.stats.bounds import Evidence
from calibrate.stats.paired_means import paired_mean
from calibrate.stats.skips import spanning


def head_to_head(findings: Findings, first: str, second: str) -> ComparisonResult:
    """Every difference, with a two-sided interval at the policy's confidence."""
    labelled, confidence = findings.labelled, findings.result.policy.confidence
    alpha = (1 - confidence) / 2
    on_test = findings.judged_on(labelled.test, {first, second})
    readable = on_test if labelled.dev is None else findings.judged_on(labelled.dev, on_test)
    seen = on_test[first].seen & on_test[second].seen
    a, b = on_test[first].subset(seen), on_test[second].subset(seen)
    ours, theirs, design = comparable(a), comparable(b), a.items.design
    metric = findings.result.main_metrics[0]
    lead = _lead(a, b)
    others = [name for name in ours | theirs if name != metric]
    estimates = ours[metric].estimate(design), theirs[metric].estimate(design)
    changes = {metric: MetricDifference(*estimates, lead.interval(alpha))}
    if a.items.has_skips:
        one, other = evidence_for(a), evidence_for(b)
        changes |= {n: difference_apart(n, one.get(n), other.get(n), alpha) for n in others}
    else:
        changes |= {n: difference_in(n, ours.get(n), theirs.get(n), design, alpha) for n in others}
    differences = {name: change.difference for name, change in changes.items()}
    winner = (None, first, second)[side_of(differences[metric])]
    return ComparisonResult(
        a=first,
        b=second,
        items=len(a.items),
        grouped=design.grouped,
        confidence=confidence,
        metric=metric,
        winner=winner,
        winner_decision=findings.result.judges[winner].decision if winner else None,
        labels_needed=_labels_needed(lead, len(a.items), alpha),
        differences=differences,
        estimates={name: AAndB(change.first, change.second) for name, change in changes.items()},
        clearly_worse={
            judge: [name for name, each in differences.items() if advantage(each) == behind]
            for judge, behind in ((first, -1), (second, 1))
        },
        listed_from="test" if labelled.dev is None else "dev",
        warnings=list(_warnings(findings, a, b)),
        **side_by_side(findings, readable[first], readable[second]),
    )


def _lead(a: JudgedItems, b: JudgedItems) -> Evidence:
    """A skipped item may favour either judge, as far as their verdicts differ."""
    gaps, items = a.gated_agreement - b.gated_agreement, a.items
    if items.skipped is None or not items.has_skips:
        return paired_mean(gaps, items.design)
    apart = np.abs(a.shares - b.shares).sum(axis=1) / 2
    ends = (np.where(items.skipped, sign * apart, gaps) for sign in (-1, 1))
    return spanning(*(paired_mean(each, items.design) for each in ends))


def side_by_side(findings: Findings, a: JudgedItems, b: JudgedItems) -> dict[str, Any]:
    """The fields of a comparison that are no statistics, from the items that may be listed."""
    settings = differing(_settings(a.judge), _settings(b.judge))
    return {
        "cost_per_1000": _costs(a.judge.cost_per_1000, b.judge.cost_per_1000),
        "settings": {name: AAndB(one, other) for name, one, other in settings},
        "rubric_diff": rubric_diff(a.judge.configuration, b.judge.configuration),
        "pairwise": a.items.pairwise,
        "slice_columns": _slice_columns(findings, a.judge.name),
        "fixed": changed_items(findings, a, b, b_is_better=True),
        "broken": changed_items(findings, a, b, b_is_better=False),
    }


def failed_calls(*sides: JudgedItems) -> Iterator[Message]:
    for side in sides:
        if failed := sum(side.calls.failure_counts().values()):
            yield msg(
                "{name} gave no verdict in {failed:,} of {calls:,} calls; each counts against it.",
                name=side.judge.name,
                failed=failed,
                calls=side.calls.codes.size,
            )


def _slice_columns(findings: Findings, judge: str) -> list[str]:
    """Labels chosen where two judges differ give no figures by slice, so any column may serve."""
    if findings.dataset.between:
        taken = {*SAMPLES, *findings.result.judges}
        return [column for column in findings.dataset.samples.columns if column not in taken]
    return list(findings.result.judges[judge].slices)


def _costs(a: float | None, b: float | None) -> Costs:
    return Costs(a=a, b=b, difference=None if a is None or b is None else tidy(a - b))


def _settings(judge: JudgeProfile) -> dict[str, Any]:
    """Its factors name the rubric, whose text has a diff of its own."""
    settings = shown_configuration(judge.configuration)
    plain = {k: v for k, v in settings.items() if k not in ("rubric", "factors")}
    return {**plain, **judge.factors}


def _labels_needed(lead: Evidence, items: int, alpha: float) -> int | None:
    def settled(total: int) -> bool:
        return side_of(lead.interval(alpha, total / items)) != 0

    total = None if settled(items) else fewest_that_pass(settled, items + 1)
    return None if total is None else total - items


def _warnings(findings: Findings, a: JudgedItems, b: JudgedItems) -> Iterator[Message]:
    if len(a.items) < len(findings.labelled.test):
        yield msg(
            "A judge was stopped early, so this rests on {seen:,} of the {items:,} items.",
            seen=len(a.items),
            items=len(findings.labelled.test),
        )
    yield from failed_calls(a, b)
    if (judges := len(findings.verdicts.judges)) > 2:
        yield msg(
            "These intervals are for one planned comparison. If you picked these two from the "
            "{judges} judges by their figures, a narrow win may be luck.",
            judges=judges,
        )
