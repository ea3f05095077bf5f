"""`max_gap_to_raters`: the gaps, and the raters who may set a bar."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom
from sklearn.metrics import cohen_kappa_score, recall_score

import calibrate
from benchmarks.raters import World, rates
from calibrate.core.errors import InputError
from calibrate.data.public.figures import FIGURES
from tests.analysis.studies import entry, estimates, result, samples, verdicts, width
from tests.queues.pools import pool, words

POLICY = {"max_gap_to_raters": 0.05, "max_length_bias": None}
GAPS = ("agreement_gap", "kappa_gap", "recall_pass_gap", "recall_fail_gap")


def voices(items, *errors):
    """What each of several people or judges says of the same items."""
    random = np.random.default_rng(0)
    truth = random.random(items) < 0.5
    return [words(truth ^ (random.random(items) < rate)) for rate in errors]


def tables(judge, *raters, **columns):
    """A rater with fewer labels labelled the first items."""
    table = samples(judge, **columns).drop(columns="label")
    labels = pd.concat(
        pd.DataFrame({"id": table["id"][: len(own)], "rater": f"r{place}", "label": own})
        for place, own in enumerate(raters)
    )
    return table, verdicts(judge), labels


def held(judge, *raters, policy=POLICY, **options):
    return entry(*tables(judge, *raters), policy=policy, **options)


def test_the_gaps_are_those_of_scikit_learn():
    judge, one, two = voices(200, 0.15, 0.08, 0.08)
    found = estimates(held(judge, one, two))
    rest, own, said = np.r_[two, one], np.r_[one, two], np.r_[judge, judge]
    scores = {
        "agreement_gap": lambda x: (rest == x).mean(),
        "kappa_gap": lambda x: cohen_kappa_score(rest, x),
        "recall_pass_gap": lambda x: recall_score(rest, x, pos_label="pass"),
        "recall_fail_gap": lambda x: recall_score(rest, x, pos_label="fail"),
    }
    for name, score in scores.items():
        assert found[name] == pytest.approx(score(said) - score(own))


def test_grades_are_held_within_one_and_by_weighted_kappa():
    random = np.random.default_rng(0)
    judge, one, two = np.clip(random.integers(1, 6, 80) + random.integers(-1, 2, (3, 80)), 1, 5)
    found = held(judge, one, two, scale="1-5")
    rest, own, said = np.r_[two, one], np.r_[one, two], np.r_[judge, judge]
    near, kappa = zip(
        *(
            ((abs(rest - x) <= 1).mean(), cohen_kappa_score(rest, x, weights="quadratic"))
            for x in (said, own)
        ),
        strict=True,
    )
    assert estimates(found)["agreement_gap"] == pytest.approx(near[0] - near[1])
    assert estimates(found)["kappa_gap"] == pytest.approx(kappa[0] - kappa[1])
    assert "leniency" in found["gates"]
    assert not {"within_one", "recall_fail_gap"} & found["gates"].keys()


def test_ties_share_a_turn_repeats_share_an_item_and_a_failure_is_a_miss():
    agreed = ["pass", "fail"] * 10
    table, rows, labels = tables(*([*agreed, last] for last in ("pass", "pass", "pass", "fail")))
    again = rows.assign(repeat=1, verdict=[*agreed, None])
    found = entry(table, pd.concat([rows.assign(repeat=0), again]), labels, policy=POLICY)
    # On the last item a rater scores (1/2 + 1/2 + 0) / 3, and one call of two (1/2 + 1/2 + 1) / 3.
    gap = found["metrics"]["agreement_gap"]
    assert gap["rater"]["estimate"] == gap["judge"]["estimate"] == pytest.approx((20 + 1 / 3) / 21)


def test_with_no_disagreement_the_bound_is_clopper_and_pearsons():
    [same] = voices(30, 0)
    found = held(same, same, same)
    assert found["metrics"]["agreement_gap"]["low"] == pytest.approx(
        0.05 ** (1 / 30) - 1, abs=0.006
    )
    assert found["decision"] == "inconclusive"


def test_groups_widen_the_gaps():
    said = [np.repeat(each, 4) for each in voices(50, 0.08, 0.08, 0.08, 0.08)]
    alone, grouped = (
        entry(*tables(*said, **columns), policy=POLICY)["metrics"]["kappa_gap"]
        for columns in ({}, {"group": np.arange(200) // 4})
    )
    assert width(grouped) > 1.7 * width(alone)


def test_a_judge_at_the_limit_rarely_passes():
    studies = 200
    assert rates(World("", 100), studies)[0] <= binom.ppf(0.99, studies, 0.05) / studies


def test_the_floors_advise_it_and_switching_is_an_easing(cli, tmp_path):
    names = [tmp_path / f"{name}.csv" for name in ("samples", "verdicts", "labels")]
    for table, name in zip(tables(*voices(700, 0.1, 0.1, 0.1)), names, strict=True):
        table.to_csv(name, index=False)
    command = ["certify", names[0], "--verdicts", names[1], "--labels", names[2], "--out", tmp_path]
    assert "the flag `--max-gap-to-raters 0.05`" in cli(*command).said
    said = cli(*command, "--max-gap-to-raters", 0.05).said
    assert "j may run unattended. It is as good as one rater" in said
    assert "at most 5 points in agreement, 0.10 in kappa" in said

    judge = json.loads((tmp_path / "result.json").read_bytes())["judges"]["j"]
    assert [*judge["gates"]] == [*GAPS, "position_bias", "length_bias", "self_preference"]
    [eased], level = judge["certificate"]["eased_policy"], judge["certificate"]["raters"]
    assert "`max_gap_to_raters` was first null" in eased
    assert level["one_rater"]["agreement"] == pytest.approx(0.82, abs=0.03)
    shown = f"{level['one_rater']['agreement']:.1%}"
    check = cli("check", tmp_path, "--judge", "j")
    assert (check.status, f"reaches agreement {shown}" in check.said) == (0, True)
    assert f"一致率 {shown}" in calibrate.Result.load(tmp_path).to_html(language="zh")


def test_a_floor_that_is_typed_still_holds():
    table, rows, labels = tables(*voices(700, 0.1, 0.1, 0.1))
    found = calibrate.certify(table, labels, rows, policy=POLICY | {"min_agreement": 0.9})
    assert found.to_dict()["judges"]["j"]["gates"]["agreement"] == "failed"
    assert "still sets floors that the raters themselves miss" in found.to_html()


@pytest.mark.parametrize(
    ("errors", "why"),
    [
        ((0.05,), "no test item has two raters"),
        ((0.3, 0.3), "agree too little beyond chance"),
        ((0.05, 0.05, 0.05, 0.05, 0.5), "r4 agrees with the others at a kappa of"),
        ((0.05, 0.3, 0.05), "r1 agrees with the others at a kappa of"),
        ((0.2, 0.03), "the judge agrees with r1 at a kappa of"),
    ],
)
def test_raters_who_can_set_no_bar_are_refused(errors, why):
    found = held(*voices(300, 0, *errors))
    assert {found["gates"][name] for name in GAPS} == {"unmeasured"}
    [reason] = found["reasons"]
    assert why in reason


def test_a_required_slice_needs_careful_raters_of_its_own():
    judge, one, two, guess = voices(600, 0, 0.03, 0.03, 0.5)
    one[:150], two[:150] = guess[:150], guess[150:300]
    given = tables(judge, one, two, lang=["zh"] * 150 + ["en"] * 450)
    gates = entry(*given, policy=POLICY | {"required_slices": {"lang": ["zh"]}})["gates"]
    assert (gates["kappa_gap"], gates["kappa_gap[lang=zh]"]) == ("passed", "unmeasured")


def test_a_share_does_not_escape_the_doubt_about_one_of_two_raters():
    table, rows, labels = tables(*voices(400, 0, 0.03, 0.15))
    rows["confidence"] = [0.9] * 120 + [0.6] * 280
    assert not entry(table, rows, labels, policy=POLICY | {"escalate": True})["certificate"]


def test_second_labels_on_the_easy_items_alone_are_refused():
    judge, one, two, guess = voices(500, 0, 0.05, 0.05, 0.5)
    judge[300:] = guess[300:]
    assert "not like the rest" in held(judge, one, two[:300])["reasons"][0]


def test_an_overlap_of_twenty_is_told_how_many_more_and_how():
    judge, one, two = voices(300, 0.08, 0.08, 0.08)
    table, rows, labels = tables(judge, one, two[:20])
    outcome = calibrate.certify(table, labels, rows, policy=POLICY)
    found = outcome.to_dict()["judges"]["j"]
    assert (found["decision"], found["metrics"]["agreement_gap"]["n"]) == ("inconclusive", 20)
    assert 80 < found["labels_needed"] < 600
    assert found["reasons"][-1].startswith("Only 20 of the 300 items have two raters")
    assert "280 test items have one rater" in outcome.to_html()


def test_a_share_is_held_to_the_raters_on_that_share():
    judge, one, two, guess = voices(900, 0.02, 0.08, 0.08, 0.5)
    judge[600:] = guess[600:]
    table, rows, labels = tables(judge, one, two)
    rows["confidence"] = [0.9] * 600 + [0.6] * 300
    found = entry(table, rows, labels, policy=POLICY | {"escalate": True})
    assert found["certificate"]["covers"] == "sure_items"
    assert found["certificate"]["raters"]["items"] == 600


def test_a_queue_is_a_plain_random_one_and_a_weighted_one_is_refused():
    table, rows, truth = pool(400)
    policy = POLICY | {"candidates": ["good"]}

    def decided(drawn_for, skip):
        queue = calibrate.label_queue(table, rows, size=160, policy=drawn_for)
        one = truth[queue.ids[:160]].rename_axis("id").reset_index(name="label")
        one.loc[: skip - 1, "label"] = "skip"
        labels = pd.concat([one.assign(rater="a"), one.assign(rater="b")])
        own = rows[rows["judge"] == "good"]
        return result(table, own, labels, policy=policy, queue=queue)["judges"]["good"]

    whole, skipped = (estimates(decided(policy, skip))["agreement_gap"] for skip in (0, 4))
    assert skipped == pytest.approx(whole - 4 / 160)
    assert "drawn for the fixed floors" in " ".join(decided({"candidates": ["good"]}, 0)["reasons"])


def test_a_run_stops_a_hopeless_judge_and_check_sees_a_wider_margin(tmp_path):
    table, rows, labels = tables(*voices(200, 0, 0.08, 0.08), question=range(200), contexts="No.")
    for name, each in {"samples": table, "verdicts": rows, "labels": labels}.items():
        each.to_csv(tmp_path / f"{name}.csv", index=False)
    study = tmp_path / "study.yaml"
    text = """{samples: samples.csv, labels: labels.csv,
    judges: [{name: j, recorded: verdicts.csv}, {name: w, model: builtin/word-overlap}],
    policy: {max_gap_to_raters: 0.05, max_length_bias: null, candidates: [j]}}"""
    study.write_text(text)
    outcome = calibrate.run(study, early_stop=True)
    assert (outcome.certified, outcome.to_dict()["judges"]["w"]["stopped"]) == (["j"], True)
    assert calibrate.check(outcome, "j", study=study)
    study.write_text(text.replace("0.05", "0.1"))
    assert "max_gap_to_raters changed" in calibrate.check(outcome, "j", study=study).reasons[0]


def test_a_queues_batch_asks_for_two_raters(cli, tmp_path):
    table, rows, _ = pool(200)
    table.to_csv(tmp_path / "samples.csv", index=False)
    rows[rows["judge"] == "good"].to_csv(tmp_path / "verdicts.csv", index=False)
    study = tmp_path / "study.yaml"
    study.write_text("""{samples: samples.csv, judges: [{recorded: verdicts.csv}],
    sampling: {size: 80}, policy: {max_gap_to_raters: 0.05}}""")
    said = cli("labels", "next", "--study", study, "--out", tmp_path / "batch.jsonl").said
    assert "needs two labels for each item" in said


def test_plan_says_what_it_cannot_plan():
    with pytest.raises(InputError, match="too little beyond chance"):
        calibrate.plan(0.6, policy=POLICY)
    with pytest.raises(InputError, match="how many items two raters must label"):
        calibrate.plan(policy=POLICY, labels=150)


@pytest.mark.parametrize(
    ("name", "options", "known"),
    [
        (
            "mtrag",
            {"scale": "1-4", "pass_at": 3},
            {
                ("ragas-faithfulness", "agreement_gap"): 0.025,
                ("ragas-faithfulness", "recall_fail_gap"): -0.044,
                ("reference-llm", "recall_fail_gap"): -0.397,
            },
        ),
        ("mtbench", {"scale": "pairwise"}, {("gpt-4", "agreement_gap"): -0.007}),
        ("pandalm", {"scale": "pairwise"}, {("gpt-3.5-turbo", "agreement_gap"): -0.231}),
    ],
)
def test_known_answers(name, options, known):
    judges = public(FIGURES / name, {judge for judge, _ in known}, **options)
    found = {(judge, gap): estimates(judges[judge])[gap] for judge, gap in known}
    assert found == pytest.approx(known, abs=6e-4)


def test_a_real_crowd_has_a_careless_rater(public_data):
    [judge] = public(public_data / "data" / "cebab-stars", {"gpt-4o"}, scale="1-5").values()
    assert "at a kappa of -0.07, where they reach 0.85" in judge["reasons"][0]


def public(folder, judges, **options):
    rows = pd.read_csv(folder / "verdicts.csv", dtype=str).query("judge in @judges")
    given = rows[["id"]].drop_duplicates(), rows, folder / "labels.csv"
    return result(*given, policy=POLICY, **options)["judges"]
