"""A queue favours hard items, so every figure from its labels needs their weights."""

import numpy as np
import pandas as pd
import pytest

import calibrate
from tests.queues.pools import POLICY, pool

SAMPLES, VERDICTS, TRUTH = pool()


@pytest.fixture(scope="module")
def queue():
    return calibrate.label_queue(SAMPLES, VERDICTS, size=160, policy=POLICY)


def labels_of(queue, count=160):
    ids = queue.ids[:count]
    return pd.DataFrame({"id": ids, "label": TRUTH[ids].to_numpy(), "queue": queue.name})


def certified(queue, verdicts=VERDICTS, labels=None):
    labels = labels_of(queue) if labels is None else labels
    return calibrate.certify(SAMPLES, labels, verdicts, policy=POLICY, queue=queue)


def weighted_mean(queue, values):
    """By the textbook: each stratum's mean, times its share of the pool."""
    stratum = pd.Series(queue.strata, queue.pool)
    means = values[queue.ids[:160]].groupby(stratum).mean()
    return (means * stratum.value_counts(normalize=True)).sum()


def is_right(judge, verdicts=VERDICTS):
    return verdicts[verdicts["judge"] == judge].set_index("id")["verdict"] == TRUTH


def test_a_comparison_is_weighted(queue):
    found = calibrate.compare(certified(queue), "good", "b").to_dict()["differences"]["agreement"]
    gap = is_right("good").astype(int) - is_right("b")
    assert found["estimate"] == pytest.approx(weighted_mean(queue, gap))
    assert found["low"] < gap.mean() < found["high"]
    assert gap[queue.ids[:160]].mean() != pytest.approx(found["estimate"])


def test_skipped_items_widen_a_comparison_both_ways(queue):
    labels = labels_of(queue)
    differ = labels["id"].map(is_right("good") != is_right("b"))
    labels.loc[np.flatnonzero(differ)[:8], "label"] = "skip"
    whole, skipped = (
        calibrate.compare(certified(queue, labels=each), "good", "b").to_dict()["differences"]
        for each in (None, labels)
    )
    for metric in ("agreement", "kappa"):
        assert skipped[metric]["low"] < whole[metric]["low"]
        assert skipped[metric]["high"] >= whole[metric]["high"]


def test_a_pass_rate_is_weighted_and_needs_its_queue(queue):
    labels, verdicts = labels_of(queue), VERDICTS[VERDICTS["judge"] == "good"]
    found = calibrate.estimate(labels, verdicts, queue=queue)
    assert found.estimate == pytest.approx(weighted_mean(queue, TRUTH == "pass"))
    assert found.low < (TRUTH == "pass").mean() < found.high
    with pytest.raises(calibrate.InputError, match="chosen by the queue"):
        calibrate.estimate(labels, verdicts)
    with pytest.raises(calibrate.InputError, match="baseline"):
        calibrate.estimate(labels, verdicts, queue=queue, baseline=verdicts)


def test_an_audit_of_a_queue_against_a_random_sample_sees_no_change_that_is_not_there(queue):
    random = TRUTH[~TRUTH.index.isin(queue.ids)][:400].rename_axis("id").reset_index(name="label")
    later = calibrate.certify(SAMPLES, random, VERDICTS, policy=POLICY)
    found = calibrate.audit(later, certified(queue)).to_dict()
    earlier = found["judges"]["b"]["estimates"]["agreement"]["earlier"]
    assert earlier == pytest.approx(weighted_mean(queue, is_right("b")))
    assert not found["alarm"]
    assert not found["label_mix"]["pass"]["changed"]


def test_an_audit_on_one_queue_is_paired_and_weighted(queue):
    fresh = VERDICTS.assign(explanation="Asked again.").reset_index(drop=True)
    worse = (fresh["judge"] == "good") & (np.random.default_rng(0).random(len(fresh)) < 0.3)
    fresh.loc[worse, "verdict"] = fresh["verdict"].map({"pass": "fail", "fail": "pass"})
    found = calibrate.audit(certified(queue, fresh), certified(queue)).to_dict()["judges"]["good"]
    change = is_right("good", fresh).astype(int) - is_right("good")
    assert found["outcome"] == "alarm"
    assert found["differences"]["agreement"]["estimate"] == pytest.approx(
        weighted_mean(queue, change)
    )


def test_the_alt_test_says_that_it_has_no_weighted_form(queue):
    two = pd.concat([labels_of(queue).assign(rater=name) for name in ("one", "two")])
    found = certified(queue, labels=two).to_dict()
    assert "weighted" in found["judges"]["good"]["alt_test"]["reason"]
    assert found["humans"]["labels"]["pass"] == pytest.approx(weighted_mean(queue, TRUTH == "pass"))
