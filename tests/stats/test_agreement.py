import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn.metrics import accuracy_score, cohen_kappa_score, confusion_matrix, recall_score

from calibrate.core.intervals import Undefined
from calibrate.stats import agreement
from calibrate.stats.shares import FAILED, reference_shares, verdict_shares


def shares(human, judge, labels):
    return np.eye(labels)[human], verdict_shares(np.array(judge)[:, None], labels)


@st.composite
def tables(draw, lowest=0):
    labels = draw(st.integers(2, 6))
    pair = st.tuples(st.integers(0, labels - 1), st.integers(lowest, labels - 1))
    human, judge = zip(*draw(st.lists(pair, min_size=1, max_size=40)), strict=True)
    return list(human), list(judge), labels


@given(tables(lowest=FAILED))
def test_kappa_and_agreement_match_scikit_learn_with_failure_as_a_category(table):
    human, judge, labels = table
    found = agreement.kappa(*shares(*table)).evidence().interval(0.05, rough=True)
    if len({*human, *judge}) == 1:
        assert isinstance(found, Undefined)
        return
    assert found.estimate == pytest.approx(cohen_kappa_score(human, judge), abs=1e-9)
    assert -1 <= found.low <= found.estimate <= found.high <= 1
    agreed = agreement.agreement(*shares(*table)).evidence().interval(0.05)
    assert agreed.estimate == pytest.approx(accuracy_score(human, judge))
    expected = confusion_matrix(human, judge, labels=[*range(labels), FAILED])[:-1]
    assert agreement.confusion_mass(*shares(*table)).sum(0).tolist() == expected.ravel().tolist()


@given(tables().filter(lambda table: len({*table[0], *table[1]}) > 1))
def test_weighted_kappa_takes_its_distances_from_the_declared_scale(table):
    human, judge, labels = table
    expected = cohen_kappa_score(human, judge, labels=range(labels), weights="quadratic")
    found = agreement.kappa(*shares(*table), weighted=True).evidence().interval(0.05, rough=True)
    assert found.estimate == pytest.approx(expected, abs=1e-9)


def test_a_failure_lies_at_the_largest_distance_in_weighted_kappa():
    found = (
        agreement.kappa(*shares([0, 1, 2], [0, FAILED, 2], 3), weighted=True)
        .evidence()
        .interval(0.05)
    )
    observed, by_chance = 1 / 3, (1.25 + 3 + 1.25) / 9
    assert found.estimate == pytest.approx(1 - observed / by_chance)


def test_recall_matches_scikit_learn():
    human, judge = np.random.default_rng(0).integers(2, size=(2, 200))
    for label in (0, 1):
        found = agreement.recall(*shares(human, judge, 2), label).evidence().interval(0.05)
        assert found.estimate == pytest.approx(recall_score(human, judge, pos_label=label))
        assert found.n == (human == label).sum()


@pytest.mark.parametrize(("hits", "items"), [(0, 10), (45, 50), (50, 50), (930, 1000)])
def test_bounds_on_a_proportion_are_clopper_pearson(hits, items):
    found = agreement.agreement(*shares([1] * items, [1] * hits + [0] * (items - hits), 2))
    found = found.evidence()
    expected = binomtest(hits, items).proportion_ci(1 - 2 * 0.004)
    assert (found.interval(0.004).low, found.interval(0.004).high) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("votes", "graded", "expected"),
    [
        ([1, 2], False, [0, 1]),
        ([2, 2], False, [0.5, 0.5]),
        ([1, 1, 1], False, [1 / 3] * 3),
        ([2, 0, 1, 1, 1], True, [0, 0, 1, 0, 0]),
        ([1, 0, 0, 1, 0], True, [0.5, 0, 0, 0.5, 0]),
    ],
)
def test_the_reference_is_the_majority_or_the_median_and_ties_share(votes, graded, expected):
    assert reference_shares(np.array([votes], float), graded=graded)[0] == pytest.approx(expected)
