import subprocess
import sys

import pytest

from calibrate.core.errors import InputError
from calibrate.judges.local import cross_encoder
from calibrate.judges.local import judge as local
from calibrate.judges.local.cross_encoder import Checkpoint, windows
from calibrate.judges.registry import profile_of
from calibrate.rubrics.sentences import content_words
from tests.judges.helpers import PAIR, SAMPLE, ask, judge_settings

NLI = ("contradiction", "entailment", "neutral")
RERANKER = ("label_0",)
FILLER = "The canteen serves soup on most weekdays. " * 400


class WordScorer:
    """Finds a text entailed, or answered, when the other holds all of its words."""

    max_tokens = 120

    def __init__(self, labels):
        self.labels = labels

    def count_tokens(self, text):
        return len(text)

    def probabilities(self, pairs):
        assert all(len(first) + len(second) <= self.max_tokens for first, second in pairs)
        if self.labels == RERANKER:
            return [[float("warranty" in passage)] for _, passage in pairs]
        held = [content_words(claim) <= content_words(premise) for premise, claim in pairs]
        found = ["entailment" if all_held else "neutral" for all_held in held]
        return [[float(label == name) for label in self.labels] for name in found]


def scripted(labels=NLI, **settings):
    config, rubric = judge_settings(model="hf/some/model", **settings)
    return local.judge_with(
        config, rubric, Checkpoint("some/model", "1", labels), WordScorer(labels)
    )


def marks(parsed):
    return [part["verdict"] for part in parsed.details["parts"]]


@pytest.mark.parametrize("labels", [NLI, NLI[::-1], ("entailment", "not_entailment", "neutral")])
def test_the_weakest_sentence_decides_in_any_order_of_labels(labels):
    answer = "Shipping is free. The warranty lasts ten years. Anything else?"
    parsed = ask(scripted(labels), {**SAMPLE, "answer": answer})
    assert (parsed.score, marks(parsed)) == (0, ["supported", "not_mentioned"])


def test_chinese_is_judged_sentence_by_sentence():
    sample = {"contexts": ["利率为3.5%。可以提前还款。"], "answer": "利率为3.5%。不收手续费。"}
    assert marks(ask(scripted(), sample)) == ["supported", "not_mentioned"]


@pytest.mark.parametrize("filler", [FILLER, FILLER.replace(".", "")], ids=["sentences", "run-on"])
def test_support_far_beyond_the_token_limit_is_found(filler):
    assert ask(scripted(), {**SAMPLE, "contexts": [filler + SAMPLE["contexts"][0]]}).score == 1


def test_a_fault_at_the_end_of_an_overlong_sentence_is_found():
    sample = {**SAMPLE, "answer": "shipping is free and " * 30}
    assert ask(scripted(), sample).score == 1
    assert ask(scripted(), {**sample, "answer": sample["answer"] + "instant"}).score == 0


def test_a_sentence_may_draw_on_two_passages():
    assert (
        ask(scripted(), {**SAMPLE, "answer": "Shipping is free and it opens at nine."}).score == 1
    )


@pytest.mark.parametrize(
    ("answer", "score"),
    [
        ("I don't know.", 1),
        ("I don't know why it costs 9 dollars.", 0),
        ("感谢信由市长签发。", 0),
        ("Yes.", 0),
        ("The ten year warranty covers:", 0),
    ],
)
def test_only_what_plainly_claims_nothing_passes_unchecked(answer, score):
    assert ask(scripted(), {**SAMPLE, "answer": answer}).score == score


def test_no_passage_supports_nothing():
    assert ask(scripted(), {**SAMPLE, "contexts": []}).score == 0


def test_a_citation_is_checked_against_the_cited_passage_alone():
    sample = {**SAMPLE, "answer": "Shipping is free [2]. Shipping is free. [1]"}
    assert marks(ask(scripted(rubric="citation-quality"), sample)) == ["supported", "not_mentioned"]


def test_the_best_covered_reference_counts_for_recall():
    sample = {**SAMPLE, "reference": ["For 24 months.", "Two years."]}
    assert ask(scripted(rubric="context-recall"), sample).score == 1


def test_of_a_pair_the_better_supported_answer_wins():
    assert ask(scripted(scale="pairwise"), PAIR).verdict == "a"


def test_a_reranker_marks_each_passage_and_reads_to_its_end():
    sample = {**SAMPLE, "contexts": [FILLER, FILLER + "The warranty lasts."]}
    parsed = ask(scripted(RERANKER, rubric="context-relevance"), sample)
    assert (marks(parsed), parsed.details["measures"]["mrr"]) == (
        ["not_relevant", "relevant"],
        0.5,
    )


def test_aggregation_asks_for_the_other_method_and_shares_its_replies():
    sample = {**SAMPLE, "contexts": ["It contains vitamin C."]}
    sample["answer"] = "Great question! It contains vitamin C. It cures cancer."
    old, weakest, mean = (scripted(aggregation=each) for each in (None, "weakest", "mean"))
    assert weakest.request(sample) == mean.request(sample)
    assert marks(ask(weakest, sample)) == ["supported", "not_mentioned"]
    assert ask(weakest, sample).score == 0
    assert ask(mean, sample).score == pytest.approx(1e-4 ** (3 / 7), abs=1e-6)
    claims = ["Great question!", "It contains vitamin C. It cures cancer."]
    side = {"claims": [{"text": t, "version": 0} for t in claims], "sources": sample["contexts"]}
    assert old.request(sample) == {"algorithm": 1, "weights": "1", "sides": [side]}
    certified = profile_of(old.config, old).configuration
    assert "aggregation" not in certified
    assert (certified["algorithm"], certified["score_threshold"]) == (1, 0.5)
    assert profile_of(mean.config, mean).configuration["aggregation"] == "mean"


