"""Strata, the order of a queue, and its looks."""

import numpy as np
import pytest
from scipy.stats import multivariate_normal, norm

from calibrate.core.errors import InputError
from calibrate.design.looks import chance_of_any, plan_looks
from calibrate.design.queue_order import queue_order
from calibrate.design.strata import Strata, stratify

POOL = 3000


def judges(count=4, pass_rate=0.85, seed=0):
    random = np.random.default_rng(seed)
    truth = random.random(POOL) < pass_rate
    return [(truth ^ (random.random(POOL) < 0.08)).astype(int) for _ in range(count)]


def strata_of(verdicts, **changes):
    return stratify(verdicts, **{"task": "binary", "min_agreement": 0.9, "size": 160} | changes)


def test_items_that_other_judges_dispute_and_the_rare_verdict_are_labelled_more_densely():
    verdicts = judges()
    strata = strata_of(verdicts)
    density = (strata.allocation / strata.sizes)[strata.of_item]
    disputed, passed = np.sum(verdicts, axis=0) == 1, verdicts[0] == 1
    assert strata.fallback is None
    assert density[passed & disputed].min() > density[np.all(verdicts, axis=0)].max()
    assert density[~passed].min() > density[passed].min()
    assert strata.allocation.sum() == pytest.approx(1)


@pytest.mark.parametrize(
    ("verdicts", "changes", "why"),
    [
        (judges(), {"min_agreement": 0.75}, "low_agreement"),
        (judges(), {"min_agreement": None}, "low_agreement"),
        (judges(), {"size": 12}, "too_few_labels"),
        (judges(1), {"task": "pairwise"}, "nothing_to_divide_by"),
        ([np.ones(POOL, dtype=int)] * 2, {}, "nothing_to_divide_by"),
    ],
)
def test_one_stratum_comes_with_its_reason(verdicts, changes, why):
    strata = strata_of(verdicts, **changes)
    assert (strata.fallback, strata.sizes.tolist()) == (why, [POOL])


def test_fewer_labels_get_fewer_strata():
    longer = np.resize([1, -1], POOL)
    counts = [len(strata_of(judges(), size=n, longer=longer).sizes) for n in (20, 40, 60, 200)]
    assert counts == sorted(set(counts))


def test_a_judge_that_contradicts_itself_is_disputed_without_rivals():
    repeats = np.column_stack(judges(3))
    strata = strata_of([repeats])
    steady = repeats.min(axis=1) == repeats.max(axis=1)
    assert not set(strata.of_item[steady]) & set(strata.of_item[~steady])


def test_a_small_required_slice_gets_about_half_of_the_labels():
    members = np.arange(POOL) % 10 == 0
    order = queue_order(strata_of(judges(), size=400, slices=[members]), 400, seed=0)
    assert members[order].mean() == pytest.approx(0.5, abs=0.06)


def test_the_order_gives_each_stratum_five_and_then_follows_the_allocation():
    strata = Strata(np.repeat([0, 1, 2], [2900, 97, 3]), np.array([0.7, 0.2, 0.1]))
    order = queue_order(strata, 183, seed=1)
    assert len(set(order)) == 183
    assert np.bincount(strata.of_item[order[:13]]).tolist() == [5, 5, 3]
    assert np.bincount(strata.of_item[order]).tolist() == [140, 40, 3]
    assert order[:50].tolist() == queue_order(strata, 50, seed=1).tolist()
    assert order.tolist() != queue_order(strata, 183, seed=2).tolist()


def test_labelled_items_fill_their_strata_first_and_change_no_count():
    strata = strata_of(judges())
    labelled = np.random.default_rng(0).random(POOL) < 0.02
    order, plain = queue_order(strata, 320, 0, labelled), queue_order(strata, 320, 0)
    assert strata.of_item[order].tolist() == strata.of_item[plain].tolist()
    assert labelled[order].sum() == labelled.sum()
    for stratum in range(len(strata.sizes)):
        inside = labelled[order][strata.of_item[order] == stratum].tolist()
        assert inside == sorted(inside, reverse=True)


@pytest.mark.parametrize(("confidence", "tries"), [(0.95, 1), (0.95, 3), (0.8, 1), (0.99, 2)])
def test_the_looks_together_stay_just_within_the_error_rate(confidence, tries):
    looks = plan_looks(160, confidence, strata_of(judges()), tries)
    counts = np.array(looks.counts)
    overlap = np.sqrt(np.minimum.outer(counts, counts) / np.maximum.outer(counts, counts))
    never = multivariate_normal(cov=overlap, seed=0).cdf(norm.isf(looks.alphas))
    assert looks.counts == (80, 120, 160, 240, 320)
    assert 0.94 < (1 - never) / ((1 - confidence) / tries) < 0.98
    assert chance_of_any(looks.counts, looks.alphas) == pytest.approx(1 - never, rel=0.01)


def test_no_look_comes_before_the_minimums_or_after_the_pool():
    strata = Strata(np.arange(130) % 12, np.full(12, 1 / 12))
    assert plan_looks(100, 0.95, strata).counts == (75, 100, 130)
    with pytest.raises(InputError, match="from 60 to 130"):
        plan_looks(131, 0.95, strata)
