import json
import os
import subprocess
import sys

import pytest

import calibrate
from calibrate.study.study_file import study_schema
from tests.conftest import ROOT

HEAVY = {"numpy", "pandas", "scipy", "sklearn", "matplotlib", "openai", "anthropic", "torch"}


@pytest.mark.parametrize("arguments", [["--help"], ["--version"], ["run", "--help"]])
def test_help_and_version_load_no_heavy_library(arguments):
    command = [sys.executable, "-X", "importtime", "-m", "calibrate", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in loaded
    assert not loaded & HEAVY


def test_check_without_a_study_loads_no_heavy_library():
    result = ROOT / "tests" / "package" / "stored" / "1" / "result"
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "calibrate",
        "check",
        result,
        "--judge=chat",
    ]
    done = subprocess.run(command, capture_output=True, text=True)
    assert "What was tested" in done.stdout
    assert not {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()} & HEAVY


def test_output_is_utf_8_whatever_the_code_page():
    command = [sys.executable, "-m", "calibrate", "rubrics", "faithfulness", "--language", "zh"]
    done = subprocess.run(
        command, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "cp1252"}
    )
    assert (done.returncode, "回答" in done.stdout.decode()) == (0, True)


def test_every_public_name_exists():
    assert all(getattr(calibrate, name).__doc__ for name in calibrate.__all__)


def test_init_makes_a_lab_that_runs_and_overwrites_nothing(tmp_path, cli, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "judges").mkdir()
    (tmp_path / "judges" / "gpt.yaml").write_text("mine", encoding="utf-8")

    assert cli("init").status == cli("init").status == 0

    assert (tmp_path / "judges" / "gpt.yaml").read_text(encoding="utf-8") == "mine"
    assert {path.name for path in tmp_path.iterdir() if path.is_dir()} == {
        "judges",
        "human_labels",
        "notebooks",
        "reports",
    }
    assert cli("run", "judges/starter.yaml").status == 0
    assert (tmp_path / "reports" / "starter" / "report.html").is_file()


def test_the_shipped_schema_is_that_of_the_study_file():
    """After a change, run `make schema`."""
    assert json.loads((ROOT / "judges" / "study.schema.json").read_bytes()) == study_schema()
