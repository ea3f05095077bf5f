import pandas as pd
import pytest

from tests.analysis.studies import samples, verdicts

ITEMS = 40


@pytest.fixture
def lab(tmp_path, monkeypatch):
    """The first ten are labelled, the odd ones are dev, and two judges differ on every fifth."""
    monkeypatch.chdir(tmp_path)
    table = samples(["pass"] * 10 + [None] * 30, split=["test", "dev"] * 20)
    table.to_csv("split.csv", index=False)
    table.drop(columns="split").to_csv("whole.csv", index=False)
    second = ["fail" if row % 5 == 0 else "pass" for row in range(ITEMS)]
    pd.concat([verdicts(["pass"] * ITEMS, "one"), verdicts(second, "two")]).to_csv(
        "verdicts.csv", index=False
    )


def numbers(path):
    return pd.read_csv(path)["id"].str[1:].astype(int).tolist()


def test_the_default_is_a_seeded_random_draw_of_unlabelled_test_items(lab, cli):
    for out, seed in (("a.csv", 0), ("b.csv", 0), ("c.csv", 1)):
        cli("labels", "next", "split.csv", "--count", 8, "--seed", seed, "--out", out)
    assert numbers("a.csv") == numbers("b.csv") != numbers("c.csv")
    assert len(numbers("a.csv")) == 8
    assert set(numbers("a.csv")) < set(range(10, ITEMS, 2))


def test_disagreements_come_from_dev_alone(lab, cli):
    options = ["--disagreements", "--verdicts", "verdicts.csv", "--out", "next.csv"]
    refused = cli("labels", "next", "whole.csv", *options)
    assert refused.status == 2
    assert "calibrate split" in refused.said
    assert cli("labels", "next", "split.csv", "--split", "test", *options).status == 2

    cli("labels", "next", "split.csv", *options)
    assert sorted(numbers("next.csv")) == [15, 25, 35]


def test_review_lists_split_raters_and_labels_that_every_judge_contradicts(lab, cli):
    labels = [("i1", "x", "pass"), ("i1", "y", "fail"), ("i2", "x", "fail"), ("i3", "x", "fail")]
    labels += [("i5", "x", "fail"), ("i7", "x", "pass")]
    pd.DataFrame(labels, columns=["id", "rater", "label"]).to_csv("labels.csv", index=False)
    pd.read_csv("split.csv").drop(columns="label").to_csv("split.csv", index=False)

    cli(
        "labels",
        "review",
        "split.csv",
        "--labels",
        "labels.csv",
        "--verdicts",
        "verdicts.csv",
        "--out",
        "again.csv",
    )

    listed = pd.read_csv("again.csv").set_index("id")["queue"].to_dict()
    assert listed == {"i1": "raters_split", "i3": "contradicted"}
