"""A quick cut of the simulation in benchmarks/guarantee."""

import numpy as np
import pytest
from scipy.stats import binom

from benchmarks.guarantee.planted import judge_entries
from benchmarks.guarantee.tables import NEVER_CERTIFIED, UNBIASED, planted
from benchmarks.guarantee.trials import Setting, false_certification, power
from benchmarks.guarantee.worlds import World

STUDIES = 80


@pytest.mark.parametrize(
    "setting",
    [
        Setting(World("binary", "agreement", "opposite", 0.5), 50),
        Setting(World("binary", "kappa", "lenient", 0.9), 50, limit=0.8),
        Setting(World("binary", "agreement", "opposite", 0.9, grouped=True), 200),
        Setting(World("binary", "agreement", "failure", 0.5), 200, looks=3),
        Setting(World("graded", "weighted_kappa", "opposite", 0.9), 50),
        Setting(World("pairwise", "length_bias", "side", 0.5), 200),
    ],
    ids=lambda setting: f"{setting.world.gate}-{setting.world.fault}-{setting.items}",
)
def test_a_judge_that_just_misses_is_seldom_certified(setting):
    rates = false_certification(setting, STUDIES)
    assert rates["calibrate"].alone <= 0.06
    assert rates["calibrate"].of_twelve <= binom.ppf(0.99, STUDIES, 0.05) / STUDIES
    assert rates["point estimate"].of_twelve > 0.9


def test_a_kappa_of_eight_tenths_is_usually_certified_on_100_items():
    setting = Setting(World("binary", "kappa", "opposite", 0.5), 100)
    assert setting.world.truth(setting.world.rate_for(0.6) / 2) == pytest.approx(0.8)
    assert power(setting, 400).alone >= 0.75


@pytest.mark.parametrize("make", NEVER_CERTIFIED)
@pytest.mark.parametrize("items", [200, 3000])
def test_judges_that_only_look_good_are_not_certified(make, items):
    assert "certified" not in {entry["decision"] for entry in judge_entries(make, items, 4)}


@pytest.mark.parametrize("metric", ["position_bias", "length_bias", "self_preference"])
@pytest.mark.parametrize(("size", "status"), [(0, "passed"), (0.05, "passed"), (0.2, "failed")])
def test_a_planted_bias_is_measured_at_its_size(metric, size, status):
    (entry,) = judge_entries(planted(metric, size), 4000, 1)
    assert entry["metrics"][metric]["estimate"] == pytest.approx(size, abs=0.025)
    assert entry["gates"][metric] == status


@pytest.mark.parametrize("make", UNBIASED)
def test_an_unbiased_judge_raises_no_alarm_though_one_measure_alone_would(make):
    (entry,) = judge_entries(make, 6000, 1)
    bias = entry["metrics"]["length_bias"]
    assert np.max([bias["excess"]["low"], bias["controlled"]["low"]]) > 0.04
    assert bias["estimate"] == pytest.approx(0, abs=0.015)
