"""The judge files of the services whose servers run on a laptop, against those servers.

scripts/check_real_server.py runs these. The test of Ollama also needs `ollama` on the PATH.
"""

import os
import shutil
import socket
import subprocess

import pytest
import yaml
from tenacity import retry, stop_after_delay, wait_fixed

import calibrate
from calibrate.core.starter_files import STARTER_LAB
from tests.calling.labs import write_study

pytestmark = [
    pytest.mark.live,
    pytest.mark.skipif("REAL_SERVER_URL" not in os.environ, reason="no model server is running"),
]


@pytest.fixture(scope="module")
def ollama(tmp_path_factory):
    if not shutil.which("ollama"):
        pytest.skip("Ollama is not installed")
    home = tmp_path_factory.mktemp("ollama")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    own = {"HOME": str(home), "OLLAMA_HOST": address, "OLLAMA_NO_CLOUD": "1"}
    (home / "Modelfile").write_text(
        f"FROM {os.environ['REAL_SERVER_MODEL']}\nPARAMETER num_thread 1\n"
    )
    create = retry(stop=stop_after_delay(60), wait=wait_fixed(1))(subprocess.run)
    with subprocess.Popen(["ollama", "serve"], env=os.environ | own) as server:
        try:
            # Under this name, the model gets the requests that the file's own model gets.
            create(["ollama", "create", "gpt-oss:20b"], cwd=home, env=os.environ | own, check=True)
            yield f"http://{address}/v1"
        finally:
            server.terminate()


def tried(folder, service, **edits):
    text = (STARTER_LAB / "judges" / "services" / f"{service}.yaml").read_text(encoding="utf-8")
    judge = yaml.safe_load(text) | {"name": service, "reasoning_first": False} | edits
    return calibrate.try_judges(write_study(folder, [judge], 3)).calls


def assert_keeps_to_the_schema(calls):
    """So small a model may ramble on to the limit, and such a reply is not shown."""
    whole = [call for call in calls if call.failure != "truncated"]
    assert whole
    for call in whole:
        assert call.failure is None
        assert call.reply.lstrip("{ \n").startswith('"verdict"')


def test_ollama_takes_its_file_and_keeps_to_the_schema_and_the_limit(ollama, tmp_path):
    # The file says to write `none` for a model that does not think.
    edits = {"base_url": ollama, "reasoning_effort": "none", "temperature": 0}
    calls = tried(tmp_path, "ollama", **edits, extra_body={"max_tokens": 3})
    assert [call.failure for call in calls] == ["truncated"] * 3

    calls = tried(tmp_path, "ollama", **edits, extra_body={"max_tokens": 120})
    assert_keeps_to_the_schema(calls)


def test_llama_server_takes_the_file_of_vllm(tmp_path):
    address = {"base_url": os.environ["REAL_SERVER_URL"] + "/v1", "api_key_env": "LLAMA_API_KEY"}
    calls = tried(tmp_path, "vllm", **address, max_tokens=200, concurrency=1)
    assert_keeps_to_the_schema(calls)
