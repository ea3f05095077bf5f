import pytest

from calibrate.core.errors import InputError
from calibrate.core.scales import BINARY, PAIRWISE, Scale
from calibrate.data.options import ReadOptions
from calibrate.data.words import read_label

GRADES = Scale.parse("1-10")


@pytest.mark.parametrize("word", [" PASS ", "Yes.", "true", "1.0", "通过", "相关", "ｐａｓｓ", "√"])
def test_positive_words_pass(word):
    assert read_label(word, BINARY) == "pass"


@pytest.mark.parametrize(
    "word", ["NOT_RELEVANT", "not-faithful", "unsupported", "incorrect", "不相关", "未通过", "0"]
)
def test_a_negative_is_never_the_positive_inside_it(word):
    assert read_label(word, BINARY) == "fail"


@pytest.mark.parametrize("word", ["", "pass/fail", "pass?", "部分正确", "不错", "-1", "2", "n/a"])
def test_other_text_is_no_binary_label(word):
    assert read_label(word, BINARY) is None


@pytest.mark.parametrize("word", ["4", "4.0", "4,0", " ４ ", "4分", "4 stars"])
def test_a_grade_may_be_typed_in_many_ways(word):
    assert read_label(word, GRADES) == "4"


@pytest.mark.parametrize("word", ["4.5", "11", "-4", "1 0", "1-0", "4/5", "漏了2点"])
def test_a_grade_is_never_rounded_clamped_or_hunted_for(word):
    assert read_label(word, GRADES) is None


def test_pairs_are_named_by_letter_and_never_by_number():
    words = ["A", "model_b", "回答A", "平局", "1"]
    assert [read_label(word, PAIRWISE) for word in words] == ["a", "b", "a", "tie", None]


def test_own_words_come_before_the_usual_ones():
    assert read_label(" YES", BINARY, {"yes": "fail"}) == "fail"
    assert read_label("no", BINARY, {"no": ""}) is None


def test_a_word_that_yaml_made_a_boolean_keeps_its_spellings():
    words = ReadOptions(label_words={True: "fail", False: "pass"}).label_words
    assert [read_label(word, BINARY, words) for word in ("yes", "no")] == ["fail", "pass"]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"columns": {"lable": "x"}}, "Did you mean 'label'"),
        ({"columns": {"id": ["x", "y"]}}, "takes one column"),
        ({"label_words": {"pass": "splendid"}}, "your word comes first"),
        ({"encoding": "klingon"}, "not an encoding"),
        ({"encoding": "hex"}, "not an encoding"),
    ],
)
def test_mistaken_options_are_refused(given, message):
    with pytest.raises(InputError, match=message):
        ReadOptions.parse(given, "study")
