"""What is sent, and to whom."""

import os

import pytest

import calibrate
from calibrate.judges.registry import build_judge
from tests.calling.labs import NO_GATES, configs, judged, single_samples, write_study
from tests.calling.scripted_server import error, verdict

KEY = "made-up-key-0123456789"


def request_of(**settings):
    [config] = configs({"name": "j"} | settings)
    return build_judge(config).request(single_samples(1)[0])


def test_only_the_parameters_that_the_user_set_are_sent(server):
    judged(server.judge(), server.judge("anthropic"))
    assert {asked.api: set(asked.body) for asked in server.asked} == {
        "openai": {"model", "messages", "response_format"},
        "anthropic": {"model", "messages", "system", "max_tokens", "output_config"},
    }
    assert {asked.headers["content-type"] for asked in server.asked} == {"application/json"}


def test_openai_itself_is_told_not_to_store_and_gets_its_own_name_for_the_token_limit():
    own = request_of(model="openai/any", max_tokens=9)
    other = request_of(model="openai/qwen3", max_tokens=9, base_url="http://127.0.0.1:1/v1")
    assert (own["store"], own["max_completion_tokens"], "max_tokens" in own) == (False, 9, False)
    assert (other["max_tokens"], "store" in other) == (9, False)


def test_null_in_extra_body_removes_a_field():
    assert "store" not in request_of(model="openai/any", extra_body={"store": None})


def test_the_rubric_is_a_stable_prefix_that_is_marked_for_caching(server):
    judged(server.judge(), server.judge("anthropic"), samples=3)
    assert len({asked.system for asked in server.asked}) == 1
    [block] = next(asked for asked in server.asked if asked.api == "anthropic").body["system"]
    assert block["cache_control"] == {"type": "ephemeral"}


@pytest.mark.parametrize("api", ["openai", "anthropic"])
def test_judged_text_arrives_as_written_and_chinese_as_characters(api, server):
    text = '七天内可退货 {x} <b>&amp;</b> \\n "引号"\n\t😀'
    judged(server.judge(api), samples=[single_samples(1)[0] | {"answer": text}])
    assert text in server.asked[0].user
    assert "七天内可退货".encode() in server.asked[0].raw


@pytest.mark.parametrize(
    "change",
    [
        {"model": "openai/other"},
        {"temperature": 0},
        {"top_p": 0.5},
        {"seed": 0},
        {"max_tokens": 99},
        {"reasoning_effort": "low"},
        {"logprobs": True},
        {"structured_output": False},
        {"structured_output": "json_object"},
        {"reasoning_first": False},
        {"language": "zh"},
        {"extra_body": {"enable_thinking": False}},
        {"repeats": 2},
    ],
)
def test_any_one_setting_changed_is_a_fresh_call(change, server):
    judged(server.judge(), server.judge(name="changed", **change))
    assert len(server.asked) == 2


def test_judges_that_send_the_same_request_pay_for_it_once(server):
    rows, _ = judged(server.judge(), server.judge(name="twin", concurrency=3), samples=10)
    assert (len(rows), len(server.asked)) == (20, 10)


def test_the_environments_address_and_key_work_together(server, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server.openai_url)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    judged({"name": "j", "model": "openai/x"}, server.judge())
    assert [asked.headers["authorization"] for asked in server.asked] == [f"Bearer {KEY}"] * 2


@pytest.mark.parametrize("api", ["openai", "anthropic"])
def test_another_server_is_not_sent_the_providers_key_and_a_401_says_how(api, server, monkeypatch):
    monkeypatch.setenv(f"{api.upper()}_API_KEY", KEY)
    server.script = lambda asked: error(401, "Who are you?")
    with pytest.raises(calibrate.StoppedError, match=f"api_key_env: {api.upper()}_API_KEY"):
        judged(server.judge(api))
    assert KEY not in str(server.asked[0].headers)


