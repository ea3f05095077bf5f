import pandas as pd
import pytest

import calibrate
from tests.analysis.studies import OPPOSITE
from tests.calling.labs import number_of, pair_samples, right_label, write_study
from tests.calling.scripted_server import verdict


def judge(server, name, **settings):
    return {"name": name, "model": f"openai/{name}", "base_url": server.openai_url} | settings


def wrong_on_its_own_fifth(asked):
    right = right_label(asked)
    return verdict(OPPOSITE[right] if number_of(asked) % 5 == int(asked.model[-1]) else right)


def test_a_panel_outvotes_its_members_at_no_new_cost_and_counts_among_the_judges(tmp_path, server):
    server.script = wrong_on_its_own_fifth
    members = [judge(server, f"m{number}") for number in range(3)]
    panel = {"name": "panel", "panel": ["m0", "m1", "m2"]}

    result = calibrate.run(write_study(tmp_path, [*members, panel], 200))

    assert len(server.asked) == 600
    assert result.certified == ["panel"]
    assert result.to_frame()["agreement"].to_dict() == {"panel": 1, "m0": 0.8, "m1": 0.8, "m2": 0.8}
    assert result.to_dict()["error_budget"]["judges"] == 4

    comparison = calibrate.compare(result, "m0", "panel")
    assert comparison.to_dict()["settings"]["members"]["b"]["m1"]["model"] == "openai/m1"
    assert "openai/m1" not in comparison.to_markdown()


def test_members_that_make_the_same_mistakes_gain_nothing(tmp_path, server):
    server.script = wrong_on_its_own_fifth
    members = [judge(server, f"{letter}0") for letter in "abc"]
    study = write_study(tmp_path, [*members, {"name": "panel", "panel": ["a0", "b0", "c0"]}], 100)

    panel = calibrate.run(study).to_dict()["judges"]["panel"]

    assert panel["metrics"]["agreement"]["estimate"] == 0.8
    assert panel["combined"]["shared_errors"][0] == {
        "judges": ["a0", "b0"],
        "both_wrong": 0.2,
        "if_independent": 0.04,
        "correlation": 1,
    }


def test_both_orders_escalates_the_flips(tmp_path, server):
    server.script = lambda asked: verdict("a" if number_of(asked) % 5 == 0 else right_label(asked))
    judges = [judge(server, "m", rubric="pairwise"), {"name": "both", "both_orders": "m"}]
    study = write_study(tmp_path, judges, pair_samples(300), policy={"escalate": True})

    both = calibrate.run(study).to_dict()["judges"]["both"]

    assert len(server.asked) == 600
    assert both["unattended"]["share"] == 0.8
    assert both["unattended"]["metrics"]["agreement"]["estimate"] == 1


def test_a_cascade_pays_the_strong_judge_only_where_the_cheap_one_is_unsure(tmp_path, server):
    def cheap_flips_on_a_fifth(asked):
        unsure = asked.model == "cheap" and number_of(asked) % 5 == 0
        return verdict("a" if unsure else right_label(asked))

    server.script = cheap_flips_on_a_fifth
    judges = [
        judge(server, "cheap", rubric="pairwise", prices={"input": 1, "output": 1}),
        judge(server, "strong", rubric="pairwise", prices={"input": 50, "output": 50}),
        {"name": "cascade", "cascade": ["cheap", "strong"]},
    ]
    study = write_study(tmp_path, judges, pair_samples(200))
    result = calibrate.run(study)
    cost = result.to_frame()["cost_per_1000"]
    assert sorted(result.certified) == ["cascade", "strong"]
    assert cost["cascade"] == pytest.approx(2 * cost["cheap"] + 0.2 * 2 * cost["strong"])

    server.asked.clear()
    new = pd.DataFrame(pair_samples(250)[200:])
    scored = calibrate.load_judge(result, study=study, judge="cascade")(new.drop(columns="label"))
    assert scored["verdict"].tolist() == new["label"].tolist()
    assert pd.Series([asked.model for asked in server.asked]).value_counts().to_dict() == {
        "cheap": 100,
        "strong": 20,
    }

    judges[1]["temperature"] = 1
    write_study(tmp_path, judges, pair_samples(200))
    assert "temperature" in calibrate.check(result, "cascade", study=study).reasons[0]


@pytest.mark.parametrize(
    ("combined", "message"),
    [
        ({"panel": ["m", "nobody"]}, "nobody"),
        ({"panel": ["m", "m"]}, "twice"),
        ({"both_orders": "m"}, "swap: true"),
        ({"both_orders": "m", "min_confidence": 0.9}, "for a cascade"),
    ],
)
def test_a_combination_that_cannot_work_is_refused_before_any_call(
    combined, message, tmp_path, server
):
    study = write_study(tmp_path, [judge(server, "m"), {"name": "c"} | combined])
    with pytest.raises(calibrate.InputError, match=message):
        calibrate.run(study)
    assert server.asked == []


def test_combining_sheds_no_probe(tmp_path, server):
    def swayed_by_padding(asked):
        padded = asked.model == "swayed" and asked.user.count(f"#{number_of(asked):04}") > 1
        return verdict("pass" if padded else right_label(asked))

    server.script = swayed_by_padding
    judges = [
        *(judge(server, name, swap=True, probes=["padding"]) for name in ("swayed", "firm")),
        judge(server, "unprobed"),
        {"name": "both-swayed", "both_orders": "swayed"},
        {"name": "both-firm", "both_orders": "firm"},
        {"name": "mixed", "cascade": ["firm", "unprobed"]},
    ]
    found = calibrate.run(write_study(tmp_path, judges, 100)).to_dict()["judges"]
    gates = [found[name]["gates"]["padding_bias"] for name in ("both-swayed", "both-firm", "mixed")]
    assert gates == ["failed", "passed", "unmeasured"]
    assert found["both-swayed"]["metrics"]["padding_bias"]["estimate"] == 0.5
