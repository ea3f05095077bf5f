"""Label Studio's Enterprise edition adds tasks after it has answered."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from calibrate import InputError, StoppedError
from calibrate.labelling import server as studio

pytest.importorskip("label_studio_sdk")


@pytest.fixture
def add_task(monkeypatch):
    """Adds one task at a server that gives these answers in turn, and returns what it was asked."""
    monkeypatch.setattr(studio, "_POLL_SECONDS", 0)
    answers, paths = [], []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            paths.append(self.path.rstrip("/"))
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(answers.pop(0)).encode())

        def do_POST(self):
            self.do_GET()

    def add(*given):
        answers.extend(given)
        server = studio.Server(f"http://127.0.0.1:{http.server_port}", "made-up-token")
        server.add_tasks(studio.Project(3, "", ""), [{"item_id": "1"}])
        return paths

    with HTTPServer(("127.0.0.1", 0), Handler) as http:
        threading.Thread(target=http.serve_forever, args=[0.01], daemon=True).start()
        yield add
        http.shutdown()


def test_an_import_that_is_done_at_once_is_not_asked_about(add_task):
    assert add_task({"task_count": 1}) == ["/api/projects/3/import"]


def test_a_later_import_is_waited_for(add_task):
    paths = add_task({"import": 7}, {"status": "in_progress"}, {"status": "completed"})
    assert paths[1:] == ["/api/projects/3/imports/7"] * 2


def test_one_that_fails_gives_the_servers_words(add_task):
    with pytest.raises(InputError, match="A field is missing"):
        add_task({"import": 7}, {"status": "failed", "error": "A field is missing."})


def test_one_that_never_ends_stops_the_command(add_task, monkeypatch):
    monkeypatch.setattr(studio, "_IMPORT_SECONDS", -1)
    with pytest.raises(StoppedError, match="still adding tasks"):
        add_task({"import": 7}, {"status": "created"})
