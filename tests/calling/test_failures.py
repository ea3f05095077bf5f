"""Servers that throttle, fail and refuse."""

import asyncio
import random
import time
from collections import Counter
from itertools import pairwise

import pytest

from calibrate import StoppedError
from calibrate.judges.chat.server_errors import classify
from calibrate.runner.pacing import ConcurrencyLimiter
from tests.calling.labs import judged, number_of, perfect, stored_replies
from tests.calling.scripted_server import CUT_SHORT, HANG_UP, Http, ScriptedServer, error

APIS = ["openai", "anthropic"]


def test_retry_after_is_waited_for_and_the_rerun_makes_no_call(server, tmp_path):
    times = []

    def script(asked):
        times.append(time.monotonic())
        slow_down = error(429, "Slow down.", {"Retry-After": "0.2"})
        return slow_down if len(times) <= 2 else perfect(asked)

    server.script = script
    for _ in range(2):
        assert judged(server.judge(), store=tmp_path / "store")[0][0]["verdict"] == "pass"
    assert len(times) == 3
    assert all(later - earlier >= 0.2 for earlier, later in pairwise(times))


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"retry-after": "1"}, 1),
        ({"retry-after-ms": "250", "retry-after": "1"}, 0.25),
        ({"retry-after": "Wed, 21 Oct 2015 07:28:00 GMT"}, 0),
        ({"retry-after": "soon"}, None),
        ({"retry-after": "nan"}, None),
    ],
)
def test_each_form_of_retry_after_is_read(headers, seconds):
    assert classify(429, {}, headers, {}, "").retry_after == seconds


@pytest.mark.parametrize(
    ("api", "refusal", "words"),
    [
        ("openai", error(401, "Wrong key."), "Wrong key."),
        ("anthropic", error(401, "Wrong key."), "Wrong key."),
        ("openai", error(429, "Pay up.", type="insufficient_quota"), "out of money"),
        ("openai", error(429, "余额不足或无可用资源包"), "余额不足"),
        ("anthropic", error(402, "Pay up."), "out of money"),
        (
            "anthropic",
            error(429, "Pay up.", details={"error_code": "enforced_spend_limit_reached"}),
            "out of money",
        ),
        ("openai", error(404, "No such model."), "Check 'model'"),
        ("openai", error(400, "Something odd."), "Something odd."),
        ("anthropic", error(429, "Later.", {"Retry-After": "86400"}), "1440 minutes"),
    ],
)
def test_what_no_retry_can_mend_stops_the_judge_at_once(api, refusal, words, server):
    server.script = lambda asked: refusal
    with pytest.raises(StoppedError, match=words):
        judged(server.judge(api, concurrency=1), samples=20)
    assert len(server.asked) == 1


def test_a_server_that_needs_a_field_says_so_and_extra_body_gives_it(server):
    refusal = error(400, "enable_thinking must be false for non-streaming calls")
    server.script = lambda asked: (
        perfect(asked) if asked.body.get("enable_thinking") is False else refusal
    )
    with pytest.raises(StoppedError, match=r"enable_thinking must be false.*extra_body"):
        judged(server.judge())
    rows, _ = judged(server.judge(extra_body={"enable_thinking": False}))
    assert (rows[0]["verdict"], len(server.asked)) == ("pass", 2)


@pytest.mark.parametrize("api", APIS)
@pytest.mark.parametrize("words", ["response_format is unavailable", "Bad request"])
def test_a_server_that_takes_no_schema_is_told_of_the_setting_that_works(api, words, server):
    server.script = lambda asked: error(400, words) if asked.schema else perfect(asked)
    with pytest.raises(StoppedError, match="structured_output: false"):
        judged(server.judge(api))
    assert judged(server.judge(api, structured_output=False))[0][0]["verdict"] == "pass"


def test_one_models_refusal_leaves_another_at_the_same_server_running(server, tmp_path):
    server.script = lambda asked: error(404, "Gone.") if asked.model == "old" else perfect(asked)
    judges = server.judge(name="old", model="openai/old"), server.judge()
    with pytest.raises(StoppedError, match="judge 'old'"):
        judged(*judges, samples=20, store=tmp_path / "store")
    assert stored_replies(tmp_path / "store") == 20


