"""One run, a decision for each criterion."""

import json
from pathlib import Path

import pandas as pd
import pytest

import calibrate
from calibrate import InputError, StoppedError
from tests.calling.labs import NO_GATES
from tests.calling.scripted_server import error
from tests.criteria.criteria_labs import RUBRICS, filled_in, right_except_on, sheet, write_lab

TWO = dict(list(RUBRICS.items())[:2])
LAZY = {"name": "lazy", "model": "builtin/always-pass"}


@pytest.fixture
def gpt(server, tmp_path, monkeypatch):
    """Each reply costs 0.02."""
    monkeypatch.chdir(tmp_path)
    server.script = right_except_on("concise")
    return server.judge("openai", name="gpt", prices={"input": 0, "output": 1000})


def test_four_criteria_from_one_sheet_to_four_decisions_with_one_run(gpt, server, tmp_path, cli):
    study = write_lab(tmp_path, sheet(32, []), [gpt], labels="labels.csv")
    calibrate.labels_sheet("sheet.csv", study=study, out="blind.xlsx")
    calibrate.labels_import(filled_in("blind.xlsx"), out="labels.csv")
    ran = cli("run", study, "--out", "out")
    assert (ran.status, len(server.asked)) == (0, 4 * 32)
    assert "3 of 4 criteria can be judged unattended" in ran.said
    assert "own error budget" in ran.said
    stored = json.loads(Path("out/overview.json").read_bytes())
    decisions = {name: each["judges"]["gpt"]["status"] for name, each in stored["criteria"].items()}
    assert decisions == dict.fromkeys(RUBRICS, "certified") | {"concise": "rejected"}
    assert (stored["format"], stored["cost_per_1000"], stored["error_of_any"]) == (1, 60, 0.2)
    assert 'href="%E5%AE%8C%E6%95%B4/report.html"' in Path("out/report.html").read_text("utf-8")

    overview = calibrate.Overview.load("out")
    assert overview.to_dict() == stored
    assert {each.to_dict()["error_budget"]["judges"] for each in overview.values()} == {1}
    passed = [bool(calibrate.check(f"out/{name}", "gpt", study=study)) for name in RUBRICS]
    assert passed == [True, True, True, False]
    judge = calibrate.load_judge("out/完整", study=study, judge="gpt")
    assert judge(sheet(5, [])[3:])["verdict"].tolist() == ["pass", "fail"]
    assert len(server.asked) == 4 * 32 + 2

    assert "out/faithful, out/relevant" in cli("compare", "out").said.replace("\\", "/")
    with pytest.raises(InputError, match="result of one"):
        calibrate.check(overview, "gpt")
    with pytest.raises(InputError, match="different criteria"):
        calibrate.audit("out/faithful", "out/relevant")
    assert "4 个评估维度中有 3 个" in cli("report", "out", "--language", "zh").said

    changed = pd.read_csv("labels.csv")
    changed.loc[changed["criterion"] == "relevant", "label"] = "pass"
    changed.to_csv("labels.csv", index=False)
    assert calibrate.check("out/faithful", "gpt", study=study)
    assert "labels changed" in calibrate.check("out/relevant", "gpt", study=study).reasons[0]


def test_one_budget_covers_every_criterion_and_the_run_resumes(gpt, server, tmp_path):
    study = write_lab(tmp_path, sheet(16), [gpt], TWO, policy=NO_GATES)
    previews = calibrate.dry_run(study).judges
    assert [(each.name, each.calls) for each in previews] == [
        ("faithful/gpt", 16),
        ("relevant/gpt", 16),
    ]
    tried = calibrate.try_judges(study).calls
    assert [call.verdict for call in tried] == ["pass", "fail", "pass", "pass", "pass", "fail"]
    with pytest.raises(StoppedError, match="budget"):
        calibrate.run(study, budget=0.4)  # Either criterion alone would fit.
    assert 6 < len(server.asked) <= 6 + 20
    assert calibrate.run(study).certified == {"faithful": ["gpt"], "relevant": ["gpt"]}
    assert len(server.asked) == 32


def test_every_criterions_batch_is_submitted_before_any_is_waited_for(gpt, server, tmp_path):
    table = sheet(8).assign(split=["dev", "test"] * 4)
    study, server.batches_end = write_lab(tmp_path, table, [gpt], TWO, policy=NO_GATES), False
    with pytest.raises(StoppedError, match="still at work"):
        calibrate.run(study, split="dev", batch=True, wait=False)
    assert [len(batch.requests) for batch in server.batches.values()] == [4, 4]
    server.batches_end = True
    assert calibrate.run(study, split="dev", batch=True).certified == {}
    assert len(server.asked) == 8


