"""A copy of the starter lab for the demo to run in."""

import shutil
from importlib.util import find_spec
from pathlib import Path

from calibrate.errors import InputError
from calibrate.lab_files import STARTER_LAB


def has_local_models() -> bool:
    return all(find_spec(package) for package in ("torch", "transformers"))


def demo_study(folder: Path) -> Path:
    """Copy the demo's files into `folder`, so that its replies are stored there, and name its
    study: NLI models and baselines, or the baselines alone where the models cannot run."""
    try:
        for part in ("judges", "human_labels/starter"):
            stores = shutil.ignore_patterns("*.sqlite*", "__pycache__")
            shutil.copytree(STARTER_LAB / part, folder / part, ignore=stores, dirs_exist_ok=True)
    except OSError as error:
        raise InputError(f"{folder}: the demo's files cannot be written: {error}") from None
    return folder / "judges" / ("demo.yaml" if has_local_models() else "starter.yaml")
