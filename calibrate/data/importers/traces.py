"""What every tool's records are turned into."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

Record = Mapping[str, Any]
Role = Literal["label", "verdict", "feedback", "unused"]


@dataclass(frozen=True)
class Span:
    """One step of a trace. `input` and `output` are as the application logged them."""

    trace: Any
    id: Any
    parent: Any
    kind: str
    """`llm`, `retriever`, `reranker`, `chain`, or the tool's word for a step that is not read."""
    start: Any
    input: Any
    output: Any
    model: Any = None
    conversation: Any = None
    failed: bool = False


@dataclass(frozen=True)
class Score:
    """What a person, a judge or an end user said."""

    name: Any
    role: Role
    label: Any = None
    number: Any = None
    comment: Any = None
    by: Any = None
    """The rater, or the judge's model."""
    failed: bool = False
    trace: Any = None
    span: Any = None
    time: Any = None
    sure: bool = True
    """False where the tool does not record who gave it, so that `role` is only the usual case."""


@dataclass(frozen=True)
class Case:
    """An evaluation tool's test case, with its scores."""

    id: Any
    input: Any
    output: Any
    scores: list[Score]
    passages: Any = None
    reference: Any = None
    model: Any = None
    conversation: Any = None
    time: Any = None
    question_by_model: Any = None
