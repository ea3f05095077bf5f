"""A study with several criteria, read one at a time."""

import pandas as pd
import pytest
import yaml

from calibrate.core.errors import InputError
from calibrate.study.criteria import criteria_of
from calibrate.study.load import load_study

SAMPLES = pd.DataFrame(
    {"id": list("wxyz"), "question": list("1234"), "contexts": "Open.", "answer": list("klmn")}
)
CRITERIA = {"faithful": {"rubric": "faithfulness"}, "相关": {"rubric": "answer-relevance"}}
LONGER = {"name": "longer", "model": "builtin/longer"}
WIDE = {"id": list("wxyz"), "faithful": ["pass", "fail", "", ""], "相关": ["", "否", "是", ""]}
LONG = {
    "id": list("wxxy"),
    "label": ["pass", "fail", "fail", "pass"],
    "criterion": ["Faithful", "faithfulness", "answer-relevance", "相关"],
}


@pytest.fixture
def study(tmp_path):
    def write(table=WIDE, files=None, **settings):
        for name, columns in {"samples": SAMPLES, "labels": table, **(files or {})}.items():
            pd.DataFrame(columns).to_csv(tmp_path / f"{name}.csv", index=False)
        usual = {"samples": "samples.csv", "labels": "labels.csv", "criteria": CRITERIA}
        content = yaml.safe_dump(usual | {"judges": [LONGER]} | settings, sort_keys=False)
        (tmp_path / "study.yaml").write_text(content)
        return tmp_path / "study.yaml"

    return write


def labels_of(path, criterion):
    labels = load_study(path, criterion=criterion).dataset.labels
    return sorted(zip(labels["id"], labels["label"], strict=True))


@pytest.mark.parametrize(
    "layout",
    [
        {"table": WIDE},
        {"table": LONG},
        {"table": pd.concat([pd.DataFrame(WIDE)[:2], pd.DataFrame(LONG)[3:]])},
        {"files": {"samples": SAMPLES.assign(**WIDE)}, "labels": None},
        {
            "table": {"id": list("wx"), "label": ["pass", "fail"]},
            "files": {"own": {"id": list("xy"), "结论": ["bad", "fine"]}},
            "criteria": CRITERIA
            | {
                "相关": {
                    "rubric": "answer-relevance",
                    "labels": "own.csv",
                    "columns": {"label": "结论"},
                    "label_words": {"fine": "pass"},
                }
            },
        },
    ],
)
def test_every_layout_gives_each_criterion_its_own_labels(study, layout):
    path = study(**layout)
    assert criteria_of(path) == ("faithful", "相关")
    assert labels_of(path, "faithful") == [("w", "pass"), ("x", "fail")]
    assert labels_of(path, "相关") == [("x", "fail"), ("y", "pass")]
    loaded = load_study(path, criterion="相关")
    assert (loaded.criterion, loaded.judges[0].rubric) == ("相关", "answer-relevance")
    assert list(loaded.dataset.samples) == list(SAMPLES)  # No judge sees any criterion's labels.
    assert not loaded.dataset.warnings


def test_raters_have_a_column_each_and_a_criterion_its_own_scale(study):
    table = {"id": ["w"], "faithful_1": ["pass"], "faithful_2": ["fail"], "相关_人工": [4]}
    graded = {"相关": {"rubric": "answer-relevance", "scale": "1-5"}}
    path = study(table | {"faithful_gpt": ["pass"]}, criteria=CRITERIA | graded)
    assert labels_of(path, "faithful") == [("w", "fail"), ("w", "pass")]
    assert labels_of(path, "相关") == [("w", "4")]
    assert load_study(path, criterion="相关").judges[0].scale == "1-5"


def test_who_answers_which_criterion(study):
    recorded = {"id": list("wxyz"), "judge": "ragas_answer_relevancy", "verdict": "pass"}
    own = {"judges": [{"name": "mine", "model": "builtin/always-pass"}], "policy": {"looks": 2}}
    path = study(
        files={"recorded": recorded},
        criteria=CRITERIA | {"相关": CRITERIA["相关"] | own},
        judges=[
            LONGER,
            {"name": "overlap", "model": "builtin/word-overlap", "rubric": "faithfulness"},
            {"recorded": "recorded.csv"},
            {"name": "both", "panel": ["longer", "overlap"]},
        ],
        policy={"candidates": ["both", "longer"], "min_kappa": 0.5},
    )
    first, second = (load_study(path, criterion=name) for name in CRITERIA)
    assert (first.names, len(first.combined)) == (("longer", "overlap"), 1)
    assert (second.names, second.combined) == (("longer", "ragas", "mine"), ())
    assert (first.policy.candidates, first.policy.looks) == (["both", "longer"], 1)
    policy = second.policy
    assert (policy.candidates, policy.looks, policy.min_kappa) == (["longer"], 2, 0.5)


@pytest.mark.parametrize(
    ("settings", "name", "problem"),
    [
        ({}, None, "several criteria: faithful, 相关"),
        ({}, "faithfull", "Did you mean 'faithful'"),
        *(
            ({"criteria": [name]}, None, "folder")
            for name in ("../up", "NUL", "earlier", "a.b", "")
        ),
        ({"criteria": ["Tone", "tone"]}, None, "differ only in case"),
        ({"criteria": ["answer"]}, None, "is a column of the samples"),
        ({"criteria": {1: "faithfulness"}}, None, "in quotes"),
        ({"criteria": ["faithful"]}, None, "needs a `rubric`"),
        ({"table": {"id": ["w"], "label": ["pass"]}}, "相关", "does not say which criterion"),
        ({"table": {"id": ["w"], "faithful": ["pass"]}}, "相关", "no label for the criterion"),
        ({"table": pd.DataFrame(LONG)[:2]}, "相关", "no label for the criterion"),
        ({"judges": [LONGER | {"rubric": "pairwise"}]}, "相关", "no criterion has the rubric"),
        ({"judges": [LONGER | {"rubric": "faithfulness"}]}, "相关", "no judge answers"),
        (
            {"files": {"v": {"id": ["x"], "verdict": ["pass"]}}, "judges": [{"recorded": "v.csv"}]},
            "相关",
            "does not say which criterion each verdict",
        ),
    ],
)
def test_mistakes_are_named(study, settings, name, problem):
    with pytest.raises(InputError, match=problem):
        load_study(study(**settings), criterion=name)


GAP = {"max_gap_to_raters": 0.05}


@pytest.mark.parametrize(
    ("shared", "own", "floors"),
    [
        (GAP, {"max_gap_to_raters": None}, (0.9, 0.6, 0.7)),
        ({"min_recall": 0.8}, GAP, (None, None, 0.8)),
        (GAP, {"min_kappa": 0.5}, (None, 0.5, None)),
    ],
)
def test_a_criterions_policy_drops_no_floor_in_silence(study, shared, own, floors):
    path = study(criteria={"faithful": CRITERIA["faithful"] | {"policy": own}}, policy=shared)
    policy = load_study(path).policy
    assert (policy.min_agreement, policy.min_kappa, policy.min_recall) == floors


def test_a_studys_only_criterion_takes_no_labels_that_answer_another(study):
    table = {"id": ["w"], "label": ["pass"], "criterion": ["conciseness"]}
    with pytest.raises(InputError, match="labels for 'conciseness' are not used"):
        load_study(study(table, criteria=["faithfulness"]))
