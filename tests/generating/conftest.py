import pytest

import calibrate
from calibrate.runner import pacing
from tests.generating.shop import author


@pytest.fixture(autouse=True)
def apart(monkeypatch, tmp_path):
    monkeypatch.setattr(pacing, "MIN_BACK_OFF", 0)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def generate(server):
    """`calibrate.generate` with the scripted author, to a new file each time."""
    server.script, names = author, (f"q{number}.jsonl" for number in range(100))

    def call(documents, count, settings=None, **options):
        given = {"model": server.judge(**settings or {}), "out": next(names)} | options
        return calibrate.generate(documents, count=count, **given)

    return call
