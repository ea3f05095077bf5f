"""The answer of `calibrate.check`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from calibrate._check.validity import certificate_of
from calibrate.report.sheets.check import check_sheet
from calibrate.report.sheets.sheet import Sheet
from calibrate.report.shown import Shown


@dataclass(frozen=True, repr=False)
class Check(Shown):
    """Whether a judge may run unattended today. It is true exactly when the judge may."""

    judge: str
    reasons: tuple[str, ...]
    """Why it may not; empty if it may."""
    warnings: tuple[str, ...]
    _summary: Mapping[str, Any]

    @property
    def passed(self) -> bool:
        return not self.reasons

    def __bool__(self) -> bool:
        return self.passed

    def sheet(self, *, text: bool = True) -> Sheet:
        certificate = certificate_of(self._summary, self.judge)
        return check_sheet(self._summary, self.judge, certificate, self.reasons, self.warnings)

    def _content(self) -> dict[str, Any]:
        entry = self._summary["judges"][self.judge]
        return {
            "judge": self.judge,
            "passed": self.passed,
            "reasons": self.reasons,
            "warnings": self.warnings,
            "decision": entry["decision"],
            "certificate": entry.get("certificate"),
        }
