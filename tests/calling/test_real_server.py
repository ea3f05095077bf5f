"""Against SmolLM2 behind llama-server. scripts/check_real_server.py sets it up and runs these.

The model judges at chance, so these are tests of the protocol.
"""

import os

import pytest

import calibrate
from calibrate.runner.store import STORE_NAME
from tests.calling.labs import judged, single_samples, stored_replies, write_study

pytestmark = [
    pytest.mark.live,
    pytest.mark.skipif("REAL_SERVER_URL" not in os.environ, reason="no model server is running"),
]


def smol(api="openai", **settings):
    url = os.environ["REAL_SERVER_URL"] + ("/v1" if api == "openai" else "")
    common = {"name": api, "model": f"{api}/smol", "base_url": url, "concurrency": 2}
    return common | {"api_key_env": "LLAMA_API_KEY", "max_tokens": 100} | settings


def test_a_study_gets_verdicts_confidences_and_usage_and_a_rerun_asks_nothing(tmp_path):
    # Left to itself, so small a model repeats a sentence until it is cut off.
    brief = {"repeat_penalty": 1.3, "logit_bias": [['",', 6], ['."', 6], ['"}', 6]]}
    judge = smol(reasoning_first=[True, False], logprobs=True, temperature=0, extra_body=brief)
    study = write_study(tmp_path, [judge], 4)

    result = calibrate.run(study)

    table = result.findings.verdicts.table
    answered = table[table["failure"].isna()]
    assert set(table["failure"].dropna()) <= {"truncated"}
    assert len(answered) >= 4
    assert answered["confidence"].between(0, 1, inclusive="right").all()
    assert set(table["model"]) == {"smol"}
    assert all(judge.usage.input_tokens > 1000 for judge in result.findings.verdicts.judges)
    assert result.certified == []
    assert calibrate.run(study).to_dict() == result.to_dict()
    assert stored_replies(tmp_path / STORE_NAME) == 8


def test_the_anthropic_api_answers_and_a_cut_reply_is_truncated():
    [row], profile = judged(smol("anthropic", max_tokens=2))
    assert row["failure"] == "truncated"
    assert profile.usage.output_tokens == 2


def test_a_wrong_key_stops_the_run(monkeypatch):
    monkeypatch.setenv("LLAMA_API_KEY", "made-up-wrong-key")
    with pytest.raises(calibrate.StoppedError, match="HTTP 401"):
        judged(smol())


def test_an_item_beyond_the_context_fails_alone():
    [row], _ = judged(smol(), samples=[single_samples(1)[0] | {"answer": "word " * 3000}])
    assert row["failure"] == "error"
    assert "too long" in row["explanation"]


def test_a_rubric_is_rewritten_or_refused_and_a_rerun_asks_nothing(tmp_path, monkeypatch):
    # Few calls, and one word for each verdict, since the model runs on one core.
    monkeypatch.setattr("calibrate._improve.dev_items.FEWEST_GROUPS", 8)
    monkeypatch.setattr("calibrate._improve.search.ATTEMPTS", 2)
    one_word = {"grammar": 'root ::= "pass" | "fail"'}
    judge = smol(rubric="sound.yaml", structured_output=False, temperature=0, extra_body=one_word)
    rewriter = smol(name="rewriter", temperature=0, extra_body={"stop": ["."], "max_tokens": 80})
    samples = [sample | {"split": "dev"} for sample in single_samples(24)]
    study = write_study(tmp_path, [judge, rewriter], samples)
    rubric = "question: Is the answer sound?\ncolumns: [answer]\n"
    (tmp_path / "sound.yaml").write_text(rubric, encoding="utf-8")

    found = calibrate.improve(study, "openai", rewriter="rewriter")

    print(found.summary, found.attempts, found.diff)
    assert found.causes
    assert found.attempts
    assert found.improved == (tmp_path / "openai-improved.yaml").exists()
    stored = stored_replies(tmp_path / STORE_NAME)
    assert stored >= 24 + len(found.attempts)
    assert calibrate.improve(study, "openai", rewriter="rewriter").to_dict() == found.to_dict()
    assert stored_replies(tmp_path / STORE_NAME) == stored
