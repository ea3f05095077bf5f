"""Trying a queue out before anyone labels."""

from dataclasses import replace

import numpy as np
import pytest

from calibrate._plan.pools import ImaginedPool, RealPool
from calibrate._plan.queue_power import queue_power
from calibrate.core.policy import Policy
from calibrate.core.scales import BINARY, PAIRWISE, Scale


@pytest.mark.parametrize("scale", [BINARY, PAIRWISE, Scale.parse("1-5")])
def test_imagined_labels_give_the_candidate_the_accuracy_that_was_asked_for(scale):
    random = np.random.default_rng(0)
    pool = ImaginedPool(scale, 0.95, 0.85, judges=4, items=40_000)(random)
    assert pool.candidate.agreement.mean() == pytest.approx(0.95, abs=0.004)
    truth = pool.candidate.items.human.argmax(axis=1)
    assert np.mean(pool.rivals[0] == truth) == pytest.approx(0.89, abs=0.005)
    for rivals in (pool.rivals, ()):
        again = RealPool(replace(pool, rivals=rivals), 0.97)(random)
        assert again.candidate.agreement.mean() == pytest.approx(0.97, abs=0.004)


def test_failed_calls_in_a_real_pool_are_among_its_errors():
    random = np.random.default_rng(0)
    pool = ImaginedPool(BINARY, 0.95, items=40_000)(random)
    pool.candidate.calls.codes[::25] = -1
    agreement = [RealPool(pool, asked)(random).candidate.agreement.mean() for asked in (0.94, 0.99)]
    assert agreement == pytest.approx([0.94, 0.96], abs=0.004)


def test_power_grows_with_the_labels_and_names_what_is_in_the_way():
    pools = ImaginedPool(BINARY, 0.95, 0.85, judges=4)
    few, enough = (queue_power(pools, Policy(), size, studies=20) for size in (50, 200))
    assert few.by_size < 0.2 < 0.75 < enough.by_size <= enough.by_last_look
    assert (enough.last_look, enough.fallback) == (400, None)
    kappa_only = Policy(min_agreement=None, min_kappa=0.9)
    hopeless = queue_power(
        RealPool(pools(np.random.default_rng(0)), 0.95), kappa_only, 200, studies=5
    )
    assert (hopeless.by_last_look, hopeless.binding_gate) == (0, "kappa")
    assert hopeless.fallback == "low_agreement"
