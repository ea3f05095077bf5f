import json

import pandas as pd
import pytest
from scipy.stats import beta, binom

import calibrate
from calibrate._plan.simulation import labels_for_agreement
from tests.analysis.studies import balanced, samples


def test_agreement_alone_needs_the_size_that_the_binomial_gives():
    def power(size):
        enough = next(k for k in range(1, size + 1) if beta.ppf(0.05, k, size - k + 1) >= 0.9)
        return binom.sf(enough - 1, size, 0.95)

    assert labels_for_agreement(0.95, 0.9, 0.05, 0.8) == 179
    assert power(178) < 0.8 <= power(179)


def test_the_whole_policy_needs_more_and_length_binds(cli):
    found = json.loads(cli("plan", "--json").out)
    assert (found["binding_gate"], found["labels_for_agreement"]) == ("length_bias", 179)
    assert 220 <= found["labels"] <= 300


def test_no_number_of_labels_certifies_a_judge_under_the_bar(cli):
    assert "No likely number" in cli("plan", "--accuracy", "0.88").out
    assert "share from 0 to 1" in cli("plan", "--accuracy", "95").err


@pytest.mark.parametrize("unit", ["group", "question"])
def test_a_split_is_seeded_keeps_groups_whole_and_survives_new_items(unit):
    table = samples(balanced(900), **{unit: [f"q{row // 3}" for row in range(900)]})
    divided = calibrate.split(table)
    assert divided.groupby(unit)["split"].nunique().max() == 1
    assert (divided["split"] == "dev").mean() == pytest.approx(0.3, abs=0.06)
    assert calibrate.split(table[:300])["split"].equals(divided["split"][:300])
    assert not calibrate.split(table, seed=1)["split"].equals(divided["split"])


def test_split_overwrites_nothing_and_does_not_split_twice(cli, tmp_path):
    source, out = tmp_path / "samples.csv", tmp_path / "split.csv"
    samples(balanced(40)).to_csv(source, index=False)
    assert cli("split", source, "--out", out).status == 0
    assert pd.read_csv(out)["label"].tolist() == balanced(40)
    assert "already exists" in cli("split", source, "--out", out).err
    assert "already have a split" in cli("split", out, "--out", tmp_path / "again.csv").err


@pytest.mark.parametrize("scale", ["1-3", "1-4"])
def test_the_imagined_judge_is_no_better_than_stated_on_a_short_scale(scale):
    found = calibrate.plan(0.88, scale=scale, policy={"min_kappa": None})
    assert (found.labels, found.binding_gate) == (None, "within_one")
