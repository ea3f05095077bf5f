"""How a combined judge reaches its verdicts, from stored verdicts and from live calls alike.

Each member makes all its calls on an item and gives one verdict. So where every member is asked
in both orders, the order in which an item is stored cannot matter.
"""

from collections.abc import Callable

import numpy as np

from calibrate.core.arrays import Ints
from calibrate.core.records import ConfidenceSource, JudgeProfile
from calibrate.ensembles.recipe import Combination
from calibrate.metrics.calls import Calls
from calibrate.metrics.confidence import confidence_source
from calibrate.stats.shares import FAILED
from calibrate.stats.votes import Votes, majority

Ask = Callable[[str, Ints], Votes]
"""From a member's name and the positions of some items, its one vote on each."""


def combination_of(judge: JudgeProfile) -> Combination | None:
    """How the judge is made of others, if it is."""
    recipe = judge.configuration.get("combined")
    return None if recipe is None else Combination(name=judge.name, **recipe)


def member_source(combination: Combination, calls: Calls) -> ConfidenceSource:
    """Only a cascade uses its members' own confidence."""
    return confidence_source(calls) if combination.cascade else "agreement"


def combine(combination: Combination, ask: Ask, items: Ints, *, pairwise: bool) -> Votes:
    """The combined judge's vote on each of `items`. No member is asked more than it must be."""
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
