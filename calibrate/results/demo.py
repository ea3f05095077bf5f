"""What the demo found."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from calibrate.results.factors import FactorEffect
from calibrate.results.study import StudyResult


@dataclass(frozen=True)
class DemoResult:
    results: Mapping[str, StudyResult]
    folders: Mapping[str, Path]
    studies: Path
    """The folder of the study files, which are named as the results are."""
    reasoning_first: FactorEffect | None
    checked: str
    """The judge of LLMBar that `check` was asked about."""
    check_reasons: tuple[str, ...]
    """Why it may not run; empty if it may."""
