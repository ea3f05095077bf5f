"""A report names the files and the criterion that it is about."""

import os
import re
from pathlib import Path

import pytest

import calibrate
from calibrate.report.subject import Subject, about_data
from calibrate.results.origin import shown_path
from tests.analysis.studies import balanced, samples
from tests.report.results import words


@pytest.fixture(autouse=True)
def lab(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_title_and_the_first_screen_name_the_data_and_no_folder_of_the_machine(tmp_path):
    Path("data").mkdir()
    table = samples(balanced(20), gpt="pass", team="PRIVATE")
    table.drop(columns="label").to_csv("data/q3.csv", index=False)
    table[["id", "label"]].assign(criterion="tone").to_csv("data/people.csv", index=False)
    files, out = (tmp_path / "data/q3.csv", "data/people.csv"), tmp_path / "reports/q3"
    calibrate.certify(*files, judge="gpt", rows={"team": "PRIVATE"}, out=out)

    html = (out / "report.html").read_text(encoding="utf-8")
    assert re.findall("<title>(.*)</title>", html) == ["tone · q3.csv · Judge certification report"]
    said = "Criterion: tone Samples: data/q3.csv Rows read: team=PRIVATE Labels file: data/people"
    assert said in words(html[: html.index("<h1")])
    assert tmp_path.name not in html + (out / "evidence/origin.json").read_text(encoding="utf-8")

    shared = Subject.of(calibrate.Result.load(out).findings, out, text=False)
    assert [value for _, value in about_data([shared])] == ["tone", "q3.csv", "people.csv"]

    (out / "evidence/origin.json").unlink()  # As the first release saved it.
    assert list(about_data([Subject.of(calibrate.Result.load(out).findings)])) == []


def test_a_path_outside_the_working_folder_keeps_only_its_name(tmp_path, monkeypatch):
    assert shown_path(tmp_path.parent / "elsewhere" / "a.csv") == "a.csv"
    assert shown_path("judges/../labels/a.csv") == "labels/a.csv"
    monkeypatch.chdir(os.sep)
    assert shown_path(tmp_path / "a.csv") == "a.csv"
