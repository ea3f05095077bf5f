"""Keys go where they belong, and are written nowhere."""

import json
from base64 import b64encode

import pytest

import calibrate
from calibrate.core.secrets import without_keys
from calibrate.judges.registry import build_judge, profile_of
from calibrate.runner.calls import plan_requests
from calibrate.runner.store import reply_key
from tests.calling.labs import NO_GATES, configs, judged, perfect, single_samples, write_study
from tests.calling.scripted_server import error, verdict

KEY = "made0up1Key2for3the4tests5"
APIS = ["openai", "anthropic"]


@pytest.fixture
def ambient(monkeypatch):
    for api in APIS:
        lines = "X-Gateway: ambient-1\nauthorization: Bearer ambient-2\nX-Api-Key: ambient-3"
        monkeypatch.setenv(f"{api.upper()}_CUSTOM_HEADERS", lines)
        monkeypatch.setenv(f"{api.upper()}_API_KEY", "ambient-4")
    monkeypatch.setenv("OPENAI_ORG_ID", "ambient-5")
    monkeypatch.setenv("OPENAI_PROJECT_ID", "ambient-6")
    monkeypatch.setenv("MY_KEY", KEY)


@pytest.mark.parametrize("api", APIS)
@pytest.mark.parametrize("key_name", [None, "MY_KEY"])
def test_another_server_gets_no_header_from_the_environment(api, key_name, ambient, server):
    judged(server.judge(api, api_key_env=key_name))
    assert "ambient" not in str(server.asked[0].headers)
    assert server.asked[0].headers["authorization"] == f"Bearer {KEY if key_name else 'no-key'}"


@pytest.mark.parametrize("api", APIS)
@pytest.mark.parametrize(("key_name", "sent"), [(None, "ambient-2"), ("MY_KEY", KEY)])
def test_the_usual_server_gets_them_but_a_named_key_wins(
    api, key_name, sent, ambient, server, monkeypatch
):
    monkeypatch.setenv(f"{api.upper()}_BASE_URL", server.judge(api)["base_url"])
    judged(server.judge(api, api_key_env=key_name))
    headers = server.asked[0].headers
    assert (headers["x-gateway"], headers["authorization"]) == ("ambient-1", f"Bearer {sent}")
    assert ("x-api-key" in headers) == (key_name is None)


@pytest.mark.parametrize("api", APIS)
@pytest.mark.parametrize("password", ["p%40ss", "${MY_PASSWORD}"])
def test_a_login_in_the_address_is_sent_as_one(api, password, server, monkeypatch):
    monkeypatch.setenv("MY_PASSWORD", "p@ss")
    url = server.judge(api)["base_url"].replace("//", f"//ada:{password}@")
    judged(server.judge(api, base_url=url))
    assert server.asked[0].headers["authorization"] == f"Basic {b64encode(b'ada:p@ss').decode()}"
    with pytest.raises(calibrate.InputError, match="both a login"):
        judged(server.judge(api, base_url=url, api_key_env="MY_PASSWORD"))


def with_keys(server, key=KEY, **settings):
    url = f"{server.anthropic_url}/{key}/v1"
    return server.judge(base_url=url, extra_body={"login": {"api_key": key}}) | settings


@pytest.mark.parametrize("typed", [KEY, "${MY_KEY}"])
def test_a_key_in_the_path_or_the_body_is_sent_and_never_written(
    typed, server, tmp_path, cli, monkeypatch
):
    monkeypatch.setenv("MY_KEY", KEY)
    judge = with_keys(server, typed, check_retirement=True)
    study = write_study(tmp_path, [judge | {"base_url": [judge["base_url"]]}], policy=NO_GATES)
    server.script = lambda asked: error(404, f"No route /{KEY}/v1.")
    outcomes = [cli("run", study, "--dry-run"), cli("run", study)]
    server.script = lambda asked: verdict("pass", f"You sent {KEY}.")
    outcomes.append(cli("run", study, "--out", tmp_path / "out"))

    assert [outcome.status for outcome in outcomes] == [0, 3, 0]
    assert server.paths[0] == f"POST /{KEY}/v1/chat/completions"
    assert server.asked[0].body["login"] == {"api_key": KEY}
    written = [p.read_bytes() for p in tmp_path.rglob("*") if p.is_file() and p != study]
    assert KEY.encode() not in b"".join(written) + repr(outcomes).encode()


