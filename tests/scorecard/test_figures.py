from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

import calibrate
from benchmarks.scorecard_differences import World, card, drops_found


def test_the_differences_of_a_whole_card_share_five_percent():
    rows = card(World(items=60), np.random.default_rng(0))
    changes = [f.change for row in rows for f in row.figures.values() if f.change]
    assert len(changes) == 72
    assert sum(1 - each.confidence for each in changes) == pytest.approx(0.05)


def test_a_real_drop_is_found():
    assert drops_found(World(versions=2, rates=(0.9,), drop=0.25), 2) == 2


@pytest.fixture
def tables(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    verdicts = pd.DataFrame({"id": range(400), "语言": ["en"] * 300 + ["<zh>"] * 100})
    verdicts["verdict"] = np.where(verdicts["id"] % 4, "pass", "fail")
    labels = verdicts[:80].assign(label=np.where(np.arange(80) % 8 > 2, "pass", "fail"))
    verdicts.to_csv("verdicts.csv", index=False)
    labels[["id", "label"]].to_csv("labels.csv", index=False)
    return labels[["id", "label"]], verdicts


def test_a_slice_of_an_estimate_is_the_estimate_on_its_items(tables):
    labels, verdicts = tables
    chinese, english = calibrate.estimate(labels, verdicts, slices="语言").slices
    alone, value = calibrate.estimate(labels, verdicts[:300]), english.figures["current"].value
    assert (value.estimate, value.low, value.high) == (alone.estimate, alone.low, alone.high)
    bare = chinese.figures["current"]
    assert not bare.corrected
    assert (bare.value.low, bare.value.high) == pytest.approx(binomtest(75, 100).proportion_ci())


def test_estimate_gives_a_page_and_markdown_and_replaces_only_a_page(tables, cli):
    command = ["estimate", "labels.csv", "verdicts.csv", "--slice", "语言"]
    said = cli(*command, "--language", "zh", "--html", "page.html").said
    assert "未校正" in said
    assert "当前版本" in said
    ran = cli(*command, "--baseline", "verdicts.csv", "--markdown", "--html", "page.html")
    assert r"| \<zh\> | 75.0% (65.3% to 83.1%), uncorrected |" in ran.out
    assert "&lt;zh&gt;" in Path("page.html").read_text(encoding="utf-8")
    assert cli(*command, "--html", "labels.csv").status == 2
    assert Path("labels.csv").read_text().startswith("id,label")
    assert "no column 'topic'" in cli(*command, "--slice", "topic").said
