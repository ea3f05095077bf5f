import pandas as pd
import pytest

import calibrate
from calibrate import InputError
from calibrate.core.scales import BINARY
from calibrate.rubrics.prompts import user_message
from calibrate.rubrics.rubric import load_rubric
from calibrate.study.load import load_study


def turns(ids, **more):
    return pd.DataFrame({"id": ids, "group": [f"g{item % 50}" for item in ids], **more})


def test_a_study_reads_several_files_and_names_the_one_at_fault(tmp_path):
    turns(range(2), answer="A", contexts="P", label="pass").to_csv(tmp_path / "a.csv", index=False)
    study = tmp_path / "study.yaml"
    study.write_text("samples: [a.csv, b.jsonl]\njudges: [{model: builtin/word-overlap}]")

    def load(ids, **more):
        turns(ids, **more).to_json(tmp_path / "b.jsonl", orient="records", lines=True)
        return load_study(study).dataset

    dataset = load([7], response="B", contexts="P")
    assert dataset.samples[["id", "answer"]].to_numpy().tolist() == [
        ["0", "A"],
        ["1", "A"],
        ["7", "B"],
    ]
    assert dataset.labels["id"].tolist() == ["0", "1"]
    with pytest.raises(InputError, match=r"row 1 of \S+b.jsonl: .* also in row 3 of \S+a.csv"):
        load([1], answer="B", contexts="P")
    with pytest.raises(InputError, match=r"b.jsonl: no 'contexts' column"):
        load([7], answer="B")


def test_a_split_is_extended_and_new_rows_join_their_group():
    old = calibrate.split(turns(range(25)), seed=5)
    both = calibrate.split([old, turns(range(25, 200))])
    assert both["split"][:25].tolist() == old["split"].tolist()
    assert both.groupby("group")["split"].nunique().max() == 1
    assert set(both["split"][25:50]) == {"dev", "test"}


def test_feedback_picks_dev_items_and_never_test_items():
    table = turns(range(60), feedback=["down", "up", None] * 20)
    with pytest.raises(InputError, match="no split"):
        calibrate.labels_next(table, feedback="down")
    table = calibrate.split(table)
    chosen = calibrate.labels_next(table, feedback="down").samples
    assert set(chosen["id"]) == set(table.query("split == 'dev' and feedback == 'down'")["id"])
    with pytest.raises(InputError, match="never picks test"):
        calibrate.labels_next(table, feedback="down", split="test")


def test_only_earlier_turns_change_a_prompt():
    rubric, sample = (
        load_rubric("faithfulness"),
        {"question": "Q", "contexts": ["P"], "answer": "A"},
    )
    plain = user_message(rubric, BINARY, sample)
    assert user_message(rubric, BINARY, sample | {"earlier_turns": [], "history": "H"}) == plain
    assert "user: Hi" in user_message(rubric, BINARY, sample | {"earlier_turns": ["user: Hi"]})
