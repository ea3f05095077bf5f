import pandas as pd
import pytest

from calibrate.core.errors import InputError
from calibrate.core.scales import BINARY, PAIRWISE, Scale
from calibrate.rubrics.rubric import built_in_names, load_rubric
from calibrate.rubrics.sentences import is_chinese
from tests.judges.helpers import PAIR, SAMPLE

EXAMPLE = """
question: Is it right?
examples:
  - {question: How long is the warranty, answer: 'the warranty  lasts two years [1]', verdict: pass}
"""


@pytest.fixture
def own(tmp_path):
    def load(text, language="en"):
        (tmp_path / "mine.yaml").write_text(text, encoding="utf-8")
        return load_rubric(tmp_path / "mine.yaml", language)

    return load


@pytest.mark.parametrize("name", built_in_names())
def test_every_text_of_a_built_in_rubric_is_in_both_languages(name):
    file = load_rubric(name).file
    texts = [file.question, file.guidance]
    if name != "pairwise":
        texts += [file.passes, file.fails, file.pair_question, *file.grades.values()]
    for text in texts:
        assert is_chinese(text["zh"])
        assert not is_chinese(text["en"])


@pytest.mark.parametrize("scale", ["0-1", "1-3", "1-4", "1-5", "1-6", "1-10", "0-100", "-2-2"])
def test_every_grade_of_any_scale_is_described_and_the_ends_keep_their_meaning(scale):
    rubric, scale = load_rubric("faithfulness"), Scale.parse(scale)
    described = list(rubric.labels(scale).items())
    assert [label for label, text in described if text] == list(scale.labels)
    assert "contradicted" in described[0][1]
    assert described[-1][1].startswith("Every claim is supported")
    if len(described) <= 5:
        assert len({text for _, text in described}) == len(described)


def test_a_question_alone_is_a_rubric(own):
    rubric = own("question: 回答是否礼貌？", "zh")
    assert (rubric.name, rubric.columns) == ("mine", ("answer",))
    assert rubric.columns_for(PAIRWISE) == ("answer_a", "answer_b")
    assert "回答是否礼貌？" in rubric.question(PAIRWISE)
    assert list(rubric.labels(BINARY)) == ["fail", "pass"]


def test_grades_given_by_number_keep_their_numbers(own):
    rubric = own("question: Kind?\ngrades: {5: Warm., 1: Rude., 2: Curt.}")
    assert rubric.labels(Scale.parse("1-5")) == {
        "1": "Rude.",
        "2": "Curt.",
        "3": "Between 2 and 5.",
        "4": "Between 2 and 5.",
        "5": "Warm.",
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("questoin: Kind?", "Did you mean 'question'"),
        ("guidance: Be strict.", "question"),
        ("question: ' '", "question"),
        ("Is it kind?", "key: value"),
        ("question: Kind?\ncolumns: [answer, label]", "must not see 'label'"),
        ("question: Kind?\nparts: claims", "needs 'contexts'"),
        ("question: Is {answer} kind?", "no placeholders"),
        ("question: Kind?\nexamples: [{answer: Hi}]", "example 1 has no verdict"),
        ("question: Kind?\nexamples: [{answer: Hi, verdict: maybe}]", "'maybe' is not a verdict"),
        ("question: Kind?\nexamples: [{anser: Hi, verdict: pass}]", "Did you mean 'answer'"),
    ],
)
def test_a_mistake_in_a_rubric_is_named_with_its_file(own, text, message):
    with pytest.raises(InputError, match=message) as raised:
        own(text)
    assert "mine.yaml" in str(raised.value)


def test_a_mistyped_name_suggests_the_nearest_rubric():
    with pytest.raises(InputError, match="Did you mean 'faithfulness'"):
        load_rubric("faithfullness")


def test_a_missing_column_or_blank_cell_is_refused():
    rubric = load_rubric("faithfulness")
    with pytest.raises(InputError, match="needs the column 'contexts'"):
        rubric.check_samples(pd.DataFrame([SAMPLE]).drop(columns="contexts"))
    with pytest.raises(InputError, match="'answer', which is blank for the item 'x'"):
        rubric.check_samples(pd.DataFrame([SAMPLE, {**SAMPLE, "id": "x", "answer": None}]))
    with pytest.raises(InputError, match="'answer_b', which is blank"):
        rubric.check_samples(pd.DataFrame([{**PAIR, "answer_b": None}]))


def test_a_search_that_found_nothing_can_be_judged_but_not_a_column_of_them():
    rubric, nothing = load_rubric("faithfulness"), {**SAMPLE, "id": "x", "contexts": []}
    rubric.check_samples(pd.DataFrame([SAMPLE, nothing]))
    with pytest.raises(InputError, match="'contexts', which is blank"):
        rubric.check_samples(pd.DataFrame([nothing]))


def test_an_example_that_is_also_a_test_item_is_refused_however_it_is_retyped(own):
    rubric = own(EXAMPLE)
    with pytest.raises(InputError, match="example 1 is also the test item '007'"):
        rubric.check_samples(pd.DataFrame([SAMPLE]))
    rubric.check_samples(pd.DataFrame([{**SAMPLE, "split": "dev"}]))
    rubric.check_samples(pd.DataFrame([{**SAMPLE, "question": "Is it one year?"}]))


def test_an_example_pair_is_recognised_in_either_order(own):
    swapped = f"{{answer_a: '{PAIR['answer_b']}', answer_b: '{PAIR['answer_a']}', verdict: b}}"
    with pytest.raises(InputError, match="also the test item"):
        own(f"question: Right?\nexamples: [{swapped}]").check_samples(pd.DataFrame([PAIR]))


def test_examples_that_fit_no_label_of_the_scale_are_not_dropped_in_silence(own):
    other = pd.DataFrame([{**SAMPLE, "answer": "Never."}])
    with pytest.raises(InputError, match="no example has a verdict on the scale 1-5"):
        own(EXAMPLE).check_samples(other, Scale.parse("1-5"))


def test_the_description_changes_with_its_text_and_not_with_another_languages(own):
    described = own("question: {en: Kind, zh: 礼貌吗}").describe()
    assert own("question: {en: Kind, zh: 客气吗}").describe() == described
    assert own("question: {en: Kind, zh: 礼貌吗}\nguidance: Be strict.").describe() != described


def test_the_command_lists_the_rubrics_and_prints_one(cli):
    assert all(name in cli("rubrics").out for name in built_in_names())
    printed = cli("rubrics", "context_recall", "--language", "zh", "--scale", "1-5")
    assert "- 3: 大约一半的陈述能找到。" in printed.out
    assert cli("rubrics", "pairwise", "--scale", "1-5").status == 2
    assert cli("rubrics", "nothing").status == 2


def test_a_printed_file_is_the_same_rubric(cli, own):
    copy = own(cli("rubrics", "citation-quality", "--yaml").out)
    assert copy.describe() == load_rubric("citation-quality").describe()
