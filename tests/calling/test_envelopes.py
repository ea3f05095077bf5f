"""What the APIs say around a reply's text."""

import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from calibrate.judges.chat.logprobs import verdict_probability
from calibrate.judges.registry import build_judge
from tests.calling.labs import configs, judged, number_of, single_samples
from tests.calling.scripted_server import Reply, error, verdict

PASS = verdict("pass")


@pytest.mark.parametrize(
    ("api", "reply", "failure", "words"),
    [
        ("openai", Reply(PASS, stop="length"), "truncated", "max_tokens"),
        ("anthropic", Reply(PASS, stop="max_tokens"), "truncated", "max_tokens"),
        ("anthropic", Reply(PASS, stop="model_context_window_exceeded"), "truncated", "window"),
        ("openai", Reply(None, message={"refusal": "I will not."}), "refused", "I will not."),
        ("openai", Reply(PASS, stop="content_filter"), "refused", "filter"),
        ("openai", error(400, "Unsafe.", code="data_inspection_failed"), "refused", "Unsafe."),
        (
            "anthropic",
            Reply(None, stop="refusal", message={"stop_details": {"category": "bio"}}),
            "refused",
            "bio",
        ),
        ("anthropic", Reply(PASS, stop="schema_enforcement_failed"), "unreadable", "schema"),
        ("openai", Reply(None, message={"reasoning_content": PASS}), "unreadable", "parser"),
        ("openai", Reply("Hard to say."), "unreadable", ""),
    ],
)
def test_a_reply_without_a_verdict_fails_by_its_kind_and_is_not_asked_again(
    api, reply, failure, words, server, tmp_path
):
    server.script = lambda asked: reply
    for _ in range(2):
        [row], profile = judged(server.judge(api), store=tmp_path / "store")
        assert (row["verdict"], row["failure"]) == (None, failure)
        assert words in row["explanation"]
        assert words in profile.warnings[0]
    assert len(server.asked) == 1


def test_thinking_blocks_before_the_text_are_passed_over(server):
    blocks = [{"type": "thinking", "thinking": PASS}, {"type": "text", "text": verdict("Fail")}]
    server.script = lambda asked: Reply(None, message={"content": blocks})
    assert judged(server.judge("anthropic"))[0][0]["verdict"] == "fail"


def test_half_an_emoji_in_a_reply_is_stored_and_read(server):
    server.script = lambda asked: '{"explanation": "cut \ud83d", "verdict": "pass"}'
    assert judged(server.judge())[0][0]["verdict"] == "pass"


@pytest.mark.parametrize(("counted", "warned"), [(2048, True), (6500, False)])
def test_a_prompt_that_the_server_probably_cut_is_warned_of(counted, warned, server):
    server.script = lambda asked: Reply(PASS, input_tokens=counted)
    long = single_samples(1)[0] | {"contexts": ["plain words " * 2500]}
    _, profile = judged(server.judge(), samples=[long])
    assert any("cut the prompt" in warning for warning in profile.warnings) == warned


def test_the_model_that_answered_is_recorded_and_a_change_is_warned_of(server):
    server.script = lambda asked: Reply(PASS, model=f"snapshot-{number_of(asked) // 2}")
    rows, profile = judged(server.judge(), samples=3)
    assert [row["model"] for row in rows] == ["snapshot-0", "snapshot-0", "snapshot-1"]
    assert "snapshot-0 (2), snapshot-1 (1)" in profile.warnings[0]


def tokens(*pieces):
    return [{"token": text, "logprob": math.log(chance)} for text, chance in pieces]


def test_confidence_is_the_probability_of_the_verdicts_own_tokens(server):
    spelled = tokens(
        ('{"explanation": "may ', 0.1),
        ("fail", 0.2),
        ('", "verdict":', 0.9),
        (' "f', 0.8),
        ("ai", 0.5),
        ("l", 1),
        ('"}', 0.3),
    )
    server.script = lambda asked: Reply("".join(t["token"] for t in spelled), logprobs=spelled)
    assert judged(server.judge(logprobs=True))[0][0]["confidence"] == pytest.approx(0.4)


def test_other_spellings_of_the_verdict_count_towards_it():
    spelled = tokens(('{"verdict": "', 1), ("pass", 0.6), ('"}', 1))
    spelled[1]["top_logprobs"] = tokens(("pass", 0.6), ("fail", 0.3), ("Pass", 0.1))
    assert verdict_probability(spelled, "pass") == pytest.approx(0.7)
    assert verdict_probability(spelled, "fail") is None


FIELDS = "choices message content finish_reason usage prompt_tokens input_tokens logprobs token"
FIELDS += " logprob top_logprobs type text stop_reason stop_details refusal model filtered"
ANY_JSON = st.recursive(
    st.none() | st.integers() | st.floats() | st.sampled_from([PASS, "text", "refusal", ""]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(FIELDS.split()), inner, max_size=4)
    ),
    max_leaves=8,
)


@pytest.mark.parametrize("api", ["openai", "anthropic"])
def test_reading_never_raises_whatever_surrounds_the_text(api):
    judge = build_judge(configs({"name": "j", "model": f"{api}/x"})[0])
    [sample] = single_samples(1)

    @settings(max_examples=60)
    @given(ANY_JSON, ANY_JSON)
    def read(content, other):
        choice = {"message": {"content": content}, "logprobs": {"content": other}}
        reply = {"choices": [choice], "content": [content], "usage": other, "model": other}
        parsed = judge.read(judge.request(sample), reply, sample)
        assert (parsed.verdict is None) == (parsed.failure is not None)

    read()