def test_an_outage_on_one_criterion_leaves_the_others_decided(gpt, server, tmp_path):
    right = server.script
    down = {"name": "gpt", "model": "openai/down", "retries": 0}
    server.script = lambda a: (
        error(503, "Down.") if a.model == "down" and "#0003" in a.user else right(a)
    )
    criteria = TWO | {"faithful": {"rubric": "faithfulness", "judges": [gpt | down]}}
    policy = NO_GATES | {"min_agreement": 0.6}
    with pytest.raises(StoppedError, match=r"^faithful: "):
        calibrate.run(write_lab(tmp_path, sheet(8), [gpt], criteria, policy=policy), out="out")
    assert [path.parent.name for path in Path("out").glob("*/result.json")] == ["relevant"]


def tries(overview):
    return [each.to_dict()["error_budget"]["judges"] for each in overview.values()]


def test_no_new_name_and_no_copy_of_the_labels_gives_a_free_try(tmp_path):
    def run(table, criteria, model):
        judges = [{"name": "j", "model": f"builtin/{model}"}]
        return calibrate.run(write_lab(tmp_path, table, judges, criteria, policy=NO_GATES))

    table = sheet(16)
    assert tries(run(table, TWO, "longer")) == [1, 1]
    renamed = {"grounded": "faithfulness-claims", "relevant": "answer-relevance"}
    table = table.assign(grounded=table["faithful"], copy=table["concise"])
    assert tries(run(table, renamed, "longer")) == [2, 1]
    twins = run(table, {"concise": "conciseness", "copy": "completeness"}, "longer")
    assert tries(twins) == [2, 2]
    assert "share one error budget" in twins["copy"].to_dict()["warnings"][-1]


def test_criteria_that_are_much_alike_are_still_apart(tmp_path):
    table = sheet(40, TWO)
    table["relevant"] = ["fail", "pass", "fail", *table["faithful"][3:]]
    assert tries(calibrate.run(write_lab(tmp_path, table, [LAZY], TWO, policy=NO_GATES))) == [1, 1]


def test_a_single_result_in_the_folder_is_kept_and_names_stay_text(tmp_path):
    table = sheet(4, TWO)
    one = calibrate.certify(
        table.assign(label="pass"), judge="relevant", policy=NO_GATES, out=tmp_path / "out"
    )
    study = write_lab(tmp_path, table, [LAZY | {"name": '"><b>x'}], TWO, policy=NO_GATES)
    overview = calibrate.run(study, out=tmp_path / "out")
    assert calibrate.Result.load(overview.set_aside).to_dict() == one.to_dict()
    assert "<b>x" not in overview.to_html() + overview._repr_html_()
    assert overview.to_frame().index.names == ["criterion", "judge"]
    overview.save_html(tmp_path / "share.html", text=False)
    assert 'href="share_files/relevant/report.html"' in (tmp_path / "share.html").read_text("utf-8")
    assert (tmp_path / "share_files/relevant/report.html").exists()


def test_a_withdrawn_judge_is_not_recommended_nor_passes_under_its_criterions_old_name(tmp_path):
    def run(name, label, **options):
        table = sheet(24, []).assign(**{name: [label] * 23 + ["fail"]}, other="pass")
        criteria = {name: "faithfulness", "other": "conciseness"}
        table["answer"] += label
        table["question"] += label
        return calibrate.run(write_lab(tmp_path, table, [LAZY], criteria), out=out, **options)

    out = tmp_path / "out"
    first = run("faithful", "pass")
    assert first.recommended["faithful"] == "lazy"
    assert "set `confidence" not in " ".join(first.glance.about_errors)
    first.save(tmp_path / "kept")
    run("faithful", "fail", round="later")
    for overview in (calibrate.Overview.load(tmp_path / "kept"), run("faithful", "pass")):
        assert overview.recommended == {"faithful": None, "other": "lazy"}
        assert "was withdrawn" in overview.to_html()
    assert calibrate.check(out / "faithful", "lazy").warnings
    run("grounded", "fail", round="later")
    assert "had no criterion 'faithful'" in calibrate.check(out / "faithful", "lazy").reasons[0]
    assert calibrate.check(out / "other", "lazy")
