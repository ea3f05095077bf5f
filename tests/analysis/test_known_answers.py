"""Real human labels and real judges, against published and separately computed figures."""

import json
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from calibrate.data.public.figures import FIGURES
from tests.analysis.studies import entry, estimates


@pytest.fixture
def certify(cli, tmp_path):
    def run(name, *options, within=FIGURES):
        folder = within / name
        [samples] = folder.glob("samples.*")
        tables = ["--labels", folder / "labels.csv", "--verdicts", folder / "verdicts.csv"]
        outcome = cli("certify", samples, *tables, *options, "--out", tmp_path)
        assert outcome.status == 0, outcome.err
        return json.loads((tmp_path / "result.json").read_bytes())["judges"]

    return run


def assert_figures(judge, within=6e-5, **expected):
    assert {name: estimates(judge)[name] for name in expected} == pytest.approx(
        expected, abs=within
    )


def test_llmbar_under_the_default_policy(certify):
    judges = certify("llmbar", "--slice", "subset")
    assert [judge["decision"] for judge in judges.values()] == ["rejected"] * 12
    names = ("agreement", "kappa", "position_bias", "flip_rate", "length_bias")
    known = {
        "GPT-4/Vanilla": ((0.8449, 0.6898, 0.0119, 0.0716, 0.0321), (95, 96, 95)),
        "ChatGPT/CoT": ((0.4033, -0.1870, 0.1981, 0.4106, 0.1819), (70, 78, 64)),
    }
    for name, (figures, (right_ab, right_ba, same)) in known.items():
        assert_figures(judges[name], **dict(zip(names, figures, strict=True)))
        natural = judges[name]["slices"]["subset"]["natural"]
        assert_figures(natural, agreement=(right_ab + right_ba) / 200)
        flips = natural["metrics"]["flip_rate"]
        assert (1 - flips["estimate"]) * flips["n"] == pytest.approx(same)


def test_llmbar_under_a_lower_bar(certify, tmp_path):
    (tmp_path / "policy.yaml").write_text("min_agreement: 0.75\nmin_kappa: 0.5\n")
    judges = certify("llmbar", "--policy", tmp_path / "policy.yaml")
    assert judges["GPT-4/Vanilla"]["decision"] == "certified"
    assert judges["GPT-4/CoT"]["decision"] == "inconclusive"


def test_mtbench(certify):
    judge = certify("mtbench")["gpt-4"]
    assert_figures(judge, agreement=0.6769, kappa=0.5060)
    assert_figures(judge, within=6e-4, length_bias=0.035, self_preference=0.117)


def test_pandalm(certify):
    judge = certify("pandalm")["gpt-3.5-turbo"]
    assert_figures(judge, agreement=0.6977, kappa=0.4755)
    assert judge["failures"] == {"unreadable": 25}


def test_pandalm_raters_in_pairs():
    labels = pd.read_csv(FIGURES / "pandalm/labels.csv")
    raters = [rows[["id", "label"]] for _, rows in labels.groupby("rater")]
    kappas = [
        estimates(entry(one, other.rename(columns={"label": "verdict"}).assign(judge="j")))["kappa"]
        for one, other in combinations(raters, 2)
    ]
    assert np.round(kappas, 2).tolist() == [0.85, 0.88, 0.86]


def test_mtrag(certify):
    judges = certify("mtrag", "--scale", "1-4", "--pass-at", "3")
    ragas, reference = judges["ragas-faithfulness"], judges["reference-llm"]
    assert_figures(ragas, agreement=0.8941, kappa=0.5882, recall_fail=0.6309)
    assert_figures(reference, agreement=0.8627, recall_fail=0.2148)
    assert (ragas["decision"], reference["decision"]) == ("inconclusive", "rejected")


def test_cebab_stars_and_the_published_alt_test(certify, public_data):
    judges = certify("cebab-stars", "--scale", "1-5", within=public_data / "data")
    assert_figures(judges["gpt-4o"], weighted_kappa=0.9061)
    published = {"gpt-4o": (0.9, 0.9), "gemini_pro": (0.8, 0.87), "mistral-v03": (0.5, 0.83)}
    for name, figures in published.items():
        found = judges[name]["alt_test"]
        assert (found["winning_rate"], round(found["advantage"], 2)) == figures


def test_a_judge_blind_to_length_shows_no_bias_on_llmbar():
    folder = FIGURES / "llmbar"
    labels = pd.read_csv(folder / "labels.csv")
    other = labels["label"].map({"a": "b", "b": "a"})
    rows = pd.concat(
        labels[["id"]].assign(
            judge="j", repeat=repeat, verdict=labels["label"] if repeat else other
        )
        for repeat in range(5)
    )
    bias = entry(folder / "samples.csv", rows, labels)["metrics"]["length_bias"]
    assert bias["excess"]["estimate"] == pytest.approx(0.097, abs=0.003)
    assert bias["estimate"] == pytest.approx(0, abs=0.002)


def test_a_second_person_shows_no_bias_on_mtbench():
    folder = FIGURES / "mtbench"
    labels = pd.read_csv(folder / "labels.csv")
    second = labels.groupby("id").nth(1).rename(columns={"label": "verdict"})
    first = labels.groupby("id").nth(0).loc[lambda rows: rows["id"].isin(second["id"])]
    rows = second[["id", "verdict"]].assign(judge="j")
    bias = entry(folder / "samples.csv", rows, first)["metrics"]["length_bias"]
    assert bias["controlled"]["estimate"] > 0.04
    assert bias["estimate"] == pytest.approx(0, abs=0.015)
