"""`improve` from the study to its files, against a scripted model."""

import json
import shlex
from pathlib import Path

import pandas as pd
import pytest
import yaml

import calibrate
from calibrate._improve import price, search
from calibrate.ledger.entries import RewriteCheck
from calibrate.ledger.file import ledger_in, read_ledger
from calibrate.rubrics.rubric import load_rubric
from tests.calling.scripted_server import Reply, error, verdict
from tests.improving.hidden_rules import (
    RULES,
    is_rewrite,
    judge_by_guidance,
    model,
    reword,
    write_lab,
)


@pytest.fixture(autouse=True)
def in_a_lab(tmp_path, monkeypatch, server):
    monkeypatch.chdir(tmp_path)
    server.script = model()


@pytest.fixture
def at_once(server, monkeypatch):
    """One attempt, which learns every rule, and a judge that never slips."""
    for module in (search, price):
        monkeypatch.setattr(module, "ATTEMPTS", 1)

    def script(language="en"):
        guidance = " ".join(rule[2] for rule in RULES[language].values())
        server.script = model(lambda _: guidance, lambda asked: judge_by_guidance(asked, 0))

    script()
    return script


def edit_study(study, change):
    content = yaml.safe_load(study.read_text(encoding="utf-8"))
    change(content)
    study.write_text(yaml.safe_dump(content), encoding="utf-8")


def test_hidden_rules_are_learned_on_dev_and_gain_25_points_on_test(tmp_path, server, cli):
    study = write_lab(tmp_path, server, dev=70, test=40)
    samples = pd.read_json("samples.jsonl", lines=True).assign(group=lambda table: table["id"])
    samples.loc[0, "group"] = "test-0-70"
    samples.loc[1, ["question", "answer"]] = samples.loc[71, ["question", "answer"]].to_numpy()
    samples.to_json("samples.jsonl", orient="records", lines=True)

    found = json.loads(cli("improve", study, "--judge", "helpdesk", "--json").out)

    assert (found["improved"], found["dev_items"]) == (True, 68)
    assert not any(b"test-" in each.raw or b"dev-0-0?" in each.raw for each in server.asked)
    tried = [each for each in server.asked if "Fail" in each.system]
    last = tried[-found["gain"]["items"] :]
    held_out = {each.user for each in last}
    assert not any(each.user in held_out for each in tried[: -len(last)])
    assert not any(text in a.user for a in filter(is_rewrite, server.asked) for text in held_out)
    old, new = (load_rubric(f"{name}.yaml").describe() for name in ("support", "helpdesk-improved"))
    assert [key for key in old if old[key] != new[key]] == ["guidance"]
    assert "+Fail any refund." in Path(found["files"]["diff"]).read_text(encoding="utf-8")

    asked = len(server.asked)
    assert calibrate.improve(study, "helpdesk").to_dict()["files"] == found["files"]
    assert len(server.asked) == asked
    assert len(read_ledger(ledger_in(tmp_path)).all(RewriteCheck)) == 1

    edit_study(study, lambda keys: keys["judges"].extend(yaml.safe_load(found["files"]["entry"])))
    judges = calibrate.run(study).findings.result.judges
    before, after = (judge.metrics["agreement"].estimate for judge in judges.values())
    assert after - before >= 0.25

    samples.drop(columns="split").to_json("samples.jsonl", orient="records", lines=True)
    with pytest.raises(calibrate.InputError, match="'helpdesk-improved' on items that are now"):
        calibrate.run(study)


@pytest.mark.parametrize(("scale", "language"), [("1-5", "zh"), ("pairwise", "en")])
def test_grades_pairs_and_chinese(scale, language, tmp_path, server, at_once, cli):
    at_once(language)
    swap = {"swap": False}
    study = write_lab(tmp_path, server, dev=40, scale=scale, language=language, **swap)
    options = ["--out", "new/rubric.yaml", "--language", language]
    said = cli("improve", study, "--judge", "helpdesk", *options).said
    assert {"en": "The new rubric is better", "zh": "新的评分标准更好"}[language] in said
    assert load_rubric("new/rubric.yaml").guidance.startswith(("凡是", "Fail"))
    [rewrite] = filter(is_rewrite, server.asked)
    assert ("in Chinese" in rewrite.system) == (language == "zh")


