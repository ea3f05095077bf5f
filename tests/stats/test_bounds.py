import numpy as np
import pytest
from scipy.stats import beta

from calibrate.design import tally
from calibrate.design.sampling import SamplingDesign
from calibrate.stats import agreement
from calibrate.stats.bounds import TableEvidence, joint_bounds
from calibrate.stats.means import mean_difference, proportion
from calibrate.stats.shares import verdict_shares


def test_random_draws_reproduce_the_closed_form():
    exact = proportion(np.repeat([1.0, 0.0], [180, 20])).evidence()
    drawn = TableEvidence(exact.tally, exact.statistic, "").interval(0.01)
    assert beta.cdf(drawn.low, 180, 21) == pytest.approx(0.01, rel=0.25)
    assert beta.sf(drawn.high, 181, 20) == pytest.approx(0.01, rel=0.25)


def test_copies_of_an_item_in_one_group_add_no_certainty():
    hits = np.repeat([1.0, 0.0], [45, 5])
    alone = proportion(hits).evidence().interval(0.05)
    copied = (
        proportion(np.repeat(hits, 4))
        .evidence(SamplingDesign(np.repeat(np.arange(50), 4)))
        .interval(0.05)
    )
    assert (copied.low, copied.high, copied.n) == (alone.low, alone.high, 200)


def test_the_unseen_group_is_as_large_as_the_largest():
    design = SamplingDesign(np.maximum(np.arange(100) - 19, 0))
    one_large = proportion(np.ones(100)).evidence(design).interval(0.05)
    assert one_large.low < 0.7 < 0.95 < proportion(np.ones(100)).evidence().interval(0.05).low


@pytest.mark.parametrize("error_rate", [0.004, 0.1])
def test_moments_give_the_bounds_that_exact_draws_give(monkeypatch, error_rate):
    random = np.random.default_rng(0)
    groups = random.integers(400, size=2500)
    human = (random.random(2500) < 0.8).astype(int)
    judge = human ^ (random.random(2500) < error_rate)
    evidence = agreement.kappa(np.eye(2)[human], verdict_shares(judge[:, None], 2))
    evidence = evidence.evidence(SamplingDesign(groups))
    assert not evidence.tally.exact
    by_moments = evidence.interval(0.01)
    monkeypatch.setattr(tally, "MAX_EXACT_GROUPS", 1000)
    exact = evidence.interval(0.01)
    slack = 0.04 * (exact.high - exact.low)
    assert (by_moments.low, by_moments.high) == pytest.approx((exact.low, exact.high), abs=slack)


def test_growth_gives_the_bounds_of_a_larger_sample_at_the_same_rates():
    values = np.repeat([-1, 0, 0.5], [4, 80, 16])
    grown, real = (
        mean_difference(values).evidence().interval(0.05, 5),
        mean_difference(np.tile(values, 5)).evidence().interval(0.05),
    )
    assert (grown.low, grown.high) == pytest.approx((real.low, real.high), abs=0.002)


def test_two_statistics_share_the_budget_only_as_far_as_they_differ():
    table = tally.tally(np.repeat(np.eye(4), 500, axis=0))

    def first(cells):
        return cells[..., 0] / (cells[..., 0] + cells[..., 1])

    def second(cells):
        return cells[..., 2] / (cells[..., 2] + cells[..., 3])

    alike, apart = (joint_bounds(table, [first, other], 0.05)[0][0] for other in (first, second))
    assert beta.cdf(alike, 500, 501) == pytest.approx(0.05, rel=0.2)
    assert beta.cdf(apart, 500, 501) == pytest.approx(0.025, rel=0.25)
