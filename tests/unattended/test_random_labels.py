"""On the output of `score`, every random label counts and no other does."""

import numpy as np
import pandas as pd
import pytest

import calibrate


@pytest.fixture(scope="module")
def scored():
    """Escalated items fail far more often, so too many or too few of them bend the rate."""
    chance = np.random.default_rng(0)
    escalated = chance.random(3000) < 0.25
    passes = chance.random(3000) < np.where(escalated, 0.4, 0.9)
    said = passes ^ (chance.random(3000) < np.where(escalated, 0.4, 0.05))
    table = pd.DataFrame({"id": [f"t{n}" for n in range(3000)]})
    table["label"], table["verdict"] = (np.where(each, "pass", "fail") for each in (passes, said))
    table["queue"] = np.where(table.index < 20, "spot_check", np.where(escalated, "escalated", ""))
    return table


def drawn(table, seed=0):
    chosen = calibrate.labels_next(table[["id"]], count=284, seed=seed).samples
    return table["id"].isin(chosen["id"])


def estimate(table, labelled, columns=("id", "verdict", "queue"), **notes):
    labels = table[["id", "label"]].assign(**notes)[labelled]
    return calibrate.estimate(labels, table[list(columns)])


@pytest.mark.parametrize("queue", [[], ["spot_check"], ["spot_check", "escalated"]])
def test_a_draw_of_labels_next_counts_with_the_spot_check(scored, queue):
    random = drawn(scored) | scored["queue"].isin(queue[:1])
    expected = estimate(scored, random, ["id", "verdict"])
    split = np.where(scored["queue"].isin(queue[1:]), "dev", None)  # As the queue's sheet says.
    found = estimate(scored, random | scored["queue"].isin(queue), split=split)
    assert found.labelled == pytest.approx(expected.labelled, abs=len(queue[1:]))
    assert (found.low, found.high) == pytest.approx((expected.low, expected.high), abs=0.004)


def test_another_random_draw_counts_with_its_share_of_the_escalated(scored):
    random = drawn(scored, seed=7) | (scored["queue"] == "spot_check")
    assert estimate(scored, random).labelled == random.sum()
    found = estimate(scored, random | (scored["queue"] == "escalated"))
    assert found.labelled == pytest.approx(random.sum(), abs=25)
    assert found.low < (scored["label"] == "pass").mean() < found.high


def test_labels_that_were_picked_never_count(scored):
    spot_check, decided = scored["queue"] == "spot_check", scored["queue"] == ""
    wrong = decided & (scored["label"] != scored["verdict"])
    for picked in (
        decided & drawn(scored),
        wrong | (scored["queue"] == "escalated"),
        ~decided | (scored["verdict"] == "fail"),
    ):
        assert estimate(scored, picked | spot_check).labelled == 20
    marked = np.where(spot_check, "random", "disagreement")
    assert (
        estimate(scored, drawn(scored) | spot_check, ["id", "verdict"], queue=marked).labelled == 20
    )
