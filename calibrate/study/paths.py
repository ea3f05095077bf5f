"""The paths that a study gives."""

import os
from pathlib import Path


def resolve(folder: Path, typed: str, fallback: Path | None = None) -> Path:
    """A path from the study's folder, or else from the folder of the judge file that gives it."""
    # A study that was written on Windows must run in CI too.
    relative = Path(typed.replace("\\", "/")).expanduser()
    if fallback and not (folder / relative).exists() and (fallback / relative).exists():
        folder = fallback
    short = Path(os.path.normpath(folder / relative))  # `labels.csv`, not `judges/../labels.csv`
    is_same = os.path.realpath(short) == os.path.realpath(folder / relative)
    return short if is_same else folder / relative


def rubric_path(typed: str, folder: Path, fallback: Path | None = None) -> str:
    """The absolute path of a rubric's file. A built-in rubric's name stays as it is."""
    rubric = resolve(folder, typed, fallback)
    is_file = rubric.suffix.lower() in (".yaml", ".yml") or rubric.is_file()
    return str(rubric.resolve()) if is_file else typed