def test_a_rewrite_that_only_fits_the_search_is_no_gain_and_trying_again_is_paid_for(
    tmp_path, server, at_once
):
    study = write_lab(tmp_path, server, dev=40)
    lucky = set()

    def judge(asked):
        """Right under new guidance on the first items that it sees so, which are the search's."""
        if "version" in asked.system and len(lucky) < 12:
            lucky.add(asked.user)
        return judge_by_guidance(asked, 0, "version" in asked.system and asked.user in lucky)

    server.script = model(reword, judge)
    first = calibrate.improve(study, "helpdesk")
    server.script = model(lambda _: "Another version.", judge)
    second = calibrate.improve(study, "helpdesk", rewriter=_second_judge(study, server))

    assert (first.attempts, first.improved, first.files) == (["kept"], False, None)
    assert [(each.gain.check, each.gain.alpha) for each in (first, second)] == [
        (1, 0.05 / 2),
        (2, 0.05 / 6),
    ]
    assert [each.model for each in filter(is_rewrite, server.asked)] == ["scripted", "strong"]
    assert not list(tmp_path.glob("*improved*"))


def _second_judge(study, server):
    entry = server.judge(name="strong", model="openai/strong", rubric="support.yaml")
    edit_study(study, lambda keys: keys["judges"].append(entry))
    return "strong"


def test_one_budget_covers_every_step_and_the_run_resumes(tmp_path, server, at_once):
    study = write_lab(tmp_path, server, dev=40, prices={"input": 0, "output": 50_000})
    planned = calibrate.improve(study, "helpdesk", dry_run=True).price
    assert (server.asked, list(tmp_path.glob("*.sqlite"))) == ([], [])
    edit_study(study, lambda keys: keys["judges"][0].update(prices={"input": 0, "output": 1000}))
    script = server.script
    server.script = lambda asked: Reply(script(asked), output_tokens=150)

    with pytest.raises(calibrate.StoppedError, match="budget of 9"):
        calibrate.improve(study, "helpdesk", budget=9)
    assert len(server.asked) == 60
    assert calibrate.improve(study, "helpdesk", budget=9).improved

    assert planned.calls == len(server.asked)
    assert planned.cost == pytest.approx(0.05 * (150 * (planned.calls - 1) + 1000))


def test_an_outage_stops_it_and_a_prompt_that_is_too_long_is_halved(tmp_path, server, at_once):
    study, script = write_lab(tmp_path, server, dev=40, retries=0), server.script
    server.script = lambda asked: error(500, "Down.") if "0-7?" in asked.user else script(asked)
    with pytest.raises(calibrate.StoppedError, match="Down"):
        calibrate.improve(study, "helpdesk")

    too_long = error(400, "Too long.", code="context_length_exceeded")
    server.script = lambda asked: too_long if "Error 3" in asked.user else script(asked)
    assert calibrate.improve(study, "helpdesk").improved


def test_a_users_file_is_never_replaced(tmp_path, server, at_once):
    study = write_lab(tmp_path, server, dev=40)
    with pytest.raises(calibrate.InputError, match="already exists"):
        calibrate.improve(study, "helpdesk", out="support.yaml")
    assert server.asked == []

    written = calibrate.improve(study, "helpdesk").files.rubric
    edited = written.read_text(encoding="utf-8") + "# Mine.\n"
    written.write_text(edited, encoding="utf-8")
    with pytest.raises(calibrate.InputError, match="already exists"):
        calibrate.improve(study, "helpdesk", out=written)
    assert calibrate.improve(study, "helpdesk").files.name == "helpdesk-improved-2"
    assert written.read_text(encoding="utf-8") == edited


def test_a_criterions_new_judge_goes_under_that_criterion(tmp_path, server, at_once):
    study = write_lab(tmp_path, server, dev=40)
    labels = pd.read_csv("labels.csv").rename(columns={"label": "fit"}).assign(kind="pass")
    labels.to_csv("labels.csv", index=False)
    criteria = {"fit": {"rubric": "support.yaml"}, "kind": {"rubric": "support.yaml"}}
    edit_study(study, lambda keys: keys.update(criteria=criteria))

    found = calibrate.improve(study, "helpdesk", criterion="fit")

    assert found.files.name == "helpdesk-fit-improved"
    assert "the criterion 'fit'" in found.next_step
    assert found.causes[0].comment


