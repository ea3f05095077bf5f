import gc
import os
import shutil
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from pathlib import Path

import pytest
from hypothesis import settings

from calibrate.cli import main
from calibrate.core import clock
from calibrate.report.charts import sections, svg
from tests.calling.labs import perfect
from tests.calling.scripted_server import ScriptedServer

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent


def pytest_collection_finish():
    """Spare the garbage collector from walking every imported library again and again."""
    gc.freeze()
    gc.set_threshold(50_000, 20, 100)


@pytest.fixture(autouse=True)
def no_real_credentials(monkeypatch):
    for name in list(os.environ):
        if name.startswith(("OPENAI_", "ANTHROPIC_", "LABEL_STUDIO_")):
            monkeypatch.delenv(name)


@pytest.fixture(autouse=True)
def reports_without_charts(request, monkeypatch):
    """The report's charts are most of the time that saving takes. tests/report draws them."""
    if request.path.parent.name != "report":
        monkeypatch.setattr(sections, "draw_intervals", lambda *_, **__: None)
        monkeypatch.setattr(sections, "length_charts", lambda *_: [])
        draw = svg.inline_svg
        monkeypatch.setattr(svg, "inline_svg", lambda chart: draw(chart) if chart else "")


@pytest.fixture(scope="session")
def public_data():
    """The folder that holds `data/`, `upstream/` and `label-studio/`, none of it committed."""
    folder = Path(os.environ.get("CALIBRATE_PUBLIC_DATA", ROOT.parent / "shared"))
    if not (folder / "data").is_dir():
        pytest.skip("the public data sets are absent; set CALIBRATE_PUBLIC_DATA to their folder")
    return folder


@pytest.fixture
def server(monkeypatch, tmp_path):
    # It speaks plain HTTP, and each client would spend 30 ms on loading the trusted certificates.
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    monkeypatch.setenv("SSL_CERT_DIR", str(tmp_path))
    with ScriptedServer(perfect) as scripted:
        yield scripted


@pytest.fixture
def days_later(monkeypatch):
    """Move the calendar that certificates are held against."""

    def move(days):
        class Later(date):
            @classmethod
            def today(cls):
                return date.today() + timedelta(days)

        class LaterTime(datetime):
            @classmethod
            def now(cls, zone=None):
                return datetime.now(zone) + timedelta(days)

        monkeypatch.setattr(clock, "date", Later)
        monkeypatch.setattr(clock, "datetime", LaterTime)

    return move


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def said(self):
        """All that was printed, with the terminal's line breaks undone."""
        return " ".join(f"{self.out} {self.err}".split())


@pytest.fixture
def cli(capsys):
    """Run the command in this process, as a user's shell would see it."""

    def invoke(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        return Outcome(stopped.value.code or 0, *capsys.readouterr())

    return invoke


@pytest.fixture
def page():
    """A page in headless Chromium that can reach nothing but local files and loopback."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"),
            args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
        )
        yield browser.new_page(viewport={"width": 1280, "height": 900})
        browser.close()
