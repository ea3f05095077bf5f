"""What Windows, Excel, a home folder and a kill do to a lab's files."""

from pathlib import Path

import pandas as pd
import pytest

import calibrate
from calibrate.judges.local import cross_encoder
from tests.analysis.studies import balanced, samples, verdicts, wrong_on_every

LABELS = balanced(160)
STUDY = "samples: samples.csv\njudges:\n  - recorded: verdicts.csv\n"


def result_of(said=LABELS):
    return calibrate.certify(samples(LABELS), verdicts=verdicts(said))


def files_in(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.fixture
def lab(tmp_path):
    table = samples(LABELS, contexts="Refunds:\nfive days.")
    table.assign(answer=table["answer"] + "\nThanks.").to_csv(
        tmp_path / "samples.csv", index=False, lineterminator="\n"
    )
    verdicts(LABELS).to_csv(tmp_path / "verdicts.csv", index=False)
    (tmp_path / "study.yaml").write_text(STUDY, encoding="utf-8")
    return tmp_path


@pytest.mark.parametrize(("then", "now"), [(b"\n", b"\r\n"), (b"\r\n", b"\n")])
def test_other_line_ends_in_cells_leave_a_certificate_valid(lab, then, now):
    file, study = lab / "samples.csv", lab / "study.yaml"
    text = file.read_bytes()
    file.write_bytes(text.replace(b"\n", then))
    result = calibrate.run(study)

    file.write_bytes(text.replace(b"\n", now))
    assert calibrate.check(result, "j", study=study).reasons == ()
    file.write_bytes(text.replace(b"\n", now).replace(b"five days", b"six days", 1))
    assert "contexts changed" in calibrate.check(result, "j", study=study).reasons[0]


def test_checking_one_judge_needs_no_package_of_another(lab, monkeypatch):
    study = lab / "study.yaml"
    result = calibrate.run(study)
    study.write_text(f"{STUDY}  - model: hf/some/model\n", encoding="utf-8")
    monkeypatch.setattr(cross_encoder, "find_spec", lambda name: None)

    assert calibrate.check(result, "j", study=study)
    with pytest.raises(calibrate.InputError, match="extra 'local'"):
        calibrate.run(study)


def test_a_tilde_is_the_home_folder_in_every_path(tmp_path, monkeypatch):
    home = tmp_path / "home"
    home.mkdir()
    monkeypatch.chdir(tmp_path)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(home))
    (home / "policy.yaml").write_text("min_kappa: 0.5", encoding="utf-8")

    calibrate.certify(samples(LABELS), verdicts=verdicts(LABELS), policy="~/policy.yaml", out="~/r")
    calibrate.split(pd.DataFrame({"id": range(20)}), out="~/split.csv")

    assert calibrate.Result.load("~/r").to_dict()["policy"]["min_kappa"] == 0.5
    assert (home / "split.csv").exists()
    assert [path.name for path in tmp_path.iterdir()] == ["home"]


def test_saving_clears_what_a_killed_save_left(tmp_path):
    (tmp_path / ".saving-abc" / "evidence").mkdir(parents=True)
    result_of().save(tmp_path)
    assert not list(tmp_path.glob(".saving-*"))


def test_a_file_held_open_leaves_the_earlier_result_whole(tmp_path, monkeypatch):
    result_of().save(tmp_path)
    (tmp_path / "earlier").mkdir()
    before, move = files_in(tmp_path), Path.replace

    def unless_open_in_excel(source, target):
        if source == tmp_path / "verdicts.csv":
            raise PermissionError(13, "being used by another process")
        return move(source, target)

    monkeypatch.setattr(Path, "replace", unless_open_in_excel)
    with pytest.raises(calibrate.InputError, match="Close any"):
        result_of(wrong_on_every(LABELS, 3)).save(tmp_path)
    assert files_in(tmp_path) == before
