"""The tutorial as written, with a scripted team. `make test-tutorial` runs it at full size."""

import json
import re
from pathlib import Path

import pytest

import calibrate
from tests.conftest import ROOT
from tests.package.team import ACCURACY, Team
from tests.package.test_manual import blocks, run_command

ENGLISH, CHINESE = (ROOT / "docs" / name for name in ("tutorial.md", "tutorial.zh.md"))
STUDY = Path("judges", "logs.yaml")


@pytest.fixture
def follow(tmp_path, monkeypatch, server, cli):
    def through(page, team, pool):
        monkeypatch.chdir(tmp_path)
        server.script = team.judge
        team.export("traces.json")
        Path(".env").write_text(
            f"OPENAI_BASE_URL={server.openai_url}\nANTHROPIC_BASE_URL={server.anthropic_url}\n"
            "OPENAI_API_KEY=made-up\nANTHROPIC_API_KEY=made-up\n"
        )
        said = []
        for kind, text in blocks(page):
            if text.startswith("# judges"):
                STUDY.write_text(text.replace("pool: 3000", f"pool: {pool}"), encoding="utf-8")
            elif text.startswith("policy:"):
                order = re.search(r"candidates: \[.*?\]", " ".join(said[-1].split()))[0]
                with STUDY.open("a") as study:
                    study.write(f"policy:\n  {order}\n")
            lines = text.splitlines() if kind == "bash" else re.findall("run: (calibrate .*)", text)
            for line in lines:
                for sheet in re.findall(r"\S+\.xlsx", line) if "labels import" in line else ():
                    team.fill_in(sheet)
                said.append(run_command(cli, line).out)
        return said

    return through


def assert_certified_and_scored(team):
    result = calibrate.Result.load("reports/logs")
    assert (result.certified, result.to_dict()["items"]) == (["claude"], 150)
    card = json.loads(Path("reports/card/scorecard.json").read_text(encoding="utf-8"))
    rate = card["rows"][0]["figures"]["samples"]["value"]
    assert rate["low"] < sum(map(team.passes, range(team.traces))) / team.traces < rate["high"]


def test_the_chinese_tutorial_ends_in_a_certificate_and_speaks_chinese(follow):
    team = Team(420, pass_rate=0.7, accuracy=ACCURACY | {"claude-haiku-5-5": 1})
    said = follow(CHINESE, team, pool=300)
    assert_certified_and_scored(team)
    assert "可以无人值守运行" in Path("GITHUB_STEP_SUMMARY").read_text(encoding="utf-8")
    for output in said:
        assert "`" not in output
        own_words = re.sub("- 评分标准：.*", "", output)  # It quotes what the judge was asked.
        assert not re.search(r" (the|is|of|to|and) ", own_words), output
        is_markdown = output.startswith("## ")
        assert is_markdown or "calibrate " in output.splitlines()[-1], output


def test_both_languages_give_the_same_commands_and_ten_reach_the_scorecard():
    def code(page):
        return [re.sub(" --language zh| # .*", "", text) for _, text in blocks(page)]

    assert code(ENGLISH) == code(CHINESE)
    typed = [line for kind, text in blocks(ENGLISH) if kind == "bash" for line in text.splitlines()]
    assert typed[9].startswith("calibrate scorecard")


@pytest.mark.live
def test_5000_traces_and_a_judge_that_is_96_percent_right(follow):
    team = Team(5000)
    follow(ENGLISH, team, pool=3000)
    assert_certified_and_scored(team)
