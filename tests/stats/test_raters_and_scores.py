import krippendorff
import numpy as np
import pytest
from scipy.stats import spearmanr
from sklearn.metrics import cohen_kappa_score, roc_auc_score

from calibrate.core.intervals import Undefined
from calibrate.stats import scores
from calibrate.stats.raters import krippendorff_alpha


def noisy_votes(random, items, labels):
    truth = random.integers(labels, size=items)
    chances = 0.7 * np.eye(labels)[truth] + 0.3 / labels
    return random.multinomial(random.integers(1, 5, items), chances).astype(float)


@pytest.mark.parametrize(("labels", "level"), [(2, "nominal"), (3, "nominal"), (5, "interval")])
def test_alpha_matches_the_krippendorff_library(labels, level):
    votes = noisy_votes(np.random.default_rng(labels), 80, labels)
    found = krippendorff_alpha(votes, graded=level == "interval").evidence().interval(0.025)
    expected = krippendorff.alpha(value_counts=votes.astype(int), level_of_measurement=level)
    assert found.estimate == pytest.approx(expected)
    assert found.n == (votes.sum(axis=1) > 1).sum()


def test_alphas_interval_covers_the_truth():
    random = np.random.default_rng(0)
    evidence = (krippendorff_alpha(noisy_votes(random, 60, 2), graded=False) for _ in range(300))
    figures = [each.evidence().interval(0.025, rough=True) for each in evidence]
    assert np.mean([each.low <= 0.7**2 <= each.high for each in figures]) >= 0.94


@pytest.mark.parametrize("votes", [[[1, 0], [0, 1]], [[0, 3], [0, 2]]])
def test_alpha_is_undefined_with_one_rater_or_one_label(votes):
    found = krippendorff_alpha(np.array(votes, float), graded=False).evidence().interval(0.025)
    assert isinstance(found, Undefined)


@pytest.mark.parametrize("digits", [0, 6])
def test_auroc_and_rank_correlation_match_the_libraries_with_and_without_ties(digits):
    random = np.random.default_rng(1)
    grade = random.integers(4, size=300)
    score = random.normal(grade).round(digits)
    passed = (grade >= 2).astype(int)
    auroc = scores.auroc(score, np.eye(2)[passed]).evidence().interval(0.05)
    correlation = scores.rank_correlation(score, np.eye(4)[grade]).evidence().interval(0.05)
    assert auroc.estimate == pytest.approx(roc_auc_score(passed, score))
    assert correlation.estimate == pytest.approx(spearmanr(score, grade).statistic)


def test_aurocs_interval_covers_the_truth():
    random, truth = np.random.default_rng(2), 0.760250  # Two unit normals, one apart.
    labels = random.integers(2, size=(200, 80))
    evidence = (scores.auroc(random.normal(row), np.eye(2)[row]) for row in labels)
    figures = [each.evidence().interval(0.05, rough=True) for each in evidence]
    assert np.mean([each.low <= truth <= each.high for each in figures]) >= 0.89


def test_calibration_error_is_the_mean_gap_within_bands():
    confidence = np.repeat([0.95, 0.65, np.nan], [20, 10, 5])[:, None]
    right = np.repeat([1, 0, 1, 0, 1], [15, 5, 8, 2, 5])[:, None].astype(float)
    found = scores.calibration_error(confidence, right).evidence().interval(0.05)
    assert (found.estimate, found.n) == (pytest.approx((20 * 0.2 + 10 * 0.15) / 30), 30)


def test_the_best_cut_off_is_the_one_that_a_search_finds():
    random = np.random.default_rng(3)
    passed = random.random(120) < 0.7
    score = random.normal(passed, 0.6).round(1)
    best = scores.best_cut_off(score, passed.astype(float))
    assert best.kappa == pytest.approx(
        max(cohen_kappa_score(passed, score >= t) for t in set(score))
    )
    assert best.kappa == pytest.approx(cohen_kappa_score(passed, score >= best.threshold))
