"""What `compare` found. Each difference is A minus B."""

from dataclasses import dataclass
from typing import Annotated, Any, Generic, Literal, TypeVar

import pandas as pd
from pydantic import Field, InstanceOf, PlainSerializer

from calibrate.metrics.gates import Decision
from calibrate.results.factors import FactorEffect
from calibrate.results.fields import Record, Text, Value

T = TypeVar("T")
_OF_A_CALL = ("order", "verdict", "right", "explanation")


def _without_samples(items: pd.DataFrame) -> list[dict[Any, Any]]:
    said = [f"{name}_{side}" for side in "ab" for name in ("verdict", "order", "explanation")]
    listed = items[["id", "label", *said, "in_part"]].astype(object)
    for column in ("calls_a", "calls_b"):
        listed[column] = items[column].map(
            lambda calls: [{key: call[key] for key in _OF_A_CALL} for call in calls]
        )
    return listed.where(listed.notna(), None).to_dict("records")


ItemTable = Annotated[InstanceOf[pd.DataFrame], PlainSerializer(_without_samples)]


@dataclass(frozen=True)
class AAndB(Generic[T]):
    a: T
    b: T


class Costs(Record):
    a: float | None
    b: float | None
    difference: float | None


class WhereTheyDiffer(Record):
    """The labels are of items on which the two judges differ."""

    pool: int
    differing: int
    look: int
    next_look: int | None


class ComparisonResult(Record):
    """Judge `a` against judge `b`, on the test items that both saw."""

    a: str
    b: str
    items: int
    grouped: bool = Field(exclude=True)
    confidence: float
    metric: str
    """The form of agreement that the policy holds, which names the winner."""
    winner: str | None
    winner_decision: Decision | None = Field(exclude=True)
    labels_needed: int | None
    differences: dict[str, Value]
    estimates: dict[str, AAndB[float | None]]
    clearly_worse: dict[str, list[str]]
    """For each judge, the metrics in which it is clearly behind the other."""
    cost_per_1000: Costs
    settings: dict[str, AAndB[Any]]
    """Those that differ, with the rubric by its name alone."""
    rubric_diff: list[str]
    listed_from: Literal["dev", "test"]
    pairwise: bool = Field(exclude=True)
    slice_columns: list[str] = Field(exclude=True)
    fixed: ItemTable
    """The items on which `b` agrees with people more than `a` does. `in_part` marks those on
    which the better judge is still wrong in some call."""
    broken: ItemTable
    warnings: list[Text]
    between: WhereTheyDiffer | None = None


class FactorsResult(Record):
    """What each factor of a grid does to agreement."""

    confidence: float
    metric: str
    comparisons: int
    factors: dict[
        str, list[Annotated[InstanceOf[FactorEffect], PlainSerializer(FactorEffect.to_dict)]]
    ]
    unmatched: list[str]
    """The factors in which no two judges differ alone."""
    clear: list[str] = Field(exclude=True)
    """The factors that make a clear difference, on average or in some pair."""
