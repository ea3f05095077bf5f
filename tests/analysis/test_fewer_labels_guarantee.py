"""A quick cut of `benchmarks.fewer_labels`."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom

from benchmarks.fewer_labels import trials
from benchmarks.fewer_labels.real_sets import RealSet
from benchmarks.fewer_labels.settings import FALSE_SETTINGS, TARGETS
from calibrate._plan.pools import ImaginedPool
from calibrate._plan.queue_power import QueuedStudy, queue_power
from calibrate.core.policy import Policy
from calibrate.core.scales import BINARY

SETTINGS = {(each.name, each.metric): each for each in FALSE_SETTINGS}
STUDIES = 80
MOST = binom.isf(0.01, STUDIES, 0.05) / STUDIES


@pytest.mark.parametrize(
    "key",
    [
        ("Blind spot", "agreement"),
        ("85% pass", "length_bias"),
        ("Groups of 1 to 6", "agreement"),
        ("Half of the errors skipped", "agreement"),
    ],
)
def test_a_judge_that_just_misses_is_seldom_certified_at_any_look(key):
    assert SETTINGS[key].false_rate(STUDIES).rate <= MOST


def test_the_simulation_catches_skipped_items_being_left_out(monkeypatch):
    def without_skips(judged, names, real=trials.evidence_for):
        kept = judged.subset(~judged.items.skipped)
        return real(replace(kept, items=replace(kept.items, skipped=None)), names)

    monkeypatch.setattr(trials, "evidence_for", without_skips)
    monkeypatch.setattr(trials, "_could_pass", lambda *look: True)
    assert SETTINGS["Half of the errors skipped", "agreement"].false_rate(20).rate > 0.3


def test_a_good_judge_is_usually_certified_by_the_target_size():
    judges, shared, pass_rate, size = TARGETS[0]
    pools = ImaginedPool(BINARY, 0.95, pass_rate, judges, shared)
    assert queue_power(pools, Policy(), size, studies=50).by_size >= binom.ppf(0.02, 50, 0.8) / 50


def test_a_pool_resampled_from_a_labelled_set_can_be_queued(tmp_path):
    ids, labels = [f"q{n}" for n in range(40)], ["pass", "fail"] * 20
    samples = pd.DataFrame({"id": ids, "question": ids, "answer": ids})
    samples.to_json(tmp_path / "samples.jsonl", orient="records", lines=True)
    pd.DataFrame({"id": ids, "label": labels}).to_csv(tmp_path / "labels.csv", index=False)
    verdicts = pd.DataFrame({"id": ids, "judge": "j", "verdict": labels})
    verdicts.to_csv(tmp_path / "verdicts.csv", index=False)

    population = RealSet(".", "j", ("agreement",)).population(tmp_path)
    study = QueuedStudy.drawn(population.pool(300, np.random.default_rng(0)), Policy(), 100, 0)
    [judged] = study.labelled(100)
    assert judged.items.human.argmax(axis=1).tolist() == judged.calls.codes[:, 0].tolist()
    assert len(judged.items) == 100
