"""Each service's own way of saying a common thing."""

import json

import pytest

import calibrate
from calibrate.judges.chat import client
from calibrate.judges.chat.services import service_at
from calibrate.judges.registry import build_judge
from tests.calling.labs import configs, judged, number_of, perfect, single_samples
from tests.calling.scripted_server import Http, Reply, error, verdict


def on_the_first_item(answer):
    return lambda asked: perfect(asked) if number_of(asked) else answer


@pytest.mark.parametrize("batch", [False, True])
@pytest.mark.parametrize(
    "answer",
    [
        error(403, "Flagged.", code=403, metadata={"flagged_input": "x", "reasons": ["violence"]}),
        error(400, "Flagged.", code="cyber_policy"),
        error(403, "Flagged.", code="cyber_policy"),
        error(400, "Flagged.", code="bio_policy"),
        Http(200, {"choices": [{"finish_reason": "content_filter: PROHIBITED_CONTENT"}]}),
        Reply(None, stop="content_filter: RECITATION"),
    ],
)
def test_a_moderated_item_is_one_refusal(answer, batch, server):
    server.script = on_the_first_item(answer)
    rows, _ = judged(server.judge(concurrency=1), samples=3, batch=batch)
    assert [row["failure"] for row in rows] == ["refused", None, None]
    assert len(server.asked) == 3


def test_any_other_403_still_stops_the_judge(server):
    server.script = lambda asked: error(403, "No.", metadata={"provider_name": "x"})
    with pytest.raises(calibrate.StoppedError, match="may not cover this model"):
        judged(server.judge())


@pytest.mark.parametrize(
    "first",
    [
        error(429, "Quota: https://example.com/error-code#token-limit", type="insufficient_quota"),
        Reply('{"expl', stop="network_error"),
    ],
)
def test_a_passing_fault_is_asked_again(first, server):
    answers = iter([first])
    server.script = lambda asked: next(answers, verdict("pass"))
    [row], _ = judged(server.judge())
    assert (row["verdict"], len(server.asked)) == ("pass", 2)


def test_thinking_that_only_the_total_shows_is_paid_for(server):
    usage = {"total_tokens": 1100}
    server.script = lambda asked: Reply(verdict("pass"), input_tokens=100, usage=usage)
    judge = server.judge(prices={"input": 0, "output": 10})
    assert judged(judge)[1].usage.cost == 0.01
    server.asked.clear()
    with pytest.raises(calibrate.StoppedError, match="budget"):
        judged(judge, samples=50, budget=0.1)
    assert len(server.asked) == 10


@pytest.mark.parametrize(
    ("url", "extra_body", "stored"),
    [
        ("https://eu.api.openai.com/v1", {}, False),
        ("https://eu.api.openai.com/v1", {"store": True}, True),
        ("https://eu.api.openai.com/v1", {"store": None}, None),
        ("https://api.openai.com.example.com/v1", {}, None),
    ],
)
def test_a_regional_host_of_openai_is_told_to_store_nothing(url, extra_body, stored):
    entry = {"name": "j", "model": "openai/x", "base_url": url, "extra_body": extra_body}
    judge = build_judge(*configs(entry))
    request = judge.request(single_samples(1)[0])
    assert json.loads(judge.client.batch_line("k", request))["body"].get("store") is stored
    assert request.get("store") is not False, "that would change the keys of stored replies"


def test_claude_on_azure_gets_its_key_in_x_api_key(server, monkeypatch):
    azure = service_at("https://made-up.services.ai.azure.com/anthropic")
    monkeypatch.setattr(client, "service_at", lambda url: azure)
    monkeypatch.setenv("MY_KEY", "made-up-key")
    judged(server.judge("anthropic", api_key_env="MY_KEY"))
    assert server.asked[0].headers["x-api-key"] == "made-up-key"
    assert "authorization" not in server.asked[0].headers
