import json

import numpy as np
import pandas as pd
import pytest

from benchmarks import estimate_coverage as simulation
from calibrate import InputError, estimate, estimate_metrics
from calibrate._estimate.diagnosis import where_to_look


def words(passes):
    return np.where(passes, "pass", "fail")


def tables(rate=0.7, recalls=(0.95, 0.7), labelled=200, items=5000, seed=1):
    """Labels on the first items, and a lenient judge's verdicts on all."""
    truth = np.random.default_rng(0).random(items) < rate
    chance = np.where(truth, recalls[0], 1 - recalls[1])
    passes = np.random.default_rng(seed).random(items) < chance
    ids = [f"q{number}" for number in range(items)]
    labels = pd.DataFrame({"id": ids, "label": words(truth)})[:labelled]
    return labels, pd.DataFrame({"id": ids, "verdict": words(passes)})


def saved(folder, **frames):
    for name, frame in frames.items():
        frame.to_csv(folder / f"{name}.csv", index=False)
    return [folder / f"{name}.csv" for name in frames]


def test_the_estimate_is_that_of_ppi_python_and_the_interval_is_a_little_wider():
    # ppi-python 0.2.3 on these tables: ppi_mean_pointestimate, and ppi_mean_ci with alpha=0.05.
    point, low, high = 0.66943535, 0.61658894, 0.72228176
    found = estimate(*tables())
    assert found.estimate == pytest.approx(point, abs=1e-6)
    assert low - 0.008 < found.low < low
    assert high < found.high < high + 0.008


def test_it_corrects_a_lenient_judge_and_beats_the_labels_alone():
    found = estimate(*tables(labelled=600))
    assert found.low < 0.7 < found.high < found.judge_rate
    assert found.high - found.low < 0.85 * (found.labels_only.high - found.labels_only.low)
    assert json.loads(json.dumps(found.to_dict(), allow_nan=False))["labelled"] == 600


@pytest.mark.parametrize("recalls", [(0.6, 0.5), (0.99, 0.95)])
def test_the_interval_covers_at_a_high_pass_rate(recalls):
    world, random = simulation.World(0.95, *recalls), np.random.default_rng(0)
    intervals = [simulation.one_rate(world, random)[1][0] for _ in range(200)]
    assert np.mean([each.low <= 0.95 <= each.high for each in intervals]) >= 0.94


def test_a_judge_that_made_no_error_on_the_labels_is_not_taken_to_be_perfect():
    found = estimate(*tables(rate=1.0, recalls=(1, 1), labelled=100))
    assert (found.estimate, found.high) == (1, 1)
    assert found.low == pytest.approx(0.025 ** (1 / 100), abs=0.003)


def test_with_every_item_labelled_it_is_the_labels_own_rate():
    labels, verdicts = tables(labelled=300, items=300)
    assert estimate(labels, verdicts).estimate == pytest.approx((labels["label"] == "pass").mean())


def test_row_order_changes_nothing():
    labels, verdicts = tables()
    assert estimate(labels[::-1], verdicts[::-1]) == estimate(labels, verdicts)


def test_failed_verdicts_stay_in_the_count():
    labels, verdicts = tables(recalls=(1, 1), labelled=2000)
    found = estimate(labels, verdicts.replace("fail", None))
    assert (found.items, found.failures) == (5000, (verdicts["verdict"] == "fail").sum())
    assert found.low < 0.7 < found.high
    assert found.judge_rate == pytest.approx(0.7, abs=0.02)


@pytest.mark.parametrize("holder", ["verdicts", "samples"])
def test_copies_of_an_item_in_one_group_add_no_certainty(holder):
    labels, verdicts = tables(labelled=100, items=1000)
    copies = [
        pd.concat([table.assign(group=table["id"], id=table["id"] + copy) for copy in "abcd"])
        for table in (labels, verdicts)
    ]
    samples = copies[1][["id", "group"]] if holder == "samples" else None
    judged = copies[1].drop(columns="group") if holder == "samples" else copies[1]
    found = estimate(copies[0].drop(columns="group"), judged, samples=samples)
    alone = estimate(labels, verdicts)
    assert (found.low, found.high) == pytest.approx((alone.low, alone.high), abs=0.005)


def test_only_the_spot_check_feeds_the_estimate():
    labels, verdicts = tables(labelled=5000)
    queue = np.where(labels["label"] == "fail", "escalated", None)
    queue[:200] = "spot_check"
    expected = estimate(labels[:200], verdicts)
    in_queue = labels.assign(queue=queue).dropna()
    for found in (
        estimate(in_queue, verdicts),
        estimate(in_queue[["id", "label"]], verdicts.assign(queue=queue)),
    ):
        assert (found.estimate, found.labelled) == (expected.estimate, 200)
        assert "not on the random spot check" in found.warnings[0]
    with pytest.raises(InputError, match="cannot stand for the rest"):
        estimate(in_queue[200:], verdicts)


