"""The answer of `calibrate.audit`."""

from dataclasses import dataclass
from typing import Any

from calibrate.report.sheets.audit import audit_sheet
from calibrate.report.sheets.sheet import Sheet
from calibrate.report.shown import Shown
from calibrate.results.audit import AuditResult, Outcome


@dataclass(frozen=True, repr=False, eq=False)
class Audit(Shown):
    """A new result held against an earlier one. It is false exactly when there is an alarm."""

    _found: AuditResult

    @property
    def outcome(self) -> Outcome:
        """`alarm`, `inconclusive` where the data cannot tell, or `steady`."""
        return self._found.outcome

    @property
    def alarm(self) -> bool:
        """Whether a judge is clearly worse, or now fails a gate."""
        return self._found.alarm

    def __bool__(self) -> bool:
        return not self.alarm

    def sheet(self, *, text: bool = True) -> Sheet:
        return audit_sheet(self._found)

    def _content(self) -> dict[str, Any]:
        return self._found.to_dict()
