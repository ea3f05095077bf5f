"""The human ceiling, and the floor that any judge should beat."""

from dataclasses import asdict
from typing import Any

import numpy as np

from calibrate.core.intervals import Undefined, tidy
from calibrate.metrics.items import Items, Labelled
from calibrate.metrics.measures import agreement_measures
from calibrate.stats.arrays import Floats
from calibrate.stats.raters import Ratings, alt_test, krippendorff_alpha
from calibrate.stats.shares import reference_shares, verdict_shares, vote_counts

_AGREEMENT_METRICS = ("agreement", "kappa", "within_one", "weighted_kappa")
MAX_LISTED_RATERS = 100


def human_ceiling(labelled: Labelled, tail: float) -> dict[str, Any]:
    """Alpha, and each rater scored against the rest just as a judge is scored against all."""
    items, votes = labelled.test, _votes(labelled)
    alpha = krippendorff_alpha(votes, items.groups, graded=items.graded).interval(tail)
    ceiling: dict[str, Any] = {
        "alpha": alpha.to_dict(),
        "raters": len(labelled.rater_names),
        "labels": dict(zip(items.scale.labels, map(tidy, items.human.mean(axis=0)), strict=True)),
        "against_the_rest": None,
        "each_rater": {},
    }
    ratings, others = labelled.ratings.beside_others(votes)
    if not len(others):
        return ceiling
    ceiling["against_the_rest"] = _against_the_rest(items, ratings, others, tail)
    counts = np.bincount(ratings.rater)
    for rater in np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)][:MAX_LISTED_RATERS]:
        own = ratings.rater == rater
        theirs = Ratings(ratings.item[own], ratings.rater[own], ratings.label[own])
        scored = _against_the_rest(items, theirs, others[own], tail)
        ceiling["each_rater"][labelled.rater_names[rater]] = scored
    return ceiling


def _against_the_rest(
    items: Items, ratings: Ratings, others: Floats, tail: float
) -> dict[str, Any]:
    # Several ratings of one item are not independent, so the item is at least their group.
    groups = ratings.item if items.groups is None else items.groups[ratings.item]
    rest = Items(items.scale, ratings.item, reference_shares(others, graded=items.graded), groups)
    return _agreement_figures(
        rest, verdict_shares(ratings.label[:, None], len(items.scale.labels)), tail
    )


def majority_baseline(items: Items, tail: float) -> dict[str, Any]:
    """What a judge gets by always giving people's most common label."""
    label = int(items.human.sum(axis=0).argmax())
    shares = verdict_shares(np.full((len(items), 1), label), len(items.scale.labels))
    return {"label": items.scale.labels[label], "metrics": _agreement_figures(items, shares, tail)}


def stand_in_test(labelled: Labelled, shares: Floats, epsilon: float) -> dict[str, Any]:
    """The alt-test for a judge with these verdict shares on the test items."""
    found = alt_test(
        labelled.ratings, _votes(labelled), shares, epsilon, graded=labelled.test.graded
    )
    if isinstance(found, Undefined):
        return {"winning_rate": None, "advantage": None, "reason": found.reason}
    return asdict(found)


def _votes(labelled: Labelled) -> Floats:
    ratings, items = labelled.ratings, labelled.test
    return vote_counts(ratings.item, ratings.label, len(items), len(items.scale.labels))


def _agreement_figures(items: Items, shares: Floats, tail: float) -> dict[str, Any]:
    evidence = agreement_measures(items, shares)
    return {
        name: evidence[name].interval(tail).to_dict()
        for name in _AGREEMENT_METRICS
        if name in evidence
    }
