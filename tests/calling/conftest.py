from functools import cache

import pytest

from calibrate.core.yaml_files import read_yaml
from calibrate.rubrics import rubric as rubrics
from calibrate.runner import batches, pacing

read_once = cache(read_yaml)


@pytest.fixture(autouse=True)
def quick_and_apart(monkeypatch, tmp_path):
    def read_rubric(path):
        return (read_once if path.parent == rubrics.BUILT_IN else read_yaml)(path)

    monkeypatch.setattr(rubrics, "read_yaml", read_rubric)
    monkeypatch.setattr(pacing, "MIN_BACK_OFF", 0)
    monkeypatch.setattr(batches, "FIRST_POLL", 0.01)
    monkeypatch.chdir(tmp_path)
