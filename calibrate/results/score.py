"""The content of score.json."""

from typing import Any

from calibrate.core.records import Usage
from calibrate.results.fields import Record, Text

SCORE_FORMAT = 1


class ScoreSummary(Record):
    """What one run of `score` did."""

    format: int = SCORE_FORMAT
    judge: str
    certified: bool
    objections: list[Text]
    """Why the verdicts are not certified."""
    min_confidence: float
    """Items with a lower confidence are escalated. Zero where the judge runs on all items."""
    items: int
    escalated: int
    """The items that people must decide, the failures included."""
    spot_check: int
    """The items that were drawn at random for people to label."""
    queued: int
    """The items that are escalated, in the spot check, or both."""
    verdicts: dict[str, int]
    """The decided items, counted by verdict."""
    failures: dict[str, int]
    """The items with no verdict, counted by cause."""
    usage: dict[str, Usage]
    """By the name of each judge that was asked."""
    warnings: list[Text]
    set_aside: str | None
    """The folder to which an earlier run's different tables were moved."""

    def to_dict(self) -> dict[str, Any]:
        """Every key is written, those with default values too."""
        return self.model_dump()
