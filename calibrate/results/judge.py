"""One judge's part of result.json."""

from typing import Any, Literal

from calibrate.core.records import ConfidenceSource, Usage
from calibrate.metrics.gates import Decision
from calibrate.results.certificate import Certificate
from calibrate.results.fields import Record, Text, Value
from calibrate.results.gates import Gated, Gates
from calibrate.results.planted import Planted

WITHDRAWN = "withdrawn"
"""The code of the warning that a judge's certificate was withdrawn."""


class SliceResult(Gated):
    """The judge on the items that share one value of a column."""

    items: int
    gates: Gates
    metrics: dict[str, Value]


class WorstSlice(Record):
    column: str
    value: str
    metric: str
    estimate: float
    low: float
    high: float
    n: int


class Unattended(Gated):
    """The largest share of items on which the judge meets the policy (its coverage)."""

    share: float
    min_confidence: float
    """Zero where that is all the items."""
    confidence_from: ConfidenceSource
    calls_per_item: int
    cost_per_1000: float | None
    items: int
    gates: Gates
    metrics: dict[str, Value]
    outside_scope: list[Text]


class CoveragePoint(Record):
    """The judge's agreement on the items where its confidence is at least `min_confidence`."""

    share: float
    min_confidence: float
    items: int
    estimate: float
    low: float
    high: float
    passed: bool | None
    """None if the search ended before this share."""
    held_back_by: str | None


class Escalation(Record):
    """The search for that share. The curve ends with all the items."""

    summary: Text
    confidence_from: ConfidenceSource
    metric: str
    per_bound: float | None
    curve: list[CoveragePoint]


class SharedErrors(Record):
    """How often two members of a panel are wrong on the same item."""

    judges: list[str]
    both_wrong: float
    if_independent: float
    correlation: float | None


class Ensemble(Record):
    """What a combined judge's members contribute."""

    kind: str
    members: list[str]
    summary: Text
    confidence_from: dict[str, ConfidenceSource]
    settled: dict[str, float]
    """Of a cascade, the share of items that each member decides."""
    shared_errors: list[SharedErrors]
    fitted: dict[str, Any] | None = None
    """A trained judge's numbers."""


class AltTest(Record):
    """The alternative annotator test: either `raters` is set, or the `reason` why not."""

    winning_rate: float | None
    advantage: float | None
    raters: int | None = None
    reason: Text | None = None


class CutOff(Record):
    """The best score threshold, and how it did on the items that it was chosen on."""

    threshold: float
    kappa: float
    agreement: float
    n: int
    tuned_on: Literal["dev", "test"]
    recall_pass: float | None = None
    recall_fail: float | None = None
    """The first release kept neither."""


class MeanMeasure(Record):
    """The mean of a retrieval measure, such as NDCG."""

    mean: float
    n: int


class JudgeResult(Gated):
    decision: Decision
    reasons: list[Text]
    labels_needed: int | None
    """How many more labelled items would settle an inconclusive judge."""
    binding_gate: str | None
    gates: Gates
    """On all the items, and then on each required slice."""
    outside_scope: list[Text]
    items: int
    stopped: bool
    """Whether it was stopped early, and so saw only some of the items."""
    failures: dict[str, int]
    metrics: dict[str, Value]
    confusion: dict[str, dict[str, float]]
    """By label, and then by verdict."""
    alt_test: AltTest
    unattended: Unattended | None
    escalation: Escalation | None
    combined: Ensemble | None
    suggested_cut_off: CutOff | None
    measures: dict[str, MeanMeasure]
    slices: dict[str, dict[str, SliceResult]]
    """By column, and then by value."""
    worst_slice: WorstSlice | None
    model: str | None
    factors: dict[str, Any]
    usage: Usage | None
    warnings: list[Text]
    certificate: Certificate | None
    planted: Planted | None = None

    @property
    def certified(self) -> bool:
        """On all items."""
        return self.decision == "certified"

    @property
    def partial(self) -> Unattended | None:
        """The share on which it may run, for a judge that is not certified on all items."""
        return None if self.certified else self.unattended

    @property
    def cost_per_1000(self) -> float | None:
        return self.usage.cost_per_1000 if self.usage else None