def test_with_overlap_credits_a_sentence_with_the_share_of_its_words_in_the_passages():
    judge = scripted(aggregation="with_overlap")
    sample = {**SAMPLE, "contexts": ["It contains vitamin C."]}
    sample["answer"] = "It contains vitamin C. Vitamin pills cure cancer."
    assert judge.request(sample) == scripted(aggregation="weakest").request(sample)
    assert ask(judge, sample).score == pytest.approx((4 * 1 + 5 * 1 / 4) / 9)


@pytest.mark.parametrize(
    ("changed", "score"),
    [
        ({"answer": "The passages do not mention refunds."}, 1),
        ({"answer": "The passages do not say, but refunds are instant."}, 0),
        ({"answer": "Of course."}, 0),
        ({"answer": "Shipping is free and it opens at nine."}, 1),
        ({"answer": "shipping is free and " * 30 + "instant"}, 0),
        ({"contexts": [FILLER + SAMPLE["contexts"][0]], "question": "why " * 200}, 1),
        ({"contexts": []}, 0),
    ],
)
def test_the_covering_premise(changed, score):
    assert ask(scripted(aggregation="weakest"), SAMPLE | changed).score == score


def test_a_reranker_takes_no_aggregation():
    with pytest.raises(InputError, match="Remove `aggregation`"):
        scripted(RERANKER, rubric="context-relevance", aggregation="mean")


def test_windows_lose_no_word():
    words = [f"word{number}" for number in range(500)]
    pieces = windows(" ".join(words), 100, WordScorer(NLI))
    assert max(map(len, pieces)) <= 100
    assert set(words) <= set(" ".join(pieces).split())


@pytest.mark.parametrize(
    ("labels", "rubric", "message"),
    [
        (RERANKER, "faithfulness", "rubric: context-relevance"),
        (NLI, "conciseness", "cannot apply the rubric"),
        (("negative", "positive"), "faithfulness", "neither an NLI model nor a reranker"),
    ],
)
def test_a_model_that_cannot_apply_the_rubric_is_refused(labels, rubric, message):
    with pytest.raises(InputError, match=message):
        scripted(labels, rubric=rubric)


def test_a_missing_extra_names_the_command_that_installs_it(monkeypatch):
    monkeypatch.setattr(cross_encoder, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"pip install .*\[local\]"):
        local.build(*judge_settings(model="hf/some/model"))
    with pytest.raises(InputError, match=r"pip install .*\[local\]"):
        scripted().check_ready()


def test_a_folder_gives_its_label_order_and_a_change_of_weights_is_noticed(tmp_path):
    fingerprints = []
    for name, weights in [("first", "1"), ("copy", "1"), ("retrained", "2")]:
        (tmp_path / name).mkdir()
        (tmp_path / name / "config.json").write_text('{"id2label": {"1": "No", "0": "ENTAILMENT"}}')
        (tmp_path / name / "model.safetensors").write_text(weights)
        assert cross_encoder.find_checkpoint(name, tmp_path).labels == ("entailment", "no")
        judge = local.build(*judge_settings(model=f"hf/{name}", folder=tmp_path))
        fingerprints.append(judge.fingerprint)
    assert fingerprints[0] == fingerprints[1] != fingerprints[2]


@pytest.mark.live
def test_a_real_nli_model_tells_a_wrong_number_from_the_right_one():
    judge = local.build(*judge_settings(model="hf/cross-encoder/nli-MiniLM2-L6-H768"))
    sample = {**SAMPLE, "contexts": [FILLER + SAMPLE["contexts"][0]]}
    assert ask(judge, sample).score > 0.5
    assert marks(ask(judge, {**sample, "answer": "The warranty lasts nine years."})) == [
        "contradicted"
    ]


@pytest.mark.live
def test_the_zero_shot_model_finds_the_unsupported_sentence():
    model = "hf/MoritzLaurer/deberta-v3-base-zeroshot-v2.0"
    judge = local.build(*judge_settings(model=model, aggregation="weakest"))
    sample = {
        "question": "What is in the juice?",
        "contexts": ["The juice contains vitamin C."],
        "answer": "It contains vitamin C. It cures cancer.",
    }
    assert marks(ask(judge, sample)) == ["supported", "not_mentioned"]


@pytest.mark.live
def test_a_real_reranker_finds_the_relevant_passage():
    model = "hf/cross-encoder/ms-marco-MiniLM-L6-v2"
    judge = local.build(*judge_settings("context-relevance", model=model))
    assert marks(ask(judge, SAMPLE)) == ["relevant", "not_relevant", "not_relevant"]


@pytest.mark.live
def test_building_a_judge_and_its_requests_loads_no_torch():
    script = (
        "import sys; from calibrate.judges.local import judge as local\n"
        "from tests.judges.helpers import *\n"
        "local.build(*judge_settings(model='hf/cross-encoder/nli-MiniLM2-L6-H768')).request(SAMPLE)\n"
        "assert 'torch' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
