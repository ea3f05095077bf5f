"""Figures on two sides, with their differences."""

from collections.abc import Mapping, Sequence

from calibrate._audit.reasons import interval, signed
from calibrate._compare.head_to_head import Change
from calibrate.core.intervals import Interval, Undefined, advantage
from calibrate.core.messages import joined, msg
from calibrate.metrics.registry import written
from calibrate.report.wording import heading

NOTHING = "–"


def with_interval(metric: str, change: Interval | Undefined) -> str:
    if not isinstance(change, Interval):
        return NOTHING
    value, span = signed(metric, change.estimate), interval(metric, change)
    return joined(value, msg(" ("), span, msg(")"))


def change_rows(
    changes: Mapping[str, Change], readings: Sequence[str], *, second_first: bool = False
) -> list[list[str]]:
    """A row for each figure. `readings` say: the first is clearly better, and clearly worse."""
    rows = []
    for metric, change in changes.items():
        values = [
            NOTHING if v is None else written(metric, v) for v in (change.first, change.second)
        ]
        reading = ("", *readings)[advantage(change.difference)]
        shown = values[::-1] if second_first else values
        rows.append([heading(metric), *shown, with_interval(metric, change.difference), reading])
    return rows
