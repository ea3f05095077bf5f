"""The result that users hold."""

import json
from os import PathLike
from pathlib import Path
from typing import Any

from calibrate.records import Findings
from calibrate.report.page import render_report
from calibrate.results.evidence import to_json
from calibrate.results.folder import load_findings, save_findings


class Result:
    """Every judge's figures and decision."""

    def __init__(self, findings: Findings, folder: Path | None = None) -> None:
        self.findings = findings
        """For the lab's own use; its shape may change."""
        self.folder = folder
        """Where the result was last saved, or loaded from."""
        self.set_aside: Path | None = None
        """Where the last save put an earlier result that differed."""

    @classmethod
    def load(cls, folder: str | PathLike[str]) -> "Result":
        """Open a folder that `save`, `calibrate run` or `calibrate certify` wrote."""
        return cls(load_findings(Path(folder)), Path(folder))

    @property
    def certified(self) -> list[str]:
        """The names of the judges that may run unattended on all items."""
        judges = self.findings.summary["judges"]
        return [name for name, entry in judges.items() if entry["decision"] == "certified"]

    def to_dict(self) -> dict[str, Any]:
        """The content of result.json."""
        content: dict[str, Any] = json.loads(to_json(self.findings.summary))
        return content

    def save(self, folder: str | PathLike[str]) -> None:
        """Write report.html, result.json and verdicts.csv. An earlier result is kept aside."""
        self.set_aside = save_findings(self.findings, render_report(self.findings), Path(folder))
        self.folder = Path(folder)
