import pytest

import calibrate
from tests.calling.labs import NO_GATES, perfect, single_samples, write_study
from tests.calling.scripted_server import Reply, error

PRICES = {"input": 1, "output": 10}


def test_three_dev_items_are_asked_once_and_the_study_reuses_their_replies(server, tmp_path):
    server.script = lambda asked: Reply(perfect(asked), input_tokens=1000, output_tokens=100)
    rows = [row | {"split": "dev" if n > 5 else "test"} for n, row in enumerate(single_samples(10))]
    judge = server.judge(prices=PRICES, repeats=2)
    study = write_study(tmp_path, [judge], rows, policy=NO_GATES)

    calls = calibrate.try_judges(study).calls

    assert [(c.id, c.verdict) for c in calls] == [("s6", "pass"), ("s7", "fail"), ("s8", "pass")]
    assert calls[0].reply == '{"explanation": "Scripted.", "verdict": "pass"}'
    assert [call.cost for call in calls] == pytest.approx([0.002] * 3)
    assert calibrate.run(study).to_dict()["error_budget"]["judges"] == 1
    assert len(server.asked) == 20


def test_the_command_shows_each_reply_and_then_what_stopped_a_judge(server, tmp_path, cli):
    refusal = error(400, "This response_format type is unavailable")
    server.script = lambda asked: refusal if asked.model == "strict" else "I cannot say."
    judges = [server.judge(name="vague"), server.judge(name="strict", model="openai/strict")]

    outcome = cli("run", write_study(tmp_path, judges), "--try")

    assert outcome.status == 3
    assert outcome.out.count("no verdict (unreadable)") == outcome.out.count("I cannot say.") == 3
    assert "response_format" in outcome.err
    assert not (tmp_path / "reports").exists()
