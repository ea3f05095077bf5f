import pytest

from calibrate import StoppedError
from calibrate.judges.chat.client import ChatReply, Prompt
from calibrate.runner.run_state import RunOptions, Workload
from calibrate.runner.session import Session
from calibrate.runner.store import Store, reply_key
from tests.calling.labs import configs
from tests.calling.scripted_server import Reply, error


@pytest.mark.parametrize("api", ["openai", "anthropic"])
def test_prompts_with_no_rubric_get_the_store_retries_pacing_and_budget(api, server):
    def script(asked):
        if len(server.asked) == 1:
            return error(500, "Try again.")
        return Reply(asked.user.upper(), input_tokens=1, output_tokens=1000)

    server.script, server.latency = script, 0.01
    # Each reply costs 1.
    [config] = configs(server.judge(api, concurrency=2, prices={"input": 0, "output": 1000}))
    client = config.kind.chat_client(config)
    requests = [client.request(Prompt("Shout.", f"text {number}")) for number in range(8)]
    keyed = {reply_key(client.endpoint, request, 0, None): request for request in requests}

    def fetch(store, budget):
        with Session([client], store, RunOptions(budget=budget)) as session:
            session.fetch([Workload(client, keyed.items, lambda: len(keyed))])
            session.raise_if_stopped()

    with Store(None) as store:
        with pytest.raises(StoppedError, match="budget of 5"):
            fetch(store, 5)
        assert sum(map(store.has, keyed)) == 5
        fetch(store, None)
        replies = [client.read(store.get(key).reply) for key in keyed]

    assert replies == [ChatReply(f"TEXT {number}") for number in range(8)]
    assert (len(server.asked), server.most_in_flight) == (9, 2)
    assert {(asked.system, asked.schema) for asked in server.asked} == {("Shout.", None)}
