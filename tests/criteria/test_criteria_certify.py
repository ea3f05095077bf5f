"""`certify` on tables that hold several criteria."""

from functools import partial

import pandas as pd
import pytest

import calibrate
from calibrate import InputError
from tests.calling.labs import NO_GATES
from tests.criteria.criteria_labs import LOW_BAR, sheet, write_lab

NAMES = ["faithful", "完整"]
SHEET = sheet(8, NAMES)
SAMPLES = SHEET.drop(columns=NAMES)
SAID = {"faithful": SHEET["faithful"], "完整": "pass"}
WIDE = SHEET.assign(
    **{"gpt_faithful": SAID["faithful"], "完整（gpt）": "pass", "gpt_faithful_reason": "So."}
)
LONG = SHEET.melt("id", NAMES, "criterion", "label")
VERDICTS = SHEET.assign(**SAID).melt("id", NAMES, "criterion", "verdict").assign(judge="gpt")
NAMED = VERDICTS.assign(judge="gpt-" + VERDICTS["criterion"].replace("faithful", "faithfulness"))


def agreements(overview, judge="gpt"):
    return overview.to_frame().xs(judge, level="judge")["agreement"].to_dict()


@pytest.mark.parametrize(
    ("tables", "settings"),
    [
        ([WIDE], {"judge": "gpt=openai/gpt-6-luna"}),
        ([WIDE], {"judge": ["gpt_faithful", "完整（gpt）"], "criteria": NAMES}),
        (
            [WIDE.rename(columns={"faithful": "human_faithful", "完整": "人工完整"})],
            {"judge": "gpt"},
        ),
        ([SAMPLES, LONG, VERDICTS], {}),
        ([SAMPLES, SHEET[["id", *NAMES]], NAMED.drop(columns="criterion")], {}),
        ([SHEET, None, WIDE], {"criteria": NAMES}),
    ],
)
def test_each_judge_meets_the_labels_of_its_own_criterion(tables, settings):
    overview = calibrate.certify(*tables, policy=NO_GATES, **settings)
    assert agreements(overview) == {"faithful": 1, "完整": 0.5}


def test_columns_that_no_judge_is_named_after_are_still_raters():
    table = SAMPLES.assign(rater_ann="pass", rater_bo="pass", gpt="pass")
    assert isinstance(calibrate.certify(table, judge="gpt", policy=NO_GATES), calibrate.Result)


def test_labels_are_never_taken_for_verdicts(tmp_path):
    with pytest.raises(InputError, match="cannot be a judge too"):
        calibrate.certify(SHEET, judge=NAMES, criteria=NAMES)
    with pytest.raises(InputError, match="does not say which criterion each verdict"):
        calibrate.run(write_lab(tmp_path, SHEET, [{"recorded": "sheet.csv"}], NAMES))
    with pytest.raises(InputError, match="No column says which criterion"):
        calibrate.certify(SHEET.assign(gpt="pass"), judge="gpt", criteria=NAMES)


def test_a_criterion_with_no_judge_is_named():
    labels = pd.concat([LONG, LONG[:8].assign(criterion="tone")])
    overview = calibrate.certify(SAMPLES, labels, VERDICTS, policy=NO_GATES)
    assert list(overview) == NAMES
    assert "named after tone" in " ".join(overview["完整"].to_dict()["warnings"])
    with pytest.raises(InputError, match="no verdict on the criterion 'tone'"):
        calibrate.certify(SAMPLES, labels, VERDICTS, criteria=["tone", "完整"])


def test_one_ledger_counts_a_renamed_criterion_and_withdraws_for_that_one_alone(tmp_path):
    table = sheet(32, NAMES)
    table = table.assign(**{f"gpt_{name}": table[name] for name in NAMES})
    first = calibrate.certify(table, judge="gpt", policy=LOW_BAR, out=tmp_path)
    assert first.recommended == dict.fromkeys(NAMES, "gpt")
    renamed = table.assign(gpt_faithful="pass").rename(
        columns=lambda c: c.replace("faithful", "sound")
    )
    second = calibrate.certify(renamed, judge="gpt", policy=LOW_BAR, out=tmp_path)
    assert [each.to_dict()["error_budget"]["judges"] for each in second.values()] == [2, 1]
    assert "withdrawn" in calibrate.check(tmp_path / "faithful", "gpt").reasons[0]
    assert calibrate.check(tmp_path / "完整", "gpt")


@pytest.mark.parametrize("long", [False, True])
def test_one_criterion_may_be_graded(long):
    grades = [1, 2, 3, 4, 5, 5, 4, 1]
    said = {"faithful": SHEET["faithful"], "tone": [2, 1, 4, 4, 5, 5, 3, 1]}
    table = SAMPLES.assign(faithful=SHEET["faithful"], tone=grades)
    tables, judge = [table.assign(**{f"gpt_{name}": said[name] for name in said})], "gpt"
    if long:
        verdicts = table.assign(**said).melt("id", [*said], "criterion", "verdict")
        labels = table.melt("id", [*said], "criterion", "label")
        tables, judge = [SAMPLES, labels, verdicts.assign(judge="gpt")], ()
    certify = partial(calibrate.certify, *tables, judge=judge, policy=NO_GATES)
    with pytest.raises(InputError, match=r"criterion 'tone'.*--scale tone=1-5"):
        certify()
    marked = certify(scale={"tone": "1-5"}, pass_at=4, judge_pass_at=4)
    assert agreements(marked) == {"faithful": 1, "tone": 0.75}


def test_a_scale_for_a_criterion_that_is_not_there_is_refused():
    with pytest.raises(InputError, match="Did you mean 'faithful'"):
        calibrate.certify(WIDE, judge="gpt", scale={"faithfull": "1-5"})
    with pytest.raises(InputError, match="hold one question"):
        calibrate.certify(SAMPLES.assign(label=3, gpt=3), judge="gpt", scale={"tone": "1-5"})
