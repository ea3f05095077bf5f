"""Lengths in place of the answers' text."""

import numpy as np
import pandas as pd
import pytest

import calibrate
from calibrate.data.schema.dataset import read_dataset
from calibrate.data.schema.lengths import answer_lengths

SIZES = np.random.default_rng(0).integers(20, 2000, 300)
LABELS = ["pass", "fail"] * 150


def sheet(**columns):
    return pd.DataFrame({"id": range(300), "label": LABELS, **columns})


def length_bias(table, **options):
    likes_long = np.where(SIZES > 1500, "pass", LABELS)
    result = calibrate.certify(table.assign(gpt=likes_long), judge="gpt", **options)
    return result.to_dict()["judges"]["gpt"]["metrics"]["length_bias"]


def test_lengths_give_the_bias_that_the_text_gives():
    texts = [f"{number:03}".ljust(size, "字") for number, size in enumerate(SIZES)]
    expected = length_bias(sheet(answer=texts))
    assert expected["estimate"] > 0.1
    assert length_bias(sheet(answer_length=SIZES)) == expected
    assert length_bias(sheet(回答长度=[f"{size:,}" for size in SIZES])) == expected
    assert length_bias(sheet(chars=SIZES), columns={"answer_length": "chars"}) == expected
    some_text = [text if number % 3 else None for number, text in enumerate(texts)]
    assert length_bias(sheet(answer=some_text, answer_length=SIZES)) == expected
    assert length_bias(sheet(answer=texts, answer_length=SIZES[::-1])) == expected


@pytest.mark.parametrize(
    "typed", ["1234", "1,234", "1.234", "1 234", "1234.0", "1.234e3", "１２３４"]
)
def test_a_length_as_people_type_it(typed):
    assert answer_lengths(pd.DataFrame({"answer_length": [typed]}), ["answer"]) == [[1234]]


def test_a_column_of_words_is_no_length():
    dataset = read_dataset(sheet(answer_length=["short", "long"] * 150))
    assert "should be a number of characters, but holds 'short', 'long'" in dataset.warnings[0]
    assert not answer_lengths(dataset.samples, ["answer"]).any()


def test_a_certificate_rests_on_the_lengths(tmp_path):
    (tmp_path / "study.yaml").write_text("samples: items.csv\njudges: [{recorded: gpt.csv}]\n")
    sheet().rename(columns={"label": "verdict"}).to_csv(tmp_path / "gpt.csv", index=False)
    sheet(answer_length=SIZES).to_csv(tmp_path / "items.csv", index=False)
    calibrate.run(tmp_path / "study.yaml", out=tmp_path / "out")
    calibrate.assert_certified(tmp_path / "out", "gpt", study=tmp_path / "study.yaml")

    sheet(answer_length=SIZES[::-1]).to_csv(tmp_path / "items.csv", index=False)
    with pytest.raises(calibrate.NotCertifiedError, match="answer_length changed"):
        calibrate.assert_certified(tmp_path / "out", "gpt", study=tmp_path / "study.yaml")