def test_check_does_not_print_a_key_that_an_older_certificate_holds(server, tmp_path, cli):
    study = write_study(tmp_path, [with_keys(server)], policy=NO_GATES | {"min_agreement": 0.1})
    calibrate.run(study, out=tmp_path / "out")
    as_an_older_release_wrote_it(tmp_path / "out")
    outcome = cli("check", tmp_path / "out", "--judge", "openai", "--study", study)
    assert outcome.status == 0
    assert KEY not in repr(outcome)


def as_an_older_release_wrote_it(folder):
    for path in folder.rglob("*.json"):
        path.write_text(path.read_text("utf-8").replace(without_keys(KEY), KEY), "utf-8")


def test_a_typed_key_still_keys_the_stored_replies(server):
    entry = with_keys(server)
    [(_, key, request)] = plan_requests(build_judge(*configs(entry)), single_samples(1), None)
    assert request["login"] == {"api_key": KEY}
    assert key == reply_key(entry["base_url"], request, 0, None)


def test_a_certificate_that_holds_a_typed_key_still_matches(server, tmp_path):
    judge = with_keys(server)
    judge["base_url"] = [judge["base_url"]]
    study = write_study(tmp_path, [judge], policy=NO_GATES | {"min_agreement": 0.1})
    calibrate.run(study, out=tmp_path / "out")
    as_an_older_release_wrote_it(tmp_path / "out")
    [name] = json.loads((tmp_path / "out/result.json").read_bytes())["judges"]
    assert KEY in name
    assert calibrate.check(tmp_path / "out", judge=name, study=study).reasons == ()
    assert calibrate.load_judge(tmp_path / "out", judge=name, study=study).name == name

    write_study(tmp_path, [judge | {"extra_body": {"login": {"api_key": f"{KEY}x"}}}])
    said = str(calibrate.check(tmp_path / "out", judge=name, study=study).reasons)
    assert "api_key changed" in said
    assert KEY not in said


def test_a_new_key_from_the_environment_changes_nothing_and_another_value_does(
    server, tmp_path, monkeypatch
):
    entry = server.judge(base_url="${MY_URL}", extra_body={"user": "${MY_KEY}", "n": "${MY_MODE}"})
    monkeypatch.setenv("MY_URL", server.openai_url)
    monkeypatch.setenv("MY_MODE", "quick")
    unasked = profile_of(*configs(entry)).configuration
    with pytest.raises(calibrate.InputError, match=r"uses \$\{MY_KEY\}, which is not set"):
        judged(entry)
    for key, mode, calls in [("one", "quick", 1), ("two", "quick", 1), ("two", "slow", 2)]:
        monkeypatch.setenv("MY_KEY", key)
        monkeypatch.setenv("MY_MODE", mode)
        _, profile = judged(entry, store=tmp_path / "store")
        assert (len(server.asked), profile.configuration == unasked) == (calls, calls == 1)


def test_a_variable_in_an_item_stays_text(server, monkeypatch):
    monkeypatch.setenv("MY_KEY", KEY)
    server.script = perfect
    sample = single_samples(1)[0] | {"answer": "${MY_KEY}"}
    judged(server.judge(extra_body={"user": "${MY_KEY}"}), samples=[sample], batch=True)
    assert server.asked[0].body["user"] == KEY
    assert KEY not in server.asked[0].user


@pytest.mark.parametrize(
    "plain",
    [
        "https://dashscope.aliyuncs.com/compatible-mode/v1",
        "https://generativelanguage.googleapis.com/v1beta/openai",
        "https://x.openai.azure.com/openai/deployments/gpt-6-luna-2026?api-version=2026-10-21",
        {"chat_template_kwargs": {"enable_thinking": False}, "max_tokens": 5},
        {"models": ["meta-llama/llama-3.1-70b-instruct"], "stop_token": "<|end|>"},
    ],
)
def test_what_is_no_key_is_written_as_typed(plain):
    assert without_keys(plain) == plain


@pytest.mark.parametrize(
    ("typed", "key"),
    [
        ("http://[::1]:80/sk-abc/v1", "sk-abc"),
        ("https://x.example/v1/s3cr3tT0k/openai", "s3cr3tT0k"),
        ({"token": "abc"}, "abc"),
        ({"headers": [{"x": "Bearer abcdefgh"}]}, "abcdefgh"),
        ({"hook": "https://ada:pw1@x.example/?k=abc"}, "pw1"),
    ],
)
def test_what_may_be_a_key_is_hidden_once(typed, key):
    assert key not in str(without_keys(typed))
    assert without_keys(without_keys(typed)) == without_keys(typed)
