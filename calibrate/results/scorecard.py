"""The content of scorecard.json: versions of a system against criteria."""

from typing import Any, Literal, Self

from pydantic import Field

from calibrate.core.intervals import side_of
from calibrate.core.messages import is_free_of_data
from calibrate.core.records import Usage
from calibrate.results.fields import Record, Text, Value

SCORECARD_FORMAT = 1

Status = Literal["passed", "failed", "inconclusive"]
Standing = Literal["certified", "uncertified", "expired", "withdrawn", "unknown"]
Doubt = Literal["missing_questions", "judge_errs"]
Pairing = Literal["id", "question"]


class Change(Record):
    """A version minus the first one, on the items that both have."""

    difference: Value
    corrected: bool
    """Whether labels corrected both sides. If not, it compares the judge's verdicts alone."""
    confidence: float
    """Of this one interval. It is higher than the card's, since there are several."""

    @property
    def side(self) -> int:
        """1 if it is clearly better, -1 if clearly worse, and otherwise 0."""
        return side_of(self.difference)


class Figure(Record):
    """One version's pass rate, or its mean of a retrieval measure."""

    value: Value
    corrected: bool
    uncorrected: float | None
    """What the judge alone says."""
    items: int
    labelled: int
    failures: int
    change: Change | None = None


class Row(Record):
    criterion: str
    measure: str | None = None
    """Such as `mrr`. Unset, the figures are pass rates."""
    column: str | None = None
    value: str | None = None
    """With `column`, the slice. Unset, the row is about all items."""
    figures: dict[str, Figure]
    """By version."""

    @property
    def is_main(self) -> bool:
        return self.measure is None and self.column is None


class CardVersion(Record):
    name: str
    items: int
    paired: int | None = None
    """How many of its items the first version has too."""
    paired_by: Pairing | None = None
    look_first: Text | None = None
    title: Text | None = Field(default=None, exclude=True)
    """Words for a name that the user did not choose."""


class CardCriterion(Record):
    name: str
    judge: str
    standing: Standing
    objections: list[Text] = Field(default_factory=list)
    """Why the judge counts as uncertified."""
    usage: dict[str, Usage] = Field(default_factory=dict)

    @property
    def doubted(self) -> bool:
        return self.standing not in ("certified", "unknown")


class CardGate(Record):
    gate: str
    """`min_rate` or `max_drop`."""
    limit: float
    version: str
    criterion: str
    status: Status
    unverified: bool = False
    """Whether it could not be decided, with neither labels nor a certificate behind the figure."""
    doubt: Doubt | None = None
    """Why it is not passed, though its interval is on the good side of the limit."""


class Answer(Record):
    """One version's answer to a question that got worse or better."""

    id: str
    answer: str | None = None
    passages: list[str] | None = None
    """Only where the versions retrieved different ones."""
    reason: str | None = None
    label: str | None = None


class Moved(Record):
    question: str | None = None
    before: Answer
    after: Answer


class Moves(Record):
    """The questions on which the judge's verdict differs from that on the first version."""

    version: str
    criterion: str
    worse: list[Moved]
    better: list[Moved]


class Handout(Record):
    """A file of items for people to label."""

    purpose: Literal["to_label", "failing"]
    version: str
    file: str
    items: int
    commands: list[str] = Field(default_factory=list)


class Card(Record):
    format: int = SCORECARD_FORMAT
    confidence: float
    versions: list[CardVersion]
    criteria: list[CardCriterion]
    rows: list[Row]
    gates: list[CardGate] = Field(default_factory=list)
    moves: list[Moves] = Field(default_factory=list)
    handouts: list[Handout] = Field(default_factory=list)
    method: list[Text] = Field(default_factory=list)
    warnings: list[Text] = Field(default_factory=list)

    @property
    def passed(self) -> bool:
        return all(gate.status == "passed" for gate in self.gates)

    @property
    def main_rows(self) -> list[Row]:
        return [row for row in self.rows if row.is_main]

    def criterion(self, name: str) -> CardCriterion:
        return next(each for each in self.criteria if each.name == name)

    def called(self, version: str) -> str:
        return next((v.title for v in self.versions if v.name == version and v.title), version)

    def without_text(self) -> Self:
        """The same with nothing that could quote a sample or a reply."""

        def bare(items: list[Moved]) -> list[Moved]:
            kept = {"answer": None, "passages": None, "reason": None}
            return [
                Moved(
                    before=m.before.model_copy(update=kept), after=m.after.model_copy(update=kept)
                )
                for m in items
            ]

        moves = [
            each.model_copy(update={"worse": bare(each.worse), "better": bare(each.better)})
            for each in self.moves
        ]
        criteria = [
            each.model_copy(update={"objections": [*filter(is_free_of_data, each.objections)]})
            for each in self.criteria
        ]
        warnings = [*filter(is_free_of_data, self.warnings)]
        return self.model_copy(update={"moves": moves, "criteria": criteria, "warnings": warnings})

    def to_dict(self) -> dict[str, Any]:
        """Every key is written, those with default values too."""
        return {**self.model_dump(), "passed": self.passed}


def gate_status(low: float, high: float, floor: float) -> Status:
    """A gate passes only when the whole interval is on the good side of its limit."""
    return "passed" if low >= floor else "failed" if high < floor else "inconclusive"
