"""The answer of `calibrate.check`."""

from dataclasses import dataclass
from typing import Any

from calibrate.report.sheets.check import check_sheet
from calibrate.report.sheets.sheet import Sheet
from calibrate.report.shown import Shown
from calibrate.results.judge import JudgeResult


@dataclass(frozen=True, repr=False)
class Check(Shown):
    """Whether a judge may run unattended today. It is true exactly when the judge may."""

    judge: str
    reasons: tuple[str, ...]
    """Why it may not; empty if it may."""
    warnings: tuple[str, ...]
    _result: JudgeResult
    _criterion: str | None = None

    @property
    def passed(self) -> bool:
        return not self.reasons

    def __bool__(self) -> bool:
        return self.passed

    def sheet(self, *, text: bool = True) -> Sheet:
        return check_sheet(self.judge, self._result, self.reasons, self.warnings, self._criterion)

    def _content(self) -> dict[str, Any]:
        certificate = self._result.certificate
        return {
            "judge": self.judge,
            "passed": self.passed,
            "reasons": self.reasons,
            "warnings": self.warnings,
            "decision": self._result.decision,
            "certificate": certificate and certificate.to_dict(),
        }
