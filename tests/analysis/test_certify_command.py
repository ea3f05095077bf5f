import json

import pytest

import calibrate
from tests.analysis.studies import balanced, samples, wrong_on_every

LABELS = balanced(200)


@pytest.fixture
def sheet(tmp_path):
    path = tmp_path / "sheet.csv"
    table = samples(LABELS, good=LABELS, poor=wrong_on_every(LABELS, 3)).drop(columns="id")
    table.to_csv(path, index=False)
    return path


def test_a_one_file_spreadsheet_gives_a_decision_for_each_judge(cli, sheet, tmp_path):
    out = tmp_path / "out"
    outcome = cli("certify", sheet, "--judge", "good=gpt-4o", "--judge", "poor", "--out", out)
    assert outcome.status == 0
    assert "good may run unattended" in outcome.out
    saved = json.loads((out / "result.json").read_bytes())
    assert saved == calibrate.certify(sheet, judge=["good=gpt-4o", "poor"]).to_dict()
    assert saved == calibrate.Result.load(out).to_dict()
    assert [judge["decision"] for judge in saved["judges"].values()] == ["certified", "rejected"]
    assert (out / "report.html").read_text(encoding="utf-8").count("poor")


def test_the_saved_verdicts_give_the_same_figures_again(sheet, tmp_path):
    first = calibrate.certify(sheet, judge="poor", out=tmp_path / "out").to_dict()
    table = samples(LABELS).assign(id=range(1, 201))
    again = calibrate.certify(table, None, tmp_path / "out/verdicts.csv").to_dict()
    assert again["judges"]["poor"]["metrics"] == first["judges"]["poor"]["metrics"]


def test_a_rerun_keeps_aside_only_a_result_that_differs(cli, sheet, tmp_path):
    out = tmp_path / "out"
    for judge in ("good", "good", "poor"):
        outcome = cli("certify", sheet, "--judge", judge, "--out", out)
    assert "001" in outcome.out
    assert [folder.name for folder in (out / "earlier").iterdir()] == ["001"]
    assert calibrate.Result.load(out / "earlier/001").certified == ["good"]
    assert calibrate.Result.load(out).certified == []


def test_a_users_own_file_in_the_folder_is_not_lost(sheet, tmp_path):
    (tmp_path / "verdicts.csv").write_text("mine")
    calibrate.certify(sheet, judge="good", out=tmp_path)
    assert (tmp_path / "earlier/001/verdicts.csv").read_text() == "mine"


def test_a_result_from_a_newer_release_is_refused(tmp_path):
    (tmp_path / "result.json").write_text('{"format": 99}')
    with pytest.raises(calibrate.InputError, match="Upgrade"):
        calibrate.Result.load(tmp_path)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "--judge COLUMN"),
        (["--judge", "godo"], "Did you mean 'good'"),
        (["--judge", "good", "--slice", "topic"], "no column 'topic'"),
        (["--judge", "good", "--scale", "five"], "not a scale"),
        (["--judge", "good", "--column", "label"], "joined by '='"),
        (["--verdicts", "absent.csv"], "absent.csv"),
    ],
)
def test_bad_input_exits_2_and_writes_nothing(cli, sheet, tmp_path, options, message):
    outcome = cli("certify", sheet, *options, "--out", tmp_path / "out")
    assert (outcome.status, (tmp_path / "out").exists()) == (2, False)
    assert message in outcome.err


def test_a_column_called_label_can_be_the_judge(cli, tmp_path):
    (tmp_path / "a.csv").write_text("label,human\npass,pass\npass,fail\n", encoding="utf-8")
    options = ["--judge", "label", "--column", "label=human", "--out", tmp_path / "out"]
    assert "50.0%" in cli("certify", tmp_path / "a.csv", *options).out


def test_labels_that_look_reversed_are_pointed_out(cli, tmp_path):
    (tmp_path / "a.csv").write_text("label,j\n" + "yes,0.1\nno,0.9\n" * 20, encoding="utf-8")
    said = cli("certify", tmp_path / "a.csv", "--judge", "j", "--out", tmp_path / "out").said
    assert "wrong way round" in said
    assert "--lower-is-better" in said
    assert "Try `score_threshold" not in said
