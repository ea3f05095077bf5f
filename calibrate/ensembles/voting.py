"""How a combined judge reaches its verdicts, from stored verdicts and from live calls alike.

Each member makes all its calls on an item and gives one verdict. So where every member is asked
in both orders, the order in which an item is stored cannot matter.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd

from calibrate.core.arrays import Ints
from calibrate.core.records import ConfidenceSource, JudgeProfile
from calibrate.ensembles.model import Inputs, Model, model_votes
from calibrate.ensembles.recipe import Combination
from calibrate.ensembles.text_features import text_features
from calibrate.metrics.calls import Calls
from calibrate.metrics.confidence import confidence_source
from calibrate.stats.shares import FAILED
from calibrate.stats.votes import Votes, majority

Ask = Callable[[str, Ints], Votes]
"""From a member's name and the positions of some items, its one vote on each."""


class Trained(Combination):
    """A trained judge once it is fitted. Its members are only those that it still needs."""

    fitted: Model

    @property
    def members(self) -> list[str]:
        return self.fitted.needed


def combination_of(judge: JudgeProfile) -> Combination | None:
    """How the judge is made of others, if it is."""
    recipe = judge.configuration.get("combined")
    if recipe and "fitted" in judge.configuration:
        return Trained.model_construct(
            name=judge.name, fitted=Model.parse(judge.configuration["fitted"], judge.name), **recipe
        )
    return None if recipe is None else Combination(name=judge.name, **recipe)


def settles_flips(combination: Combination | None) -> bool:
    """Whether it takes a side where the judge that it fell back to flips, as that judge would."""
    return isinstance(combination, Trained) and combination.fitted.settles_flips


def member_source(combination: Combination, member: str, calls: Calls) -> ConfidenceSource:
    """Only a cascade and a trained judge use their members' own confidence."""
    if isinstance(combination, Trained):
        return combination.fitted.confidence_from[member]
    return confidence_source(calls) if combination.cascade else "agreement"


def combine(
    combination: Combination, ask: Ask, samples: pd.DataFrame, items: Ints, *, pairwise: bool
) -> Votes:
    """Its vote on the `items` among `samples`. No member is asked more than it must be."""
    if isinstance(combination, Trained):
        model = combination.fitted
        text = text_features(samples.iloc[items]) if model.reads_text else {}
        said = {name: ask(name, items) for name in model.needed}
        return model_votes(model, Inputs(len(items), said, text))
    assert not combination.trained, "A trained judge has no verdicts before it is fitted."
    if combination.both_orders:
        return ask(combination.both_orders, items)
    if combination.panel:
        codes = np.column_stack([ask(name, items).codes for name in combination.panel])
        return majority(Votes(codes, np.ones(codes.shape)), pairwise=pairwise)
    codes, confidence = np.full(len(items), FAILED), np.zeros(len(items))
    waiting = np.arange(len(items))
    for name, threshold in zip(combination.members, [*combination.thresholds, 0.0], strict=True):
        if len(waiting):
            votes = ask(name, items[waiting])
            codes[waiting], confidence[waiting] = votes.codes, np.minimum(votes.confidence, 1)
            waiting = waiting[~votes.sure(threshold)]
    return Votes(codes, confidence)