def test_labels_chosen_by_class_are_noticed_and_corrected_by_recall():
    labels, verdicts = tables(rate=0.9, labelled=5000, items=20_000)
    balanced = labels.groupby("label").head(300)
    assert "no random sample" in estimate(balanced, verdicts).warnings[0]
    found = estimate(balanced, verdicts, method="recall")
    assert found.low < 0.91 < found.high < found.low + 0.12
    assert "right as often" in found.assumptions[0]


def test_versions_are_compared_question_by_question():
    old_labels, old = tables(rate=0.8, recalls=(0.98, 0.95), labelled=400)
    labels, new = tables(rate=0.7, recalls=(0.98, 0.95), labelled=400)
    for given in (old_labels, None):
        found = estimate(labels, new, baseline=old, baseline_labels=given, max_drop=0.02)
        assert found.difference.low < -0.1 < found.difference.high
        assert found.gates == {"max_drop": "failed"}
    same = estimate(labels, new, baseline=new, baseline_labels=labels, max_drop=0.02)
    assert (same.difference.estimate, same.passed) == (0, True)


@pytest.mark.parametrize(("floor", "status"), [(0.5, 0), (0.68, 1), (0.9, 1)])
def test_a_gate_passes_only_when_the_whole_interval_does(cli, tmp_path, floor, status):
    labels, verdicts = tables()
    outcome = cli("estimate", *saved(tmp_path, a=labels, b=verdicts), "--min-rate", floor, "--json")
    assert outcome.status == status
    assert json.loads(outcome.out)["passed"] is (status == 0)


def test_several_metrics_say_where_to_look(cli, tmp_path):
    files = []
    for name, rate in (("context-recall", 0.95), ("faithfulness", 0.6)):
        labels, verdicts = tables(rate, items=500)
        files += saved(tmp_path, **{f"l{rate}": labels, f"v{rate}": verdicts.assign(rubric=name)})
    outcome = cli("estimate", *files)
    assert outcome.status == 0
    assert "Low faithfulness points to generation" in outcome.out

    metrics = [
        {"labels": files[0], "verdicts": files[1]},
        {"labels": files[2], "verdicts": files[3]},
    ]
    found = estimate_metrics(metrics, min_rate=0.8)
    assert found.to_dict() == json.loads(cli("estimate", *files, "--min-rate", 0.8, "--json").out)
    assert [each.passed for each in found.metrics.values()] == [True, False]
    assert not found.passed
    assert found.look_first.startswith("Low faithfulness")


def test_a_metrics_own_arguments_outrank_the_shared_ones():
    labels, verdicts = tables(items=300)
    own = {"metric": "mine", "labels": labels, "verdicts": verdicts, "min_rate": 0.1}
    found = estimate_metrics([own], min_rate=0.99)
    assert (found.metrics["mine"].metric, found.passed, found.look_first) == ("mine", True, None)
    for metrics, message in [
        ([], "a dict for each metric"),
        ({"mine": own}, "a dict for each metric"),
        ([{"labels": labels}], "Metric 1: .*'verdicts'"),
        ([own | {"min_rat": 0.5}], "min_rat"),
        ([own, own], "measure 'mine'"),
    ]:
        with pytest.raises(InputError, match=message):
            estimate_metrics(metrics)


@pytest.mark.parametrize(
    ("low", "advice"),
    [
        ((True, True, True), "points to retrieval"),
        ((False, True, True), "points to generation"),
        ((False, False, True), "how the question was understood"),
        ((False, False, False), "No metric is low"),
    ],
)
def test_the_earliest_low_stage_comes_first(low, advice):
    names = ("context_recall", "faithfulness", "answer-relevance")
    assert advice in where_to_look(dict(zip(names, low, strict=True)))


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda v: v.assign(id="x" + v["id"]), {}, "no labelled item is in it"),
        (lambda v: pd.concat([v.assign(judge="a"), v.assign(judge="b")]), {}, "holds 2 judges"),
        (lambda v: v.drop(columns="id"), {}, "no 'id' column"),
        (lambda v: v.assign(verdict="pass"), {"method": "recall"}, "no better than chance"),
        (lambda v: v, {"max_drop": 0.02}, "needs the verdicts on an earlier version"),
        (lambda v: v, {"max_drop": 2}, "2 points is 0.02"),
        (lambda v: v, {"columns": {"group": "topic"}}, "no column 'topic'"),
    ],
)
def test_bad_input_names_its_cause(change, options, message):
    labels, verdicts = tables(items=300)
    with pytest.raises(InputError, match=message):
        estimate(labels, change(verdicts), **options)


def test_150_labels_of_mtrag_give_the_rate_of_all(public_data):
    folder = public_data / "data" / "mtrag"
    labels = pd.read_csv(folder / "labels.csv")
    options = {"judge": "ragas-faithfulness", "scale": "1-4", "pass_at": 3}
    options["samples"] = folder / "samples.jsonl"
    some = labels["id"].drop_duplicates().sample(150, random_state=0)
    found = estimate(labels[labels["id"].isin(some)], folder / "verdicts.csv", **options)
    whole = estimate(labels, folder / "verdicts.csv", **options)
    assert (found.labelled, whole.labelled) == (150, 477)
    assert found.low < whole.estimate < found.high
