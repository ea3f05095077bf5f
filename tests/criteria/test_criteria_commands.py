"""Commands other than `run`, on a study with criteria."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

import calibrate
from calibrate import InputError
from tests.calling.labs import NO_GATES
from tests.criteria.criteria_labs import label, sheet, write_lab

TWO = {"faithful": "faithfulness", "relevant": "answer-relevance"}
LAZY = {"name": "lazy", "model": "builtin/always-pass"}


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_study_with_no_queue_hands_out_random_items_with_its_own_scales(tmp_path):
    table = sheet(8, []).assign(split=["dev", "test"] * 4)
    criteria = TWO | {"relevant": {"rubric": "answer-relevance", "scale": "1-5"}}
    study = write_lab(tmp_path, table, [LAZY], criteria, labels="labels.csv")

    def chosen(**how):
        return sorted(calibrate.labels_next(study=study, **how).samples["id"])

    assert chosen() == ["s1", "s3", "s5", "s7"]
    Path("labels.csv").write_text("id,faithful,relevant\ns0,pass,4\ns1,fail,2\ns2,,5\n")
    assert chosen() == ["s3", "s5", "s7"]
    assert chosen(split="dev") == ["s2", "s4", "s6"]
    assert chosen(split="dev", criteria="relevant") == ["s4", "s6"]


def test_an_error_names_its_criterion_unless_all_have_it(tmp_path):
    study = write_lab(tmp_path, sheet(4, TWO).assign(faithful=3), [LAZY], TWO)
    with pytest.raises(InputError, match="about the criterion 'faithful'"):
        calibrate.run(study)
    Path("sheet.csv").unlink()
    with pytest.raises(InputError) as raised:
        calibrate.run(study)
    assert "criterion '" not in str(raised.value)


def test_two_judges_are_compared_on_one_criterion_and_the_other_is_left_alone(tmp_path, cli):
    said = [
        {"id": f"s{n}", "judge": judge, "criterion": name, "verdict": label(n, name)}
        | ({"verdict": "pass"} if judge == "b" else {})
        for n in range(12)
        for name in TWO
        for judge in "ab"
    ]
    pd.DataFrame(said).to_csv("verdicts.csv", index=False)
    judges = [{"recorded": "verdicts.csv"}]
    study = write_lab(tmp_path, sheet(12, []), judges, TWO, labels="labels.csv", policy=NO_GATES)
    between = ["labels", "next", "--study", study, "--between", "a", "b", "--out", "ab.csv"]
    assert "--criterion NAME" in cli(*between).err
    assert "--criterion relevant" in cli(*between, "--criterion", "relevant").out
    batch = pd.read_csv("ab.csv")
    assert sorted(batch["id"]) == ["s10", "s11", "s2", "s3", "s6", "s7"]
    rows = [
        batch[["id", "queue"]].assign(criterion="relevant", label="fail"),
        sheet(12, TWO)[["id"]].assign(criterion="faithful", label=sheet(12, TWO)["faithful"]),
    ]
    pd.concat(rows).to_csv("labels.csv", index=False)
    overview = calibrate.run(study)
    assert overview["faithful"].to_dict()["items"] == 12
    assert (overview["relevant"].to_dict()["items"], overview["relevant"].certified) == (6, [])


def test_what_is_printed_or_written_for_one_criterion_says_which(tmp_path, cli):
    own = {"rubric": "answer-relevance", "policy": {"min_agreement": 0.1}}
    criteria, policy = TWO | {"relevant": own}, NO_GATES | {"min_agreement": 0.2}
    study = write_lab(tmp_path, sheet(16, TWO), [LAZY], criteria, policy=policy)
    overview = calibrate.run(study, out="may")
    assert "relevant has limits of its own: <code>min_agreement: 0.1</code>" in overview.to_html()
    assert "relevant: lazy may run" in cli("check", "may/relevant", "--judge", "lazy").said
    shutil.copytree("may", "june")
    audited = cli("audit", "june/faithful", "--baseline", "may/faithful")
    assert "june/faithful against may/faithful" in audited.said
    sheet(2, []).to_csv("new.csv", index=False)
    for name in TWO:
        cli("score", f"june/{name}", "new.csv", "--judge", "lazy", "--study", study)
    assert sorted(each.parent.name for each in Path().glob("reports/*/*/verdicts.csv")) == [*TWO]
