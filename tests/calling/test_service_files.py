"""The judge files in judges/services, each against a script of its service."""

import pytest
import yaml

import calibrate
from calibrate.core.starter_files import STARTER_LAB, starter_files
from calibrate.rubrics.wording import WORDING
from tests.calling.labs import write_study
from tests.calling.scripted_server import ScriptedServer
from tests.calling.service_scripts import ANSWER_TOKENS, SCRIPTS, THINKING_TOKENS

FOLDER = STARTER_LAB / "judges" / "services"
ALWAYS_THINK = ("gemini", "ollama", "zhipu")
LIMITS = {"dashscope": None, "gemini": 8192, "zhipu": 8192}


@pytest.fixture
def tried(tmp_path, monkeypatch):
    """Try a service's file at its script. Gives the calls, and the first request's body."""
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    monkeypatch.setenv("SSL_CERT_DIR", str(tmp_path))

    def run(service, **edits):
        script = SCRIPTS[service]
        judge = yaml.safe_load((FOLDER / f"{service}.yaml").read_text(encoding="utf-8"))
        if "api_key_env" in judge:
            monkeypatch.setenv(judge["api_key_env"], "scripted-key")
        assert judge["base_url"].startswith(script.host)
        with ScriptedServer(script, chat_path=script.path) as server:
            judge["base_url"] = server.anthropic_url + judge["base_url"].removeprefix(script.host)
            judge |= {"prices": {"input": 0, "output": 1_000_000}, **edits}
            (tmp_path / "judge.yaml").write_text(yaml.safe_dump(judge), encoding="utf-8")
            calls = calibrate.try_judges(write_study(tmp_path, ["judge.yaml"], 3)).calls
        return calls, server.asked[0].body

    return run


def test_a_new_lab_gets_a_file_for_each_script():
    assert {name.stem for name in starter_files() if name.parent.name == "services"} == set(SCRIPTS)


@pytest.mark.parametrize("service", SCRIPTS)
def test_a_file_gets_verdicts_with_the_least_thinking_and_a_limit_that_is_read(service, tried):
    calls, body = tried(service)

    assert {call.id: call.verdict for call in calls} == {"s0": "pass", "s1": "fail", "s2": "pass"}
    output_tokens = ANSWER_TOKENS + THINKING_TOKENS["low" if service in ALWAYS_THINK else "off"]
    assert [call.cost for call in calls] == pytest.approx([output_tokens] * 3)
    assert SCRIPTS[service].limit(body) == LIMITS.get(service, 4096)
    assert "response_format" in body


@pytest.mark.parametrize(
    ("service", "model"), [("azure", "our-judge"), ("ollama", "qwen3"), ("openrouter", "z-ai/glm")]
)
def test_the_limit_is_still_read_with_a_model_of_another_name(service, model, tried):
    calls, body = tried(service, model=f"openai/{model}")
    assert SCRIPTS[service].limit(body) == 4096
    assert all(call.verdict for call in calls)


@pytest.mark.parametrize("service", ["deepseek", "vllm"])
def test_another_services_switch_leaves_thinking_on(service, tried):
    calls, _ = tried(service, extra_body={"enable_thinking": False})
    assert [call.failure for call in calls] == ["truncated"] * 3


@pytest.mark.parametrize("language", WORDING)
def test_the_prompt_has_the_word_that_json_object_needs(language, tried):
    _, body = tried("deepseek", language=language)
    assert "JSON" in body["messages"][0]["content"]
