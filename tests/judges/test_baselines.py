import pytest

from calibrate.core.errors import InputError
from calibrate.judges import baselines
from calibrate.rubrics.sentences import cited_numbers, split_sentences
from tests.judges.helpers import PAIR, SAMPLE, ask, judge_settings


def baseline(name, **settings):
    return baselines.Baseline(*judge_settings(model=f"builtin/{name}", **settings))


@pytest.mark.parametrize(
    ("scale", "verdict"), [("binary", "pass"), ("1-4", "4"), ("pairwise", "tie")]
)
def test_always_pass_gives_the_kindest_label(scale, verdict):
    assert ask(baseline("always_pass", scale=scale), {"id": "1"}).verdict == verdict


def test_word_overlap_is_the_share_of_the_answers_words_in_the_passages():
    judge = baseline("overlap")
    assert ask(judge, SAMPLE).score == 1
    assert ask(judge, {**SAMPLE, "answer": "The warranty lasts ten years."}).score == 0.75
    assert ask(judge, {"contexts": ["保修两年。"], "answer": "保修十年"}).score == pytest.approx(
        1 / 3
    )


def test_word_overlap_compares_with_what_the_rubric_names():
    sample = {**SAMPLE, "answer": "Shipping is free."}
    assert ask(baseline("word-overlap", rubric="answer-correctness"), sample).score == 0
    assert ask(baseline("word-overlap", rubric="context-recall"), sample).score == 1


def test_baselines_choose_between_a_pair():
    assert ask(baseline("longer-answer", scale="pairwise"), PAIR).verdict == "b"
    assert ask(baseline("word-overlap", scale="pairwise"), PAIR).verdict == "a"
    same = {"answer_a": "one", "answer_b": "two"}
    assert ask(baseline("longer", scale="pairwise"), same).verdict == "tie"


def test_an_unknown_baseline_suggests_the_nearest():
    with pytest.raises(InputError, match="Did you mean 'builtin/longer'"):
        baseline("longest")


@pytest.mark.parametrize(
    "sentences",
    [
        ["利率为3.5%。", "能提前还吗？", "可以"],
        ["他说：“可以。”", "保修两年。[1][2]", "真的!", "是"],
        ["Dr. Li paid $3.50, e.g. by card. ", "It worked. [2] ", "See example.com/a.b now."],
        ["1. Open it.\n", "2. Close it."],
    ],
)
def test_sentences_end_where_a_reader_would_end_them(sentences):
    assert split_sentences("".join(sentences)) == [sentence.strip() for sentence in sentences]


def test_citation_marks_give_their_passages_and_a_year_is_not_one():
    assert cited_numbers("So [1, 3] and 【5-6】 in [2024].") == [1, 3, 5, 6]
