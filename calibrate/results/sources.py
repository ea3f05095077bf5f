"""A result, given as its folder or as the object itself."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from calibrate._certify.result import Result
from calibrate.core.errors import InputError
from calibrate.core.records import Findings
from calibrate.results.folder import load_findings, read_summary, result_folder

ResultSource = Result | str | PathLike[str]

_IN_EVERY_RESULT = {"judges", "policy", "scale", "pass_at", "round"}


def folder_of(source: ResultSource) -> Path | None:
    """None for a result that was never saved."""
    if isinstance(source, Result):
        return source.folder
    return result_folder(Path(source).expanduser())


def summary_of(source: ResultSource) -> Mapping[str, Any]:
    """The content of result.json, which needs no other file of the folder."""
    if isinstance(source, Result):
        return source.findings.summary
    summary = read_summary(Path(source).expanduser())
    if not summary.keys() >= _IN_EVERY_RESULT:
        raise InputError(f"{source}: its result.json is damaged, or was not written by calibrate.")
    return summary


def findings_of(source: ResultSource) -> Findings:
    """The result with its labels and verdicts."""
    if isinstance(source, Result):
        return source.findings
    summary_of(source)
    return load_findings(Path(source).expanduser())