@pytest.mark.parametrize("language", ["en", "zh"])
def test_a_recorded_judges_errors_are_grouped_by_their_comments(language, tmp_path, server):
    study = write_lab(tmp_path, server, dev=40, test=10, language=language)
    pd.read_csv("labels.csv")[["id"]].assign(verdict="pass").to_csv("old.csv", index=False)
    edit_study(study, lambda keys: keys.update(judges=[{"recorded": "old.csv", "name": "old"}]))

    found = calibrate.improve(study, "old")

    assert (found.improved, len(found.causes)) == (False, 3)
    for cause in found.causes:
        [word] = (word for word in RULES[language] if word in cause.comment)
        assert all(word in each.comments[0] and "dev" in each.id for each in cause.errors)


def test_a_trained_judges_errors_come_with_a_caution(tmp_path, server):
    study = write_lab(tmp_path, server, dev=60)
    pd.read_csv("labels.csv")[["id", "label"]].set_axis(["id", "verdict"], axis=1).to_csv(
        "right.csv", index=False
    )
    members = [
        {"name": "right", "recorded": "right.csv"},
        {"name": "yes", "model": "builtin/always-pass"},
    ]
    learned = {"name": "learned", "trained": ["right", "yes"]}
    edit_study(study, lambda keys: keys.update(judges=[*members, learned]))

    found = calibrate.improve(study, "learned")

    assert "trained on these dev items" in found.warnings[-1]
    assert (found.causes, found.next_step) == ([], f"Next: calibrate run {study}")


def test_without_a_key_stored_errors_are_still_listed(tmp_path, server, monkeypatch, cli):
    study = write_lab(tmp_path, server, dev=40, api_key_env="LAB_KEY")
    server.script = lambda asked: verdict("pass")
    monkeypatch.setenv("LAB_KEY", "made-up")
    calibrate.run(study, split="dev")
    monkeypatch.delenv("LAB_KEY")

    outcome = cli("improve", study, "--judge", "helpdesk")

    assert (outcome.status, len(server.asked)) == (0, 40)
    assert all(words in outcome.said for words in ("a refund", "no model can be", "LAB_KEY"))


def test_a_judge_that_falls_short_on_dev_is_pointed_here(tmp_path, server, cli):
    study = write_lab(tmp_path, server, dev=20)
    edit_study(study, lambda keys: keys.pop("policy"))
    assert "`calibrate improve " in " ".join(cli("run", study, "--split", "dev").said.split())


def test_too_few_dev_labels_lead_to_a_command_that_gives_more(tmp_path, server, cli):
    study = write_lab(tmp_path, server, dev=80)
    pd.read_csv("labels.csv")[:10].to_csv("labels.csv", index=False)

    found = calibrate.improve(study, "helpdesk")

    assert (len(server.asked), found.improved, bool(found.causes)) == (10, False, True)
    assert cli(*shlex.split(found.next_step.split("`")[1])[1:]).status == 0
    assert len(pd.read_json("dev.jsonl", lines=True)) == 60


@pytest.mark.parametrize(
    ("dev", "options", "message"),
    [
        (0, {}, "there are none"),
        (4, {"judge": "helpdsk"}, "Did you mean 'helpdesk'"),
        (4, {"rewriter": "gpt"}, "--rewriter takes"),
        (4, {"rewriter": "builtin/longer"}, "cannot write text"),
        (4, {"budget": 1}, "needs prices"),
        (4, {"out": "rubric.txt"}, "ends in .yaml"),
    ],
)
def test_bad_input_is_refused_before_any_call(dev, options, message, tmp_path, server):
    study = write_lab(tmp_path, server, dev=dev, test=4)
    with pytest.raises(calibrate.InputError, match=message):
        calibrate.improve(study, **{"judge": "helpdesk"} | options)
    assert server.asked == []
