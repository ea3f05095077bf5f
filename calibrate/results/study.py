"""The content of result.json."""

from collections.abc import Mapping
from typing import Any, Self

from calibrate.core.errors import InputError, suggest
from calibrate.core.messages import code_of, msg
from calibrate.core.policy import Policy
from calibrate.core.scales import BINARY, Scale, Task
from calibrate.metrics.registry import held_by
from calibrate.results.fields import Record, Text, Value
from calibrate.results.judge import JudgeResult

RESULT_FORMAT = 1
DEV_ONLY = "dev_only"
MODEL_LABELLED = "model_labelled"
"""The codes of the two messages that readers treat apart."""


class Tries(Record):
    """What the error budget was divided among."""

    judges: int
    looks: int
    per_bound: float
    """The one-sided alpha of each bound."""


class HumanCeiling(Record):
    """How well the raters agree with each other."""

    alpha: Value
    raters: int
    labels: dict[str, float]
    """Each label's share of the items."""
    against_the_rest: dict[str, Value] | None
    each_rater: dict[str, dict[str, Value]]


class Baseline(Record):
    """What a judge gets by always giving people's most common label."""

    label: str
    metrics: dict[str, Value]


class Sides(Record):
    """The two judges, or rounds, of a queue that holds only items on which they differ."""

    a: str
    b: str
    rounds: bool
    differing: int


class QueueProgress(Record):
    """The queue that chose the labels, and how far it has come."""

    name: str
    pool: int
    strata: int
    looks: list[int]
    look: int
    """The labels at the look that this result is of; 0 before the first."""
    skipped: int
    next_look: int | None
    remaining: int
    """How many labels the next look still needs."""
    between: Sides | None = None


class StudyResult(Record):
    format: int
    task: Task
    items: int
    """The labelled test items."""
    groups: int | None
    dev_items: int
    unlabelled: int
    scale: str
    pass_at: int | None
    policy: Policy
    error_budget: Tries
    round: str | None
    recommended: str | None
    humans: HumanCeiling
    baseline: Baseline
    judges: dict[str, JudgeResult]
    conditions: list[Text]
    warnings: list[Text]
    queue: QueueProgress | None = None
    criterion: str | None = None
    """Its name, where it is one of several that were decided together."""

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any], messages: Mapping[str, str]) -> Self:
        """`messages` gives the stored sentences their translations."""
        policy = Policy.model_validate(stored["policy"])
        scale = _decision_scale(stored["scale"], stored["pass_at"])
        context = {"policy": policy, "scale": scale, "messages": messages}
        return cls.model_validate({**stored, "policy": policy}, context=context)

    def judge(self, name: str) -> JudgeResult:
        """The judge that a user named."""
        if name not in self.judges:
            raise InputError(
                msg(
                    "The result has no judge named '{name}'. {fix}",
                    name=name,
                    fix=suggest(name, self.judges),
                )
            )
        return self.judges[name]

    @property
    def decision_scale(self) -> Scale:
        return _decision_scale(self.scale, self.pass_at)

    @property
    def main_metrics(self) -> tuple[str, str]:
        """The forms of agreement and kappa that the policy holds."""
        task = self.decision_scale.task
        return held_by("min_agreement", task), held_by("min_kappa", task)

    @property
    def waiting(self) -> bool:
        """Whether there is no figure: before a queue's first look, or ever with `between`."""
        return self.queue is not None and (not self.queue.look or self.queue.between is not None)

    @property
    def tested(self) -> list[str]:
        """The judges whose turn came: all, or the candidates up to the first that fell short."""
        candidates = self.policy.candidates
        if not candidates or self.dev_only:
            return list(self.judges)
        passed = sum(self.judges[name].certified for name in candidates)
        return candidates[: passed + 1]

    @property
    def dev_only(self) -> bool:
        """Whether it is about the dev items alone, which certify nothing."""
        reasons = (reason for judge in self.judges.values() for reason in judge.reasons)
        return DEV_ONLY in map(code_of, reasons)


def _decision_scale(scale: str, pass_at: int | None) -> Scale:
    return Scale.parse(scale) if pass_at is None else BINARY
