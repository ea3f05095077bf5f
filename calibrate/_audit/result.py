"""The answer of `calibrate.audit`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from calibrate._audit.drift import Drift, Outcome
from calibrate._audit.reasons import answered_by, notes_on, reasons_for
from calibrate._audit.review import Review
from calibrate._audit.trend import Trend
from calibrate.report.sheets.audit import audit_sheet
from calibrate.report.sheets.sheet import Sheet
from calibrate.report.shown import Shown


@dataclass(frozen=True, repr=False, eq=False)
class Audit(Shown):
    """A new result held against an earlier one. It is false exactly when there is an alarm."""

    _review: Review
    _trend: Trend
    _expiring: Mapping[str, str]
    _baseline: str
    _new: str

    @property
    def outcome(self) -> Outcome:
        """`alarm`, `inconclusive` where the data cannot tell, or `steady`."""
        return self._review.outcome

    @property
    def alarm(self) -> bool:
        """Whether a judge is clearly worse, or now fails a gate."""
        return self.outcome == "alarm"

    def __bool__(self) -> bool:
        return not self.alarm

    def sheet(self, *, text: bool = True) -> Sheet:
        return audit_sheet(self._review, self._trend, self._expiring, self._baseline, self._new)

    def _content(self) -> dict[str, Any]:
        review, overlap = self._review, self._review.overlap
        return {
            "outcome": self.outcome,
            "alarm": self.alarm,
            "baseline": self._baseline,
            "confidence": review.confidence,
            "items": {
                "earlier": len(overlap.places),
                "now": overlap.new_items,
                "shared": len(overlap.shared),
            },
            "judges": {name: _judge(drift) for name, drift in review.judges.items()},
            "only_earlier": review.only_earlier,
            "only_now": review.only_now,
            "label_mix": {label: shift.to_dict() for label, shift in review.label_mix.items()},
            "answer_length": review.answer_length and review.answer_length.to_dict(),
            "expiring": self._expiring,
            "trend": self._trend,
            "warnings": [*review.doubts, *review.notes],
        }


def _judge(drift: Drift) -> dict[str, Any]:
    sides = {"earlier": drift.earlier, "now": drift.now}
    return {
        "outcome": drift.outcome,
        "reasons": reasons_for(drift),
        "warnings": list(notes_on(drift)),
        "differences": {name: c.difference.to_dict() for name, c in drift.changes.items()},
        "estimates": {n: {"earlier": c.second, "now": c.first} for n, c in drift.changes.items()},
        "on_shared_items": drift.on_shared_items and drift.on_shared_items.to_dict(),
        "clearly_worse": drift.worse,
        "newly_failed": drift.newly_failed,
        "old_replies": drift.old_replies,
        "decision": {when: side.entry["decision"] for when, side in sides.items()},
        "answered_by": {when: answered_by(side) for when, side in sides.items()},
    }
