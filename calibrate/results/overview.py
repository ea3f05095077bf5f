"""The content of overview.json, which stands above a result for each criterion."""

from calibrate.results.fields import Day, Record, Value

OVERVIEW_FORMAT = 1


class JudgeSummary(Record):
    status: str
    """The decision, or else `stopped`, `expired`, `withdrawn`, or `measured` (no candidate)."""
    agreement: Value
    """On grades, within one grade."""


class CriterionSummary(Record):
    """Its own result is in the folder of its name."""

    items: int
    confidence: float
    use: str | None
    """The judge to use. None where none may run unattended."""
    share: float | None
    """Of the items that this judge decides: under 1 where it leaves the rest to people."""
    cost_per_1000: float | None
    """Of 1,000 items."""
    expires_on: Day | None
    judges: dict[str, JudgeSummary]


class OverviewResult(Record):
    format: int
    criteria: dict[str, CriterionSummary]
    cost_per_1000: float | None
    """Of 1,000 items, over the criteria that have a judge to use. None if a price is unknown."""
    error_of_any: float
    """The most that the chance can be of a wrong certificate on one criterion or more."""
