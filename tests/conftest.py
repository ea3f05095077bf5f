import os
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

from calibrate.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent


@pytest.fixture(autouse=True)
def no_real_credentials(monkeypatch):
    for name in list(os.environ):
        if name.startswith(("OPENAI_", "ANTHROPIC_", "LABEL_STUDIO_")):
            monkeypatch.delenv(name)


@pytest.fixture(scope="session")
def public_data():
    """The folder that holds `data/`, `upstream/` and `label-studio/`, none of it committed."""
    folder = Path(os.environ.get("CALIBRATE_PUBLIC_DATA", ROOT.parent / "shared"))
    if not (folder / "data").is_dir():
        pytest.skip("the public data sets are absent; set CALIBRATE_PUBLIC_DATA to their folder")
    return folder


@dataclass
class Outcome:
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capsys):
    """Run the command in this process, as a user's shell would see it."""

    def invoke(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        return Outcome(stopped.value.code or 0, *capsys.readouterr())

    return invoke
