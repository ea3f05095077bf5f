import threading
from functools import partial
from hashlib import sha256
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

import calibrate
from calibrate.data.public.catalogue import CATALOGUE, PublicSet
from calibrate.data.public.originals import download_originals
from tests.analysis.studies import estimates


@pytest.fixture
def serve():
    servers = []

    def start(folder):
        handler = partial(SimpleHTTPRequestHandler, directory=folder)
        servers.append(ThreadingHTTPServer(("127.0.0.1", 0), handler))
        threading.Thread(target=servers[-1].serve_forever, args=[0.01], daemon=True).start()
        return f"http://127.0.0.1:{servers[-1].server_port}"

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def fetched(public_data, cli, tmp_path):
    def run(name, source=None):
        source = source or public_data / "upstream" / name
        outcome = cli("datasets", name, "--from", source, "--out", tmp_path)
        assert outcome.status == 0, outcome.err
        assert (tmp_path / "LICENSE").is_file()
        return calibrate.run(tmp_path / "study.yaml").to_dict()

    return run


def assert_figures(judge, **expected):
    assert {name: estimates(judge)[name] for name in expected} == pytest.approx(expected, abs=6e-5)


def test_the_list_gives_each_sets_credit_and_licence(cli):
    said = cli("datasets").said
    assert all(
        each.name in said and each.licence in said and each.credit in said for each in CATALOGUE
    )


def test_llmbar_from_a_server(fetched, serve, public_data):
    result = fetched("llmbar", serve(public_data / "upstream" / "llmbar"))
    judges = result["judges"]
    assert (result["items"], [each["decision"] for each in judges.values()]) == (
        419,
        ["rejected"] * 12,
    )
    assert_figures(
        judges["GPT-4/Vanilla"],
        agreement=0.8449,
        kappa=0.6898,
        position_bias=0.0119,
        length_bias=0.0321,
    )
    assert_figures(judges["ChatGPT/CoT"], agreement=0.4033, kappa=-0.1870, flip_rate=0.4106)


def test_mtrag(fetched):
    judges = fetched("mtrag")["judges"]
    assert_figures(judges["ragas-faithfulness"], agreement=0.8941, kappa=0.5882, recall_fail=0.6309)
    assert_figures(judges["reference-llm"], agreement=0.8627, recall_fail=0.2148)
    decisions = [judges[name]["decision"] for name in ("ragas-faithfulness", "reference-llm")]
    assert decisions == ["inconclusive", "rejected"]


def test_pandalm(fetched):
    judge = fetched("pandalm")["judges"]["gpt-3.5-turbo"]
    assert_figures(judge, agreement=0.6977, kappa=0.4755)
    assert sum(judge["failures"].values()) == 25


def test_citecheck_zh(fetched):
    result = fetched("citecheck-zh")
    assert (result["task"], result["items"]) == ("binary", 1000)


def test_a_download_is_checked_and_kept_for_a_second_try(serve, tmp_path, monkeypatch):
    checksums = {name: sha256(b"right").hexdigest() for name in ("good", "bad")}
    monkeypatch.setattr(PublicSet, "checksums", checksums)
    public, served = CATALOGUE[0], tmp_path / "served"
    served.mkdir()
    (served / "good").write_bytes(b"right")
    (served / "bad").write_bytes(b"tampered")
    address = serve(served)

    with pytest.raises(calibrate.InputError, match="bad: its checksum is not"):
        download_originals(public, address, tmp_path / "kept")
    assert [path.name for path in (tmp_path / "kept").iterdir()] == ["good"]

    (served / "good").unlink()
    (served / "bad").write_bytes(b"right")
    assert download_originals(public, address, tmp_path / "kept") == dict.fromkeys(
        checksums, b"right"
    )


def test_a_folder_that_is_no_copy_is_bad_input(cli, tmp_path):
    outcome = cli("datasets", "llmbar", "--from", tmp_path, "--out", tmp_path / "out")
    assert outcome.status == 2
    assert CATALOGUE[0].commit in outcome.said
