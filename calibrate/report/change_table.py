"""Figures on two sides, with their differences."""

from collections.abc import Mapping, Sequence

from calibrate.analysis.comparison import Change
from calibrate.analysis.drift_words import interval, signed
from calibrate.metric_names import written
from calibrate.phrases import Phrase
from calibrate.report.sheet import joined
from calibrate.report.wording import heading
from calibrate.stats.differences import advantage
from calibrate.stats.figure import Figure, Undefined

NOTHING = "–"


def with_interval(metric: str, change: Figure | Undefined) -> str:
    if not isinstance(change, Figure):
        return NOTHING
    value, span = signed(metric, change.estimate), interval(metric, change)
    return joined(value, Phrase(" (", "（"), span, Phrase(")", "）"))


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
