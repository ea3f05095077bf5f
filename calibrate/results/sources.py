"""A result, given as its folder or as the object that users hold."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from calibrate.results.result_file import read_result, result_folder
from calibrate.results.study import StudyResult

if TYPE_CHECKING:
    from calibrate.results.findings import Findings


class HeldResult(Protocol):
    """A `calibrate.Result`."""

    findings: "Findings"
    folder: Path | None


ResultSource = HeldResult | str | PathLike[str]


def folder_of(source: ResultSource) -> Path | None:
    """None for a result that was never saved."""
    if isinstance(source, str | PathLike):
        return result_folder(Path(source).expanduser())
    return source.folder


def result_of(source: ResultSource) -> StudyResult:
    """The content of result.json, which needs no other file of the folder."""
    if isinstance(source, str | PathLike):
        return read_result(Path(source).expanduser())
    return source.findings.result


def findings_of(source: ResultSource) -> "Findings":
    """The result with its labels and verdicts."""
    from calibrate.results.folder import load_findings  # `check` can do without pandas.

    if isinstance(source, str | PathLike):
        return load_findings(Path(source).expanduser())
    return source.findings
