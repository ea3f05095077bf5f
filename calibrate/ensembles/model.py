"""What a trained judge learned, as readable numbers, and the verdicts that follow from them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from calibrate.core.arrays import Flags, Floats, Ints
from calibrate.core.messages import msg
from calibrate.core.records import ConfidenceSource
from calibrate.core.scales import Scale, Task
from calibrate.core.settings import Settings
from calibrate.ensembles.text_features import FEATURES
from calibrate.stats.cumulative_logit import label_chances
from calibrate.stats.shares import FAILED
from calibrate.stats.votes import Votes

MODEL_FORMAT: Literal[1] = 1

_SUREST = 0.99
"""A stated confidence counts as at most this, since one of 1 would outweigh everything."""
_DIGITS = 9
_TIE = 1


class Term(Settings):
    """One input's part of the sum: `weight * (input - centre) / spread`."""

    weight: float = Field(gt=0)
    centre: float
    spread: float = Field(gt=0)


class Weights(Settings):
    """A cumulative-logit model. Inputs that got no weight are left out."""

    judges: dict[str, Term]
    text: dict[str, Term]
    cuts: list[float]
    pass_from: float = 0.5
    """For pass or fail: the chance of a pass from which it passes."""
    tie_bonus: float = 0.0
    """For pairs: it is added to the chance of a tie, and then the likeliest label wins."""
    stretch: float = 1.0
    shift: float = 0.0
    """For grades: the expected grade, counted from 0, is stretched, shifted and rounded."""


class Model(Settings):
    """A trained judge's numbers, which are frozen before any test label is read."""

    format: Literal[1]
    scale: str
    confidence_from: dict[str, ConfidenceSource]
    """How each member's verdicts are read."""
    weights: Weights | None
    """None where they showed no gain, so that `best_single` decides alone."""
    best_single: str
    settles_flips: bool = False
    """For pairs that people seldom call a tie: where that member flips, a random order counts."""
    single_kappa: float
    weighted_kappa: float
    gain: float
    """The share by which the weights cut that member's Brier score. Both are cross-validated."""
    dev_items: int
    left_out: int = 0
    """Labelled dev items that share a group, or their text, with a test sample."""
    unreliable: list[str] = Field(default_factory=list)
    """Members that failed too often to be weighed."""

    @model_validator(mode="after")
    def _be_whole(self) -> Self:
        """The file that holds it can be edited."""
        cuts, weights = len(Scale.parse(self.scale).labels) - 1, self.weights
        if not self.confidence_from.keys() >= set(self.needed):
            raise ValueError(msg("it names a judge that is no member."))
        if weights and (len(weights.cuts) != cuts or weights.text.keys() - FEATURES.keys()):
            raise ValueError(msg("its cuts or its text features are not of this model."))
        return self

    @property
    def needed(self) -> list[str]:
        """The members whose verdicts it reads."""
        return list(self.weights.judges) if self.weights else [self.best_single]

    @property
    def reads_text(self) -> bool:
        return bool(self.weights and self.weights.text)


@dataclass(frozen=True)
class Inputs:
    """What is known of some items, short of their labels."""

    count: int
    votes: Mapping[str, Votes]
    text: Mapping[str, Floats]

    def take(self, kept: Ints | Flags) -> "Inputs":
        return Inputs(
            len(np.arange(self.count)[kept]),
            {name: Votes(v.codes[kept], v.confidence[kept]) for name, v in self.votes.items()},
            {name: values[kept] for name, values in self.text.items()},
        )


def signal(votes: Votes, source: ConfidenceSource, scale: Scale) -> Floats:
    """A member's verdicts as a number that grows toward a pass, `a`, or a higher grade."""
    side: Floats = 2.0 * votes.codes / (len(scale.labels) - 1) - 1
    if scale.task == "graded":
        return side
    if source == "confidence":
        return np.asarray(side * np.arctanh(np.minimum(votes.confidence, _SUREST)))
    return side * votes.confidence


def model_votes(model: Model, inputs: Inputs) -> Votes:
    """Its verdicts. It has none where a member that it needs has none."""
    if model.weights is None:
        alone = inputs.votes[model.best_single]
        return Votes(alone.codes, np.minimum(alone.confidence, 1))
    return weighted_votes(model.weights, inputs, model.confidence_from, Scale.parse(model.scale))


def flipped(votes: Votes) -> Flags:
    """The pairs that are a tie only because the calls on them differ."""
    return np.asarray((votes.codes == _TIE) & (votes.confidence == 0))


def settled(votes: Votes, for_a: Flags | bool) -> Ints:
    """Pairs' verdicts with a side in place of each flip, as if one order had been asked."""
    return np.where(flipped(votes), 2 * np.asarray(for_a), votes.codes)


def weighted_sums(
    weights: Weights, inputs: Inputs, sources: Mapping[str, ConfidenceSource], scale: Scale
) -> Floats:
    sums = np.zeros(inputs.count)
    signals = [signal(inputs.votes[name], sources[name], scale) for name in weights.judges]
    values = [*signals, *(inputs.text[name] for name in weights.text)]
    for term, value in zip([*weights.judges.values(), *weights.text.values()], values, strict=True):
        sums += term.weight * (value - term.centre) / term.spread
    return sums.round(_DIGITS)


def weighted_votes(
    weights: Weights, inputs: Inputs, sources: Mapping[str, ConfidenceSource], scale: Scale
) -> Votes:
    """The confidence is the model's chance that people agree: on grades, to within one."""
    sums = weighted_sums(weights, inputs, sources, scale)
    chances = label_chances(sums, np.array(weights.cuts)).round(_DIGITS)
    codes = _verdicts(weights, sums, chances, scale.task)
    agrees = np.abs(np.arange(len(scale.labels)) - codes[:, None]) <= (scale.task == "graded")
    failed = np.zeros(inputs.count, dtype=bool)
    for name in weights.judges:
        failed |= inputs.votes[name].codes == FAILED
    confidence = np.minimum((chances * agrees).sum(axis=1).round(6), 1)
    return Votes(np.where(failed, FAILED, codes), confidence * ~failed)


def _verdicts(weights: Weights, sums: Floats, chances: Floats, task: Task) -> Ints:
    if task == "binary":
        return (chances[:, 1] >= weights.pass_from).astype(np.intp)
    if task == "pairwise":
        likeliest = (chances + np.array([0, weights.tie_bonus, 0])).argmax(axis=1)
        # With nothing to choose between them, either side would be a position bias.
        return np.where(sums == 0, _TIE, likeliest)
    grades = np.arange(chances.shape[1])
    placed = weights.stretch * (chances @ grades) + weights.shift
    return np.asarray(np.rint(placed).clip(0, grades[-1]), np.intp)
