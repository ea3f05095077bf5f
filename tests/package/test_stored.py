"""Labs as released versions stored them. Their server is gone, so any call would fail."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import calibrate

STORED = sorted((Path(__file__).parent / "stored").iterdir())


@pytest.fixture(params=STORED, ids=lambda folder: folder.name)
def lab(request, tmp_path):
    shutil.copytree(request.param, tmp_path, dirs_exist_ok=True)
    with closing(sqlite3.connect(tmp_path / "replies.sqlite")) as store:
        store.executescript((tmp_path / "replies.sql").read_text(encoding="utf-8"))
    return tmp_path


def test_a_result_opens_whole_and_its_certificate_still_fits_its_study(lab):
    result = calibrate.Result.load(lab / "result")
    assert result.certified == ["chat"]
    assert "退款要多久" in result.to_html(language="zh")
    assert calibrate.compare(result, "chat", "overlap").to_dict()["items"] == 12
    reasons = calibrate.check(result, "chat", study=lab / "study.yaml").reasons
    assert [reason for reason in reasons if "expired" not in reason] == []


def test_a_store_still_answers_and_remembers_its_trials(lab):
    earlier, again = calibrate.Result.load(lab / "result"), calibrate.run(lab / "study.yaml")
    assert again.to_frame()["agreement"].equals(earlier.to_frame()["agreement"])
    assert again.to_dict()["error_budget"] == earlier.to_dict()["error_budget"]
