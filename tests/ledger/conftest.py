import pytest

import calibrate


@pytest.fixture(autouse=True)
def no_report(monkeypatch):
    """Drawing a report would take most of each test's time."""
    monkeypatch.setattr(calibrate.Result, "to_html", lambda *_, **__: "")
