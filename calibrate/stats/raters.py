"""How well the raters agree with each other, and whether a judge could stand in for one."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr

from calibrate.core import undefined
from calibrate.core.arrays import Floats, Ints
from calibrate.core.intervals import tidy
from calibrate.stats.agreement import label_distances
from calibrate.stats.measurement import Measurement

MIN_ALT_TEST_ITEMS = 30
_ALT_TEST_LEVEL = 0.05


@dataclass(frozen=True)
class Ratings:
    """One entry for each label that a rater gave an item."""

    item: Ints
    rater: Ints
    label: Ints

    def beside_others(self, votes: Floats) -> tuple["Ratings", Floats]:
        """The ratings of items that others rated too, and those others' votes."""
        shared = np.bincount(self.item)[self.item] > 1
        kept = Ratings(self.item[shared], self.rater[shared], self.label[shared])
        return kept, votes[kept.item] - np.eye(votes.shape[1])[kept.label]


@dataclass(frozen=True)
class AltTestResult:
    """The alternative annotator test (Calderon, Reichart and Dror, 2025)."""

    winning_rate: float
    """The share of raters that the judge could replace."""
    advantage: float
    """The mean share of items on which the judge does at least as well as the rater."""
    raters: int


def krippendorff_alpha(votes: Floats, *, graded: bool) -> Measurement:
    """Krippendorff's alpha from each item's votes: interval on grades, otherwise nominal."""
    labels = votes.shape[1]
    raters = votes.sum(axis=1)
    pairs = votes[:, :, None] * (votes[:, None, :] - np.eye(labels))
    coincidences = pairs.reshape(len(votes), -1) / np.maximum(raters - 1, 1)[:, None]
    mass = np.abs(coincidences)
    distance = label_distances(labels, graded=graded)
    small_sample = 1 - 1 / max(mass.sum(), 1)

    def statistic(tables: Floats) -> Floats:
        square = tables.reshape(*tables.shape[:-1], labels, labels)
        margins = (square.sum(axis=-1) + square.sum(axis=-2)) / 2
        expected = ((margins @ distance) * margins).sum(axis=-1) / margins.sum(axis=-1)
        return np.asarray(1 - small_sample * (tables @ distance.ravel()) / expected)

    why = undefined.CONSTANT_RATINGS if mass.any() else undefined.ONE_RATER
    return Measurement(mass, {"alpha": statistic}, why)


def alt_test(
    ratings: Ratings, votes: Floats, judge: Floats, epsilon: float, *, graded: bool
) -> AltTestResult | None:
    """Leave each rater out, and score that rater and the judge against the rest.

    A tie counts for both, and a failed call for the rater alone. Items that the judge did not see
    have no share in `judge` and are left out. None if no rater has enough items.
    """
    ratings, others = ratings.beside_others(votes)
    calls = judge[ratings.item]
    seen = calls.sum(axis=1) > 0
    loss = (others @ label_distances(votes.shape[1], graded=graded)).round(9)
    own_loss = np.take_along_axis(loss, ratings.label[:, None], axis=1)
    judge_wins = (calls[:, :-1] * (loss <= own_loss)).sum(axis=1)
    lead = (calls[:, :-1] * (loss >= own_loss)).sum(axis=1) + calls[:, -1] - judge_wins

    items = np.bincount(ratings.rater, seen)
    tested = items >= MIN_ALT_TEST_ITEMS
    if not tested.any():
        return None
    items = items[tested]
    advantage, mean, square = (
        np.bincount(ratings.rater, values)[tested] / items for values in (judge_wins, lead, lead**2)
    )
    error = np.sqrt(np.maximum(square - mean**2, 1e-24) / (items - 1))
    beaten = _benjamini_yekutieli(np.asarray(stdtr(items - 1, (mean - epsilon) / error)))
    return AltTestResult(tidy(beaten / len(items)), tidy(advantage.mean()), len(items))


def _benjamini_yekutieli(p_values: Floats) -> int:
    # Imported here: scipy.stats takes most of a second, and most studies have one rater.
    from scipy.stats import false_discovery_control

    return int((false_discovery_control(p_values, method="by") <= _ALT_TEST_LEVEL).sum())