def test_the_providers_own_endpoint_needs_its_key():
    [config] = configs({"name": "j", "model": "anthropic/x"})
    with pytest.raises(calibrate.InputError, match="ANTHROPIC_API_KEY is not set"):
        build_judge(config).client.check_ready()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_key_is_read_from_the_labs_env_file_and_not_put_in_the_environment(
    encoding, server, tmp_path
):
    study = write_study(tmp_path / "lab/judges", [server.judge(api_key_env="LAB_KEY")], 1)
    (tmp_path / "lab/.env").write_text(f'LAB_KEY="{KEY}"\r\n', encoding=encoding)
    calibrate.run(study)
    assert server.asked[0].headers["authorization"] == f"Bearer {KEY}"
    assert "LAB_KEY" not in os.environ


def test_no_key_is_written_or_printed_even_when_the_server_repeats_it(
    server, tmp_path, monkeypatch, cli
):
    in_url = "made-up-query-secret"
    monkeypatch.setenv("MY_KEY", KEY)
    answers = iter([verdict("pass", KEY), error(500, f"{KEY} {in_url}")] * 2)
    server.script = lambda asked: next(answers, error(401, f"Bad key {KEY}."))
    url = f"{server.openai_url}?key={in_url}"
    judge = server.judge(api_key_env="MY_KEY", base_url=[url], retries=0)
    study = write_study(tmp_path, [judge], policy=NO_GATES)

    outcomes = [cli("run", study), cli("run", study), cli("run", study, "--dry-run")]

    assert [outcome.status for outcome in outcomes] == [0, 3, 0]
    assert server.paths[0].endswith(f"/v1/chat/completions?key={in_url}")
    written = [p.read_bytes() for p in tmp_path.rglob("*") if p.is_file() and p != study]
    everything = b"".join(written) + repr(outcomes).encode()
    assert KEY.encode() not in everything
    assert in_url.encode() not in everything


def test_a_key_pasted_as_the_variables_name_is_not_repeated(server, tmp_path, cli):
    for pasted in (KEY, "gsk_madeUp0123456789madeUp"):
        outcome = cli("run", write_study(tmp_path, [server.judge(api_key_env=pasted)]))
        assert outcome.status == 2
        assert pasted not in outcome.err


def test_a_key_in_a_functions_error_is_taken_out(tmp_path, monkeypatch):
    monkeypatch.setenv("SOME_API_KEY", KEY)
    source = "import os\ndef judge(sample): raise OSError(os.environ['SOME_API_KEY'])\n"
    (tmp_path / "leaky.py").write_text(source)
    [row], _ = judged({"name": "j", "model": "python/leaky:judge", "folder": tmp_path})
    assert row["explanation"].endswith("OSError: [key]")


@pytest.mark.parametrize(
    ("api", "typed", "address"),
    [
        ("openai", "http://ada:pw@LocalHost:1/v1/", "http://localhost:1/v1"),
        ("openai", "http://localhost:1/v1/chat/completions", "http://localhost:1/v1"),
        ("openai", "http://localhost:1/x?api-version=2&k=s", "http://localhost:1/x?api-version=2"),
        ("anthropic", "http://localhost:1/v1", "http://localhost:1"),
    ],
)
def test_an_address_is_spelled_one_way_without_credentials(api, typed, address):
    [config] = configs({"name": "j", "model": f"{api}/x", "base_url": typed})
    assert build_judge(config).client.endpoint == address


@pytest.mark.parametrize("api", ["openai", "anthropic"])
def test_a_retirement_date_is_looked_up_once_when_asked_for(api, server, tmp_path):
    server.retires["scripted"] = "2031-01-14"
    for _ in range(2):
        _, profile = judged(server.judge(api, check_retirement=True), store=tmp_path / "store")
        assert profile.retires_on == "2031-01-14"
    assert server.paths[1:] == ["GET /v1/models/scripted"]


def test_a_failed_retirement_look_up_stops_nothing_and_is_not_repeated(server, tmp_path):
    for _ in range(2):
        rows, profile = judged(server.judge(check_retirement=True), store=tmp_path / "store")
        assert (rows[0]["verdict"], profile.retires_on) == ("pass", None)
    assert len(server.paths) == 2
