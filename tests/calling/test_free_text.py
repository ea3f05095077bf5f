"""Any prompt to a chat model, through the store, retries and budget that judges use."""

import pytest

from calibrate.core.errors import InputError, StoppedError
from calibrate.judges.chat.client import Prompt
from calibrate.runner.free_text import Writer
from calibrate.runner.run_state import RunOptions
from calibrate.runner.store import Store
from tests.calling.labs import configs
from tests.calling.scripted_server import Reply, ScriptedServer, error

PROMPTS = [Prompt("Shout.", word) for word in ("one", "two", "one", "three")]


def write(entry, path=None, **options):
    with (
        Store(path) as store,
        Writer(*configs(entry), store, RunOptions(**options), reply_tokens=1000) as writer,
    ):
        return writer.write(PROMPTS)


@pytest.mark.parametrize("api", ["openai", "anthropic"])
def test_replies_are_retried_stored_and_given_in_order(api, tmp_path):
    faults = [error(500, "Busy.")]
    with ScriptedServer(lambda asked: faults.pop() if faults else asked.user.upper()) as server:
        for _ in range(2):
            replies = write(server.judge(api), tmp_path / "replies.sqlite")
            assert [reply.text for reply in replies] == ["ONE", "TWO", "ONE", "THREE"]
    assert len(server.asked) == 4
    assert server.asked[0].schema is None


def test_a_budget_allows_for_long_replies_and_the_rest_resumes(tmp_path):
    path = tmp_path / "replies.sqlite"
    with ScriptedServer(lambda asked: Reply("Long.", output_tokens=1000)) as server:
        entry = server.judge(prices={"input": 0, "output": 1000})
        for budget, asked in ((0.5, 0), (2.5, 2)):
            with pytest.raises(StoppedError, match="budget"):
                write(entry, path, budget=budget)
            assert len(server.asked) == asked
        with Store(path) as store:
            assert len(Writer(*configs(entry), store).to_send(PROMPTS)) == 1
        write(entry, path, budget=1)
    assert len(server.asked) == 3


def test_a_failure_is_given_with_its_cause():
    script = {"one": "Fine.", "two": Reply("Cut", stop="length"), "three": error(500, "Down.")}
    with ScriptedServer(lambda asked: script[asked.user]) as server:
        replies = write(server.judge(retries=0))
    assert [reply.failure for reply in replies] == [None, "truncated", None, "error"]
    assert "Down." in replies[3].text


def test_only_a_chat_model_writes():
    with pytest.raises(InputError, match="cannot write text"):
        write({"name": "overlap", "model": "builtin/word-overlap"})
