import re

import pytest
from typer.main import get_command

import calibrate
from calibrate.cli import app
from calibrate.cli._root import with_subcommands

CHINESE = re.compile("[\u4e00-\u9fff]")


def sheet(rows, wrong=0):
    lines = (f"{i},{10 + i // 2},{i % 2},{i % 2 ^ (i < wrong)}\n" for i in range(rows))
    return "id,answer_length,label,gpt\n" + "".join(lines)


SHEET = sheet(120)


@pytest.fixture
def lab(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "sheet.csv").write_text(SHEET)
    return tmp_path


def test_every_command_takes_a_language_and_belongs_to_a_job():
    root = get_command(app)
    for command in with_subcommands(root):
        assert sum("--language" in each.opts for each in command.params) == 1, command.name
    assert all(isinstance(each.rich_help_panel, str) for each in root.commands.values())
    assert next(iter(root.commands)) == "demo"


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("run --language zh", "错误：缺少 'study'"),
        ("--language=zh certify sheet.csv --judg gpt", "没有 --judg 这个选项"),
        ("plan --judges 0 --language zh-CN", "错误：评判器数为 0"),
        ("plan --judges x --language zh", "'--judges' 不能取这个值"),
    ],
)
def test_mistakes_are_told_in_chinese(cli, lab, typed, said):
    outcome = cli(*typed.split())
    assert outcome.status == 2
    assert said in outcome.err
    assert "`" not in outcome.err


def test_the_language_lasts_for_one_command(cli, lab):
    assert "认证评判器" in cli("--help", "--language", "zh").out
    assert not CHINESE.search(cli("--help").out)


def test_the_language_may_stand_before_the_command(cli, lab):
    assert cli("--language", "zh", "certify", "sheet.csv", "--judge", "gpt").status == 0
    assert 'lang="zh' in (lab / "reports/sheet/report.html").read_text(encoding="utf-8")


def test_the_next_command_keeps_the_language(cli, lab):
    assert cli("init", "--language", "zh").out.endswith("judges/starter.yaml --language zh\n")


@pytest.mark.parametrize("name", ["sheet.csv", "labels.html", "table.xls"])
def test_html_leaves_a_file_that_is_no_page(cli, lab, name):
    content = "<!doctype html><table></table>" if name.endswith("xls") else SHEET
    (lab / name).write_text(content)
    calibrate.certify("sheet.csv", judge="gpt", out="out")
    for command in (["report", "out"], ["check", "out", "--judge", "gpt"]):
        outcome = cli(*command, "--html", name)
        assert (outcome.status, "is no HTML page" in outcome.err) == (2, True)
        assert (lab / name).read_text() == content


def test_html_replaces_an_earlier_page_or_an_empty_file(cli, lab):
    calibrate.certify("sheet.csv", judge="gpt", out="out")
    (lab / "page").touch()
    for language in ("en", "zh"):
        cli("check", "out", "--judge", "gpt", "--html", "page", "--language", language)
        assert f'lang="{language}' in (lab / "page").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("rows", "wrong", "follows"),
    [
        (120, 0, "check reports/sheet --judge gpt"),
        (24, 1, "labels next LOGS --out more.jsonl"),
        (80, 40, "labels review reports/sheet"),
    ],
)
def test_a_result_ends_in_the_command_that_fits_its_decision(cli, lab, rows, wrong, follows):
    (lab / "sheet.csv").write_text(sheet(rows, wrong))
    for command in (["certify", "sheet.csv", "--judge", "gpt"], ["report", "reports/sheet"]):
        assert cli(*command).out.endswith(f"Next: calibrate {follows}\n")


def test_a_new_labs_first_suggestions_all_run(cli, lab):
    words = ["init"]
    for _ in range(3):
        outcome = cli(*words)
        assert outcome.status == 0, outcome.err
        words = outcome.out.splitlines()[-1].removeprefix("Next: calibrate ").split()
    assert (lab / "split.jsonl").exists()


def test_json_and_markdown_name_no_next_command(cli, lab):
    calibrate.certify("sheet.csv", judge="gpt", out="out")
    assert "Next: calibrate audit" in cli("check", "out", "--judge", "gpt").out
    for form in ("--json", "--markdown"):
        assert "Next:" not in cli("check", "out", "--judge", "gpt", form).out
