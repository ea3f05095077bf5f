"""What an audit found. Each difference is now minus earlier."""

from dataclasses import dataclass
from typing import Annotated, Generic, Literal, TypeVar

from pydantic import Field, InstanceOf, PlainSerializer, computed_field

from calibrate.core.intervals import Interval, tidy
from calibrate.metrics.gates import Decision
from calibrate.results.fields import Record, Text, Value
from calibrate.results.study import Sides

Outcome = Literal["alarm", "inconclusive", "steady"]
T = TypeVar("T")


@dataclass(frozen=True)
class EarlierAndNow(Generic[T]):
    earlier: T
    now: T


class ItemCounts(Record):
    earlier: int
    now: int
    shared: int


class DataShift(Record):
    """A statistic of the items themselves, such as one label's share."""

    earlier: Annotated[float, PlainSerializer(tidy)]
    now: Annotated[float, PlainSerializer(tidy)]
    changed: bool
    """Whether chance is an unlikely explanation."""


class TrendPoint(Record):
    """One judge in one result of a series."""

    result: str
    items: int
    decision: Decision
    metrics: dict[str, Annotated[InstanceOf[Interval], PlainSerializer(Interval.to_dict)]]


class SliceAudit(Record):
    """One judge's agreement on the items that share one value of a column."""

    agreement: EarlierAndNow[float | None]
    difference: Value


class JudgeAudit(Record):
    outcome: Outcome
    reasons: list[Text]
    warnings: list[Text]
    differences: dict[str, Value]
    estimates: dict[str, EarlierAndNow[float | None]]
    on_shared_items: Value | None
    """The difference in agreement on the shared items alone, where there are others too."""
    slices: dict[str, dict[str, SliceAudit]]
    clearly_worse: list[str]
    """The metrics that raise the alarm."""
    worse_slices: list[str]
    """The slices that raise it, as `column=value`."""
    newly_failed: list[str]
    old_replies: int
    """Items left out of the new side, because their replies are the earlier result's own."""
    decision: EarlierAndNow[Decision]
    answered_by: EarlierAndNow[list[str]]
    limits: dict[str, float | None] = Field(exclude=True)


class AuditResult(Record):
    outcome: Outcome
    alarm: bool
    baseline: str
    new: str = Field(exclude=True)
    confidence: float
    items: ItemCounts
    judges: dict[str, JudgeAudit]
    only_earlier: list[str]
    only_now: list[str]
    label_mix: dict[str, DataShift]
    answer_length: DataShift | None
    expiring: dict[str, Text]
    trend: dict[str, list[TrendPoint]]
    doubts: list[Text] = Field(exclude=True)
    """Why the audit as a whole cannot call the judges steady, whatever their metrics."""
    notes: list[Text] = Field(exclude=True)
    between: Sides | None = None
    """Set if the labels were of items on which the two sides differ, and so saw no traffic."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def warnings(self) -> list[str]:
        return [*self.doubts, *self.notes]
