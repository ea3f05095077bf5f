import pytest

from calibrate.runner import batches, pacing


@pytest.fixture(autouse=True)
def quick_and_apart(monkeypatch, tmp_path):
    monkeypatch.setattr(pacing, "MIN_BACK_OFF", 0)
    monkeypatch.setattr(batches, "FIRST_POLL", 0.01)
    monkeypatch.chdir(tmp_path)
