"""Each judge's next step can be carried out as it is written."""

import re
import shlex
from dataclasses import replace
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from rich.console import Console
from sklearn.metrics import recall_score

import calibrate
from calibrate.report.advice.steps import next_steps
from calibrate.report.answer import answer
from calibrate.report.standings import standings
from calibrate.report.subject import Subject
from calibrate.report.terminal.result import result_view
from tests.analysis.studies import balanced, both_orders, pairs, samples, verdicts, wrong_on_every
from tests.report import labs

LABELS = balanced(200)
FLOORS = {"max_length_bias": None}


@pytest.fixture(autouse=True)
def lab(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def steps_of(result, name=None):
    subject = Subject.of(result.findings, result.folder)
    judges = standings(subject.study)
    if name is None:
        return " ".join(answer(subject, judges).steps)
    return " ".join(next_steps(subject, next(each for each in judges if each.name == name)))


def code(steps, start):
    return next(each for each in re.findall("`(.*?)`", steps) if each.startswith(start))


def recorded_study(table, rows, **keys):
    table.to_csv("s.csv", index=False)
    rows.to_csv("v.csv", index=False)
    study = {"samples": "s.csv", "judges": [{"recorded": "v.csv"}], "policy": FLOORS, **keys}
    Path("study.yaml").write_text(yaml.safe_dump(study))
    return "study.yaml"


@pytest.mark.parametrize(("spread", "enough"), [(0.02, True), (0.13, False)])
def test_a_cut_off_that_still_misses_the_policy_says_so(spread, enough):
    passed = np.array(LABELS) == "pass"
    score = np.random.default_rng(0).normal(0.62 + 0.2 * passed, spread).clip(0, 1)
    result = calibrate.certify(samples(LABELS), verdicts=verdicts(score=score), policy=FLOORS)
    steps = steps_of(result)
    threshold = float(code(steps, "--score-threshold").split()[1])
    assert ("Even so it misses the policy: agreement is" in steps) != enough
    assert f"agreement {np.mean((score >= threshold) == passed):.1%}" in steps
    best = result.to_dict()["judges"]["j"]["suggested_cut_off"]
    recalls = recall_score(passed, score >= threshold, average=None)
    assert [best["recall_fail"], best["recall_pass"]] == pytest.approx(recalls)


def test_no_labels_are_counted_on_the_dev_items():
    table = samples(LABELS, split=["dev", "test", "test", "test", "test"] * 40)
    result = calibrate.run(recorded_study(table, verdicts(LABELS)), split="dev")
    found = result.to_dict()
    said = " ".join([steps_of(result), *found["judges"]["j"]["reasons"], *found["warnings"]])
    assert found["judges"]["j"]["labels_needed"] is None
    assert not re.search(r"about \d", said)
    assert "run `calibrate run study.yaml`" in said


def test_the_line_that_trains_a_judge_can_be_pasted():
    table = samples(LABELS, split=["dev", "test"] * 100)
    rows = pd.concat(verdicts(wrong_on_every(LABELS, n), f"j[a={n},b=1]") for n in (3, 5, 7))
    line = code(steps_of(calibrate.run(recorded_study(table, rows))), "- {name: trained")
    study = recorded_study(table, rows, judges=[{"recorded": "v.csv"}, *yaml.safe_load(line)])
    result = calibrate.run(study)
    assert "trained" in result.to_dict()["judges"]
    assert "trained:" not in steps_of(result)


def test_every_judge_has_a_step_and_a_setting_is_told_where_it_goes():
    Path("bar.yaml").write_text("candidates: [close]\nmax_length_bias: null")
    steps = {"good": 199, "close": 13, "poor": 3}
    rows = pd.concat(verdicts(wrong_on_every(LABELS, n), name) for name, n in steps.items())
    result = calibrate.certify(samples(LABELS), verdicts=rows, policy="bar.yaml")
    assert 'write `candidates: ["good", "close"]` in bar.yaml' in steps_of(result, "good")
    assert "Too few of the samples are unlabelled" in steps_of(result, "close")
    assert "in the tool that recorded its verdicts" in steps_of(result, "poor")


def test_an_expired_certificate_gives_way_to_one_that_still_holds():
    rows = pd.concat(verdicts(LABELS, name) for name in "ab")
    study = calibrate.certify(samples(LABELS), verdicts=rows, policy=FLOORS).findings.result
    first = study.judges["a"]
    held = first.certificate.model_copy(update={"expires_on": date.today()})
    judges = study.judges | {"a": first.model_copy(update={"certificate": held})}
    subject = Subject(study.model_copy(update={"judges": judges}))
    today, later = (answer(subject, standings(subject.study, on)) for on in (None, date.max))
    assert (today.tone, today.headline) == ("good", "b may run unattended")
    assert (later.tone, later.headline) == ("unsure", "Expired: no judge may run unattended")


def test_with_forty_judges_the_terminal_leads_with_the_answer_and_fits_two_screens():
    result = calibrate.certify(
        samples(LABELS), verdicts=verdicts(wrong_on_every(LABELS, 3)), policy=FLOORS
    )
    subject = Subject.of(result.findings)
    many = {f"gpt[scale=binary,repeats={n}]": subject.study.judges["j"] for n in range(40)}
    subject = replace(subject, study=subject.study.model_copy(update={"judges": many}))
    console = Console(width=80)
    with console.capture() as shown:
        console.print(result_view(subject, "en"))
    lines = shown.get().splitlines()
    assert lines[0] == "No judge may run unattended."
    assert len(lines) <= 48
    assert "Not shown: 32 rejected." in shown.get()


@pytest.mark.live
def test_the_commands_for_asked_judges_run_as_they_are_written(server, cli):
    study = labs.asked_study(server, unlabelled=5000, policy={"min_agreement": 0.87})
    result = calibrate.run(study, out="reports/study")
    good, close, poor = (steps_of(result, name) for name in ("steady", "wobbly", labs.GRID_NAME))
    for command in (
        code(good, "calibrate check"),
        code(close, "calibrate labels next"),
        code(poor, "calibrate improve") + " --dry-run",
    ):
        done = cli(*shlex.split(command)[1:])
        assert done.status == 0, done.said
    drawn = pd.read_json("more.jsonl", lines=True)
    assert f"about {len(drawn):,} more test items" in close
    assert set(drawn["split"]) == {"test"}

    with study.open("a", encoding="utf-8") as file:
        print(code(close, "sampling:"), file=file)
    done = cli(*shlex.split(code(close, "calibrate labels next --study"))[1:])
    assert done.status == 0, done.said


def test_the_line_for_a_judge_that_follows_the_order_can_be_pasted():
    labels = ["a", "b"] * 100
    first = [label if row % 3 else "a" for row, label in enumerate(labels)]
    second = [label if row % 3 else "b" for row, label in enumerate(labels)]
    table, rows = pairs(labels), both_orders(first, second)
    line = code(steps_of(calibrate.run(recorded_study(table, rows))), "- {name:")
    study = recorded_study(table, rows, judges=[{"recorded": "v.csv"}, *yaml.safe_load(line)])
    assert calibrate.run(study).to_dict()["judges"]["j-both"]["gates"]["position_bias"] == "passed"
