"""The human ceiling, and the floor that any judge should beat."""

import numpy as np

from calibrate.core.arrays import Floats, Ints
from calibrate.core.intervals import Interval, Measured, estimate_of, tidy
from calibrate.core.messages import msg
from calibrate.metrics.items import Items, Labelled
from calibrate.metrics.judged import JudgedItems
from calibrate.metrics.measures import evidence_for
from calibrate.metrics.registry import is_gap, scored_in
from calibrate.results.certificate import RaterLevel
from calibrate.results.judge import AltTest, JudgeResult
from calibrate.results.study import Baseline, HumanCeiling, StudyResult
from calibrate.stats.raters import MIN_ALT_TEST_ITEMS, Ratings, alt_test, krippendorff_alpha
from calibrate.stats.shares import reference_shares

_AGREEMENT_METRICS = ("agreement", "kappa", "within_one", "weighted_kappa")
MAX_LISTED_RATERS = 100


def human_ceiling(labelled: Labelled, alpha: float) -> HumanCeiling:
    """Krippendorff's alpha, and each rater scored against the rest as a judge is against all."""
    items, votes = labelled.test, labelled.votes
    ratings, others = labelled.ratings.beside_others(votes)
    counts, each_rater = np.bincount(ratings.rater), {}
    busiest_first = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    for rater in busiest_first[:MAX_LISTED_RATERS]:
        own = ratings.rater == rater
        theirs = Ratings(ratings.item[own], ratings.rater[own], ratings.label[own])
        each_rater[labelled.rater_names[rater]] = _against_the_rest(
            items, theirs, others[own], alpha
        )
    label_shares = map(tidy, items.design.mean(items.human))
    return HumanCeiling(
        alpha=krippendorff_alpha(votes, graded=items.graded).evidence(items.design).interval(alpha),
        raters=len(labelled.rater_names),
        labels=dict(zip(items.scale.labels, label_shares, strict=True)),
        against_the_rest=_against_the_rest(items, ratings, others, alpha) if len(others) else None,
        each_rater=each_rater,
    )


def rater_level(result: StudyResult, judge: JudgeResult) -> RaterLevel | None:
    """The raters' level on the items that a certificate covers, if the judge was held to it."""
    metrics, task = (judge.partial or judge).metrics, result.decision_scale.task
    gaps = {n: each for n, each in metrics.items() if is_gap(n) and isinstance(each, Interval)}
    if not gaps:
        return None
    return RaterLevel(
        items=gaps["agreement_gap"].n,
        alpha=estimate_of(result.humans.alpha) or 0.0,
        one_rater={
            scored_in(name, task): estimate_of(gap.parts["rater"]) or 0.0
            for name, gap in gaps.items()
        },
    )


def majority_baseline(items: Items, alpha: float) -> Baseline:
    label = int(items.design.total(items.human).argmax())
    metrics = _agreement(items, np.full(len(items), label), alpha)
    return Baseline(label=items.scale.labels[label], metrics=metrics)


def alt_test_result(labelled: Labelled, shares: Floats, epsilon: float) -> AltTest:
    """The alt-test for a judge with these verdict shares on the test items."""
    if labelled.test.design.weighted:
        unweighted = msg("the alt-test has no form for the weighted labels of a queue")
        return AltTest(winning_rate=None, advantage=None, reason=unweighted)
    found = alt_test(labelled.ratings, labelled.votes, shares, epsilon, graded=labelled.test.graded)
    if found is None:
        reason = msg("no rater shares {count} items with other raters", count=MIN_ALT_TEST_ITEMS)
        return AltTest(winning_rate=None, advantage=None, reason=reason)
    return AltTest(winning_rate=found.winning_rate, advantage=found.advantage, raters=found.raters)


def _against_the_rest(
    items: Items, ratings: Ratings, others: Floats, alpha: float
) -> dict[str, Measured]:
    reference = reference_shares(others, graded=items.graded)
    rest = Items(items.scale, ratings.item, reference, items.design.repeated(ratings.item))
    return _agreement(rest, ratings.label, alpha)


def _agreement(items: Items, said: Ints, alpha: float) -> dict[str, Measured]:
    evidence = evidence_for(JudgedItems.always_saying(items, said), _AGREEMENT_METRICS)
    return {name: each.interval(alpha) for name, each in evidence.items()}
