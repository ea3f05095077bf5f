"""Batches within a budget, and within the provider's queue."""

import random
from contextlib import suppress

import pytest

from calibrate import StoppedError
from tests.calling.labs import judged, number_of, right_label
from tests.calling.scripted_server import Reply, error, verdict

PRICES = {"input": 0, "output": 10}


def thinking(tokens):
    return lambda asked: Reply(verdict(right_label(asked)), output_tokens=tokens(number_of(asked)))


def spent(server):
    return sum(server.script(asked).output_tokens for asked in server.asked) * 10 / 1e6 / 2


def sizes(server):
    return [len(batch.requests) for batch in server.batches.values()]


@pytest.mark.parametrize("api", ["openai", "anthropic"])
@pytest.mark.parametrize(
    "tokens", [lambda _: 950, lambda item: round(600 * random.Random(item).lognormvariate(0, 1))]
)
def test_long_replies_use_a_budget_up_and_do_not_pass_it(api, tokens, server):
    server.script = thinking(tokens)
    with pytest.raises(StoppedError, match=r"budget of 0\.1"):
        judged(server.judge(api, prices=PRICES), samples=100, batch=True, budget=0.1)
    assert 0.07 < spent(server) <= 0.1


def test_max_tokens_holds_a_budget_whatever_the_first_replies_were(server):
    server.script = thinking(lambda item: 1000 if item > 25 else 10)
    with pytest.raises(StoppedError, match="budget"):
        judged(server.judge(prices=PRICES, max_tokens=1000), samples=100, batch=True, budget=0.1)
    assert sizes(server)[0] == 20
    assert 0.09 < spent(server) <= 0.1


def test_an_ample_budget_needs_one_wave(server):
    judged(server.judge(prices=PRICES), samples=30, batch=True, budget=20)
    assert sizes(server) == [30]


def test_judges_share_a_budget_in_batches(server):
    server.script = thinking(lambda _: 1000)
    judges = server.judge(prices=PRICES), server.judge("anthropic", prices=PRICES)
    with pytest.raises(StoppedError, match="budget"):
        judged(*judges, samples=50, batch=True, budget=0.1)
    assert len(server.asked) == 20


def test_a_run_that_does_not_wait_adds_no_wave_to_one_that_is_open(server, tmp_path):
    server.batches_end = False
    options = {"samples": 50, "store": tmp_path / "store", "batch": True, "wait": False}
    for _ in range(2):
        with pytest.raises(StoppedError, match="still at work"):
            judged(server.judge(prices=PRICES), budget=0.1, **options)
    assert sizes(server) == [1]
    server.batches_end = True
    judged(server.judge(prices=PRICES), budget=0.1, **options)
    assert sizes(server) == [1, 20, 29]


def test_a_batch_too_large_for_the_queue_is_split(server):
    server.queue_limit = 6
    rows, _ = judged(server.judge(), samples=20, batch=True)
    assert [row["verdict"] for row in rows] == ["pass", "fail"] * 10
    assert (sizes(server), len(server.asked)) == ([20, 10, 5, 5, 5, 5], 20)


def test_two_judges_take_turns_at_a_full_queue(server):
    server.queue_limit, server.polls_before_end = 4, 5
    rows, _ = judged(server.judge(), server.judge(name="b", seed=1), samples=8, batch=True)
    assert all(row["verdict"] for row in rows)
    assert len(server.asked) == 16


def test_runs_that_do_not_wait_get_through_a_small_queue(server, tmp_path):
    server.queue_limit, server.batches_end = 6, False
    for _ in range(16):
        server.ending = set(server.batches)
        with suppress(StoppedError):
            judged(server.judge(), samples=20, batch=True, wait=False, store=tmp_path / "store")
    assert len(server.asked) == 20


def test_a_limit_that_the_service_states_is_met_at_once(server):
    full = error(400, "Limit: 3,000 enqueued tokens.", code="token_limit_exceeded")
    server.create_errors = [(full, False)]
    judged(server.judge(), samples=40, batch=True)
    assert 1 < max(sizes(server)) < 10
    assert len(server.asked) == 40


def test_a_queue_with_no_room_at_all_stops_the_judge(server):
    server.batch_failure = "Enqueued token limit reached."
    with pytest.raises(StoppedError, match=r"Enqueued token limit.*leave out --batch"):
        judged(server.judge(), samples=4, batch=True)
    assert sizes(server) == [4, 2, 1]
