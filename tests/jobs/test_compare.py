import json

import pandas as pd
import pytest
from scipy.stats import binomtest

import calibrate
from benchmarks.jobs import Design, winner_rate
from calibrate.data.public.figures import FIGURES
from calibrate.rubrics import rubric as rubrics
from tests.analysis.studies import OPPOSITE, balanced, samples, verdicts, wrong_on_every
from tests.calling.labs import number_of, perfect, write_study
from tests.calling.scripted_server import verdict

LABELS = balanced(300)


def flipped(rows):
    return [OPPOSITE[label] if row in rows else label for row, label in enumerate(LABELS)]


def two(first, second, **columns):
    table = pd.concat(
        verdicts(said, name, explanation=f"{name} thought so")
        for name, said in (("old", first), ("new", second))
    )
    return calibrate.certify(samples(LABELS, **columns), verdicts=table)


@pytest.fixture(scope="module")
def equals():
    return two(LABELS, LABELS)


def test_a_clear_lead_wins_and_differences_are_a_minus_b(tmp_path, cli):
    two(wrong_on_every(LABELS, 5), flipped({1})).save(tmp_path)

    found = json.loads(cli("compare", tmp_path, "old", "new", "--json").out)

    assert (found["winner"], found["labels_needed"]) == ("new", None)
    agreement = found["differences"]["agreement"]
    assert agreement["estimate"] == pytest.approx((240 - 299) / 300)
    assert agreement["low"] < agreement["estimate"] < agreement["high"] < 0
    assert {"kappa", "recall_pass", "recall_fail", "length_bias"} <= set(found["differences"])
    assert (len(found["fixed"]), [item["id"] for item in found["broken"]]) == (60, ["i1"])
    assert found["broken"][0]["explanation_a"] == "old thought so"
    assert found["broken"][0]["explanation_b"] == "new thought so"
    reverse = calibrate.compare(tmp_path, "new", "old").to_dict()["differences"]["agreement"]
    assert (reverse["low"], reverse["high"]) == (-agreement["high"], -agreement["low"])


@pytest.mark.parametrize(("fixed", "broken"), [(4, 0), (9, 4), (12, 1), (30, 22), (30, 10)])
def test_a_winner_is_named_as_by_the_exact_mcnemar_test(fixed, broken):
    result = two(flipped(set(range(fixed))), flipped(set(range(100, 100 + broken))))
    significant = binomtest(fixed, fixed + broken).pvalue < 0.05
    assert calibrate.compare(result, "old", "new").winner == ("new" if significant else None)


def test_a_narrow_lead_says_how_many_labels_would_settle_it(equals):
    narrow = calibrate.compare(
        two(flipped(set(range(12))), flipped(set(range(50, 58)))), "old", "new"
    )
    assert narrow.winner is None
    assert 1000 < narrow.labels_needed < 2500
    assert calibrate.compare(equals, "old", "new").labels_needed is None


def test_what_got_clearly_worse_stands_beside_the_winner():
    result = two(flipped(set(range(80))), flipped(set(range(150, 175))))
    comparison = calibrate.compare(result, "old", "new")
    assert comparison.winner == "new"
    assert comparison.to_dict()["clearly_worse"]["new"] == ["recall_fail"]
    assert "recall of fails" in str(comparison).lower()


def test_with_a_split_figures_come_from_test_and_items_from_dev():
    split = ["dev" if row % 3 == 0 else "test" for row in range(300)]
    comparison = calibrate.compare(
        two(wrong_on_every(LABELS, 2), LABELS, split=split), "old", "new"
    )
    assert comparison.to_dict()["items"] == 200
    assert set(comparison.fixed["id"]) == {f"i{row}" for row in range(0, 300, 6)}


def test_two_rubrics_show_their_diff_and_their_cost(tmp_path, server):
    text = (rubrics.BUILT_IN / "faithfulness.yaml").read_text(encoding="utf-8")
    (tmp_path / "new.yaml").write_text(text.replace("passages", "EXTRACTS"), encoding="utf-8")
    server.script = lambda asked: (
        perfect(asked) if "EXTRACTS" in asked.system or number_of(asked) > 30 else verdict("pass")
    )
    judge = {"model": "openai/m", "base_url": server.openai_url}
    study = write_study(
        tmp_path,
        [
            judge | {"name": "old", "prices": {"input": 1, "output": 1}},
            judge | {"name": "new", "rubric": "new.yaml", "prices": {"input": 2, "output": 2}},
        ],
        60,
    )

    found = calibrate.compare(calibrate.run(study), "old", "new").to_dict()

    assert found["winner"] == "new"
    assert any(line.startswith("+") and "EXTRACTS" in line for line in found["rubric_diff"])
    assert found["cost_per_1000"]["b"] == pytest.approx(2 * found["cost_per_1000"]["a"], rel=0.01)


def test_a_grid_is_answered_by_factor_from_matched_pairs():
    table = pd.concat(
        verdicts(
            wrong_on_every(LABELS, 4 if rubric == "old" else 50),
            f"{rubric}-{first}",
            rubric=rubric,
            reasoning_first=first,
        )
        for rubric in ("old", "new")
        for first in (True, False)
    )
    factors = calibrate.compare(calibrate.certify(samples(LABELS), verdicts=table)).to_dict()
    [rubric], [reasoning] = (factors["factors"][name] for name in ("rubric", "reasoning_first"))
    assert (rubric["better"], len(rubric["pairs"])) == ("new", 2)
    assert (reasoning["better"], reasoning["difference"]["estimate"]) == (None, 0)


def test_names_that_do_not_make_a_pair_are_bad_input(tmp_path, cli, equals):
    equals.save(tmp_path)
    for names in (["old"], ["old", "old"], ["old", "nwe"], []):
        assert cli("compare", tmp_path, *names).status == 2


def test_equal_judges_seldom_get_a_winner():
    assert winner_rate(Design(60), 0.85, 0.85, studies=40) <= 0.05


def test_llmbar_reasoning_first_hurts_palm2_and_no_other_model_clearly():
    tables = (FIGURES / "llmbar").glob
    result = calibrate.certify(*(next(tables(f"{t}.*")) for t in ("samples", "labels", "verdicts")))

    assert calibrate.compare(result, "PaLM2/Vanilla", "PaLM2/CoT").winner == "PaLM2/Vanilla"
    [effect] = calibrate.compare(result).to_dict()["factors"]["reasoning_first"]
    assert len(effect["pairs"]) == 6
    assert [pair["winner"] for pair in effect["pairs"] if pair["winner"]] == ["PaLM2/Vanilla"]


def test_on_grades_the_figure_that_the_gate_holds_names_the_winner():
    grades = [1 + row // 4 % 5 for row in range(400)]
    near = [g + (row % 3 == 0) * ((g < 3) - (g > 3)) for row, g in enumerate(grades)]
    far = [(g + 2 if g < 3 else g - 2) if row % 7 == 0 else g for row, g in enumerate(grades)]
    table = pd.concat([verdicts(far, "far", model="m1"), verdicts(near, "near", model="m2")])
    result = calibrate.certify(samples(grades), verdicts=table, scale="1-5")
    assert result.certified == ["near"]

    found = calibrate.compare(result, "far", "near")

    assert (found.winner, found.to_dict()["metric"]) == ("near", "within_one")
    assert found.to_dict()["differences"]["agreement"]["low"] > 0
    assert (len(found.fixed), len(found.broken)) == (58, 0)
    assert "within one grade of the labels 85.5%" in found.to_markdown()
    [effect] = calibrate.compare(result).to_dict()["factors"]["model"]
    assert effect["better"] == "m2"
