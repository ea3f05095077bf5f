"""A copy of the starter lab for the demo to run in."""

from importlib.util import find_spec
from pathlib import Path

from calibrate.study.init import init


def has_local_models() -> bool:
    return all(find_spec(package) for package in ("torch", "transformers"))


def demo_study(folder: Path) -> Path:
    """Make a lab in `folder`, so that the demo's replies are stored there, and name its study:
    NLI models and baselines, or the baselines alone where the models cannot run."""
    init(folder)
    return folder / "judges" / ("demo.yaml" if has_local_models() else "starter.yaml")