def test_replies_in_flight_are_kept_when_the_account_runs_dry(server, tmp_path):
    async def script(asked):
        if number_of(asked) == 3:
            return error(402, "Empty.")
        await asyncio.sleep(0.2)
        return perfect(asked)

    server.script = script
    with pytest.raises(StoppedError):
        judged(server.judge(concurrency=4), samples=20, store=tmp_path / "store")
    assert stored_replies(tmp_path / "store") == len(server.asked) - 1 >= 3


@pytest.mark.parametrize("words", ["This exceeds the maximum context length.", "Odd input."])
def test_one_item_that_is_refused_does_not_stop_the_judge(words, server):
    server.script = lambda asked: error(400, words) if number_of(asked) == 1 else perfect(asked)
    rows, _ = judged(server.judge(concurrency=1), samples=3)
    assert [row["failure"] for row in rows] == [None, "error", None]
    assert len(server.asked) == 3


@pytest.mark.parametrize("api", APIS)
@pytest.mark.parametrize(
    "answer",
    [
        Http(200, "<html>Sign in</html>"),
        Http(200, {}),
        Http(502, "Bad gateway"),
        HANG_UP,
        CUT_SHORT,
    ],
)
def test_no_reply_is_retried_then_an_error_and_asked_again_next_run(api, answer, server, tmp_path):
    server.script = lambda asked: answer
    [row], profile = judged(server.judge(api, retries=2), store=tmp_path / "store")
    assert (row["failure"], len(server.asked)) == ("error", 3)
    assert "asks again" in profile.warnings[0]
    server.script = perfect
    assert judged(server.judge(api), store=tmp_path / "store")[0][0]["verdict"] == "pass"


def test_a_call_that_outlasts_its_timeout_names_the_setting(server):
    server.latency = 5
    [row], _ = judged(server.judge(timeout=0.2, retries=0))
    assert "'timeout'" in row["explanation"]


@pytest.mark.parametrize("api", APIS)
def test_a_server_that_is_down_stops_the_judge(api):
    with ScriptedServer() as gone:
        judge = gone.judge(api, retries=1)
    with pytest.raises(StoppedError, match="No connection"):
        judged(judge, samples=50)


def test_an_outage_stops_the_judge_instead_of_failing_every_item(server):
    server.script = lambda asked: error(500, "Down.")
    with pytest.raises(StoppedError, match="in a row"):
        judged(server.judge(retries=0), samples=500)
    assert len(server.asked) < 60


def test_with_30_percent_of_calls_failing_99_percent_of_verdicts_arrive(server):
    faults = [error(500, "x"), error(429, "x"), error(529, "x"), Http(200, "<p>"), HANG_UP]
    tries = Counter()

    def script(asked):
        tries[asked.raw] += 1
        dice = random.Random(asked.raw + bytes(tries[asked.raw]))
        return dice.choice(faults) if dice.random() < 0.3 else perfect(asked)

    server.script = script
    rows, _ = judged(server.judge(), server.judge("anthropic"), samples=200)
    assert len(server.asked) > 520
    assert sum(row["failure"] is None for row in rows) >= 396


def test_judges_at_one_endpoint_share_its_concurrency(server):
    server.latency = 0.05
    judged(server.judge(concurrency=5), server.judge(name="b", model="openai/b"), samples=10)
    assert server.most_in_flight == 5


def test_concurrency_backs_off_to_what_a_server_takes(server):
    server.latency = 0.01
    server.script = lambda asked: error(429, "Busy.") if server.in_flight > 4 else perfect(asked)
    rows, _ = judged(server.judge(concurrency=32), samples=120)
    assert all(row["verdict"] for row in rows)
    assert len(server.asked) < 240


def test_one_burst_of_throttling_halves_the_limit_once_and_success_restores_it():
    async def limits():
        limiter = ConcurrencyLimiter(8)
        for ticket in [await limiter.acquire() for _ in range(8)]:
            limiter.release(ticket, throttled=True)
        after_burst = limiter.limit
        for _ in range(30):
            limiter.release(await limiter.acquire(), succeeded=True)
        return after_burst, limiter.limit

    assert asyncio.run(limits()) == (4, 8)


def test_requests_a_minute_spaces_the_calls(server):
    started = time.monotonic()
    judged(server.judge(requests_per_minute=600), samples=5)
    assert time.monotonic() - started >= 0.4
