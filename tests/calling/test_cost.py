import pytest

from calibrate import StoppedError
from tests.calling.labs import judged, stored_replies
from tests.calling.scripted_server import Http, Reply, verdict

PRICES = {"input": 2, "output": 10, "cached_input": 0.5, "cache_write": 4}


@pytest.mark.parametrize(
    ("api", "reply"),
    [
        (
            "openai",
            Reply(
                verdict("pass"),
                input_tokens=1000,
                usage={"prompt_tokens_details": {"cached_tokens": 600, "cache_write_tokens": 100}},
            ),
        ),
        (
            "anthropic",
            Reply(
                verdict("pass"),
                input_tokens=300,
                usage={"cache_read_input_tokens": 600, "cache_creation_input_tokens": 100},
            ),
        ),
    ],
)
def test_each_providers_way_of_counting_tokens_gives_the_same_cost(api, reply, server):
    server.script, server.latency = lambda asked: reply, 0.02
    usage = dict(judged(server.judge(api, prices=PRICES), samples=4)[1].usage)
    assert usage.pop("latency") >= 0.02
    assert usage == {
        "calls": 4,
        "input_tokens": 4000,
        "cached_tokens": 2400,
        "output_tokens": 80,
        "cost": 0.006,
        "cost_per_1000": 1.5,
    }


def without_usage(asked):
    return Http(200, Reply(verdict("pass")).body(asked) | {"usage": None})


def test_a_cost_that_is_not_known_is_null(server):
    assert judged(server.judge())[1].usage.cost_per_1000 is None
    server.script = without_usage
    assert judged(server.judge(prices=PRICES))[1].usage.cost_per_1000 is None


def test_a_budget_is_not_passed_with_many_in_flight_and_the_run_resumes(server, tmp_path):
    server.script = lambda asked: Reply(verdict("pass"), output_tokens=1000)
    judge = server.judge(prices={"input": 0, "output": 1000}, concurrency=32)
    with pytest.raises(StoppedError, match=r"budget of 10\.5"):
        judged(judge, samples=15, store=tmp_path / "store", budget=10.5)
    assert stored_replies(tmp_path / "store") == len(server.asked) == 10

    rows, _ = judged(judge, samples=15, store=tmp_path / "store", budget=10.5)
    assert len(rows) == len(server.asked) == 15


def test_judges_share_one_budget(server):
    server.script = lambda asked: Reply(verdict("pass"), output_tokens=1000)
    prices = {"input": 0, "output": 1000}
    judges = server.judge(prices=prices), server.judge("anthropic", prices=prices)
    with pytest.raises(StoppedError):
        judged(*judges, samples=15, budget=20)
    assert 19 <= len(server.asked) <= 20


def test_a_budget_holds_when_the_server_counts_no_tokens(server):
    server.script = without_usage
    with pytest.raises(StoppedError, match="budget"):
        judged(server.judge(prices={"input": 0, "output": 1000}), samples=15, budget=1.5)
    assert len(server.asked) == 10


def test_a_budget_of_nothing_makes_no_call(server):
    with pytest.raises(StoppedError, match="budget"):
        judged(server.judge(prices=PRICES), budget=0)
    assert server.asked == []
