"""Proxies, certificates and deadlines. Every proxy here is a server of the test's, on loopback."""

import os
import shutil
import ssl
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from calibrate import InputError, StoppedError
from calibrate.judges.chat.network import proxy_for
from tests.calling.labs import judged
from tests.calling.scripted_server import DRIP, Http, ScriptedServer

pytestmark = pytest.mark.filterwarnings("ignore:.*(BasicAuth|proxy_auth):DeprecationWarning")

FAR = "judge.invalid"
"""A name that no resolver knows. Only the proxy hears of it."""


@pytest.fixture(autouse=True)
def no_settings_of_this_machine(monkeypatch):
    for name in list(os.environ):
        if name.upper().endswith(("_PROXY", "_CA_BUNDLE")):
            monkeypatch.delenv(name)


@contextmanager
def tunnel_refused(status):
    class Proxy(BaseHTTPRequestHandler):
        def do_CONNECT(self):
            self.send_error(status)

    with HTTPServer(("127.0.0.1", 0), Proxy) as proxy:
        threading.Thread(target=proxy.serve_forever, args=[0.01], daemon=True).start()
        yield f"127.0.0.1:{proxy.server_port}"
        proxy.shutdown()


@pytest.mark.parametrize("variable", ["HTTP_PROXY", "all_proxy"])
def test_a_proxy_is_used_with_its_login(variable, server, monkeypatch):
    monkeypatch.setenv("all_proxy", server.anthropic_url.replace("http", "socks"))
    monkeypatch.setenv(variable, server.anthropic_url.replace("//", "//ada:pw@"))
    [row], _ = judged(server.judge(base_url=f"http://{FAR}/v1"))
    headers = server.asked[0].headers
    assert (row["verdict"], headers["host"]) == ("pass", FAR)
    assert headers["proxy-authorization"] == "Basic YWRhOnB3"


@pytest.mark.parametrize("scheme", ["http", "socks5"])
def test_loopback_is_spared_the_proxy(scheme, server, monkeypatch):
    with ScriptedServer() as proxy:
        monkeypatch.setenv("ALL_PROXY", proxy.anthropic_url.replace("http", scheme))
        judged(server.judge())
    assert (len(server.asked), proxy.paths) == (1, [])


@pytest.mark.parametrize(
    ("no_proxy", "host", "direct"),
    [
        ("", "localhost", True),
        ("", "[::1]", True),
        ("*", FAR, True),
        ("a, .invalid", FAR, True),
        ("*.invalid", FAR, True),
        ("192.0.2.0/24", "192.0.2.7", True),
        ("192.0.2.0/24,dge.invalid", FAR, False),
    ],
)
def test_each_form_of_no_proxy_is_read(no_proxy, host, direct, server, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", server.anthropic_url)
    monkeypatch.setenv("NO_PROXY", no_proxy)
    assert proxy_for(f"http://{host}:8000/v1") == (None if direct else server.anthropic_url)


@pytest.mark.parametrize("scheme", ["socks5", "socks5h", "socks"])
def test_a_socks_proxy_is_refused_before_any_call(scheme, server, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", server.anthropic_url.replace("http", scheme))
    with pytest.raises(InputError, match=r"ALL_PROXY names a SOCKS proxy.*HTTPS_PROXY"):
        judged(server.judge(base_url=f"https://{FAR}/v1"))


@pytest.mark.parametrize("api", ["openai", "anthropic"])
@pytest.mark.parametrize(("status", "words"), [(407, "wants a login"), (403, "NO_PROXY")])
def test_a_proxy_that_opens_no_tunnel_stops_the_judge(api, status, words, server, monkeypatch):
    with tunnel_refused(status) as proxy:
        monkeypatch.setenv("HTTPS_PROXY", f"http://ada:made-up-word@{proxy}")
        with pytest.raises(StoppedError, match=f"HTTP {status}.*{words}") as stopped:
            judged(server.judge(api, base_url=f"https://{FAR}/v1", retries=0))
    assert "made-up-word" not in str(stopped.value)


def test_a_407_for_plain_http_stops_the_judge(server, monkeypatch):
    server.script = lambda asked: Http(407, "<p>Sign in</p>")
    monkeypatch.setenv("HTTP_PROXY", server.anthropic_url)
    with pytest.raises(StoppedError, match="wants a login"):
        judged(server.judge(base_url=f"http://{FAR}/v1"))


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs the openssl program")
@pytest.mark.parametrize("variable", ["SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"])
def test_a_networks_own_authority_is_trusted_once_it_is_named(variable, server, monkeypatch):
    command = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test "
        "-addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem"
    )
    subprocess.run(command.split(), check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain("cert.pem", "key.pem")
    with ScriptedServer(tls=tls) as secure:
        with pytest.raises(StoppedError, match=r"No trusted connection.*SSL_CERT_FILE"):
            judged(secure.judge())
        monkeypatch.setenv(variable, "absent.pem")
        with pytest.raises(InputError, match=f"{variable} must name a PEM file"):
            judged(secure.judge())
        monkeypatch.setenv(variable, "cert.pem")
        assert judged(secure.judge())[0][0]["verdict"] == "pass"


@pytest.mark.parametrize("api", ["openai", "anthropic"])
def test_timeout_ends_a_reply_that_drips(api, server):
    server.script = lambda asked: DRIP
    [row], _ = judged(server.judge(api, timeout=0.3, retries=0))
    assert "'timeout' of 0.3" in row["explanation"]
