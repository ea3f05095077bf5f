"""From members' verdicts and people's labels on some items to a trained judge's numbers."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from calibrate.core.arrays import Flags, Floats, Ints
from calibrate.core.records import ConfidenceSource
from calibrate.core.scales import Scale
from calibrate.ensembles.model import (
    MODEL_FORMAT,
    Inputs,
    Model,
    Term,
    Weights,
    settled,
    signal,
    weighted_sums,
    weighted_votes,
)
from calibrate.stats.agreement import label_distances
from calibrate.stats.cumulative_logit import fit_cumulative_logit, label_chances
from calibrate.stats.shares import FAILED
from calibrate.stats.votes import Votes

FOLDS = 5
_MOST_FAILURES = 0.1
"""A member's failure is the trained judge's too, so one that fails more often gets no weight."""
_LEAST_GAIN = 0.01
_FEW_TIES = 0.1
_DIGITS = 3
"""Far coarser than the arithmetic of any machine, which so cannot make another judge of it."""


@dataclass(frozen=True)
class Examples:
    """Labelled items to learn from."""

    inputs: Inputs
    sources: Mapping[str, ConfidenceSource]
    scale: Scale
    human: Floats
    groups: Ints
    """Numbered in a random order, by which they are dealt into folds."""
    in_both_orders: Collection[str] = ()
    """The members that were asked so."""

    def take(self, kept: Flags) -> "Examples":
        return replace(
            self, inputs=self.inputs.take(kept), human=self.human[kept], groups=self.groups[kept]
        )

    def folds(self) -> Iterator[Flags]:
        """The items of each fold. A group stays whole."""
        fold = np.unique(self.groups, return_inverse=True)[1] % FOLDS
        return (fold == each for each in np.unique(fold))

    def kappa(self, codes: Ints) -> float:
        """Weighted on grades. It is 0 where it is not defined."""
        labels = len(self.scale.labels)
        distance = np.ones((labels, labels + 1))
        distance[:, :-1] = label_distances(labels, graded=self.scale.task == "graded")
        each = distance[:, codes]  # A failure, as -1, takes the last column.
        by_chance = self.human.mean(axis=0) @ each.sum(axis=1)
        return round(float(1 - (self.human.T * each).sum() / by_chance), 9) if by_chance else 0.0


def fit(examples: Examples) -> Model:
    """Weights, if cross-validation shows that they beat the best member. Otherwise that member."""
    votes = examples.inputs.votes
    few_ties = examples.scale.task == "pairwise" and examples.human[:, 1].mean() < _FEW_TIES
    settle = examples.in_both_orders if few_ties else ()
    alone = {name: _kappa_alone(examples, each, name in settle) for name, each in votes.items()}
    best = max(alone, key=alone.__getitem__)
    unreliable = [name for name in votes if (votes[name].codes == FAILED).mean() > _MOST_FAILURES]
    reliable = {name: each for name, each in votes.items() if name not in unreliable}
    usable = replace(examples, inputs=replace(examples.inputs, votes=reliable))
    held_out, errors = np.full(len(examples.human), FAILED), np.zeros(2)
    for fold in examples.folds():
        seen, unseen = examples.take(~fold), examples.take(fold)
        weights = _weights(usable.take(~fold))
        held_out[fold] = _codes(weights, unseen)
        ours = _chances(weights, unseen)
        ours[held_out[fold] == FAILED] = seen.human.sum(axis=0) / max(len(seen.human), 1)
        for side, chances in enumerate((ours, _chances_after(best, seen, unseen))):
            errors[side] += ((chances - unseen.human) ** 2).sum()
    weighted, weights = examples.kappa(held_out), _weights(usable)
    # On a few hundred labels kappa turns on a handful of items, and would often miss a real gain.
    gain = _rounded(1 - errors[0] / errors[1]) if errors[1] else 0.0
    gains = gain >= _LEAST_GAIN and weighted > 0 and bool(weights.judges or weights.text)
    return Model(
        format=MODEL_FORMAT,
        scale=str(examples.scale),
        confidence_from=dict(examples.sources),
        weights=weights if gains else None,
        best_single=best,
        settles_flips=best in settle and not gains,
        single_kappa=_rounded(alone[best]),
        weighted_kappa=_rounded(weighted),
        gain=gain,
        dev_items=len(examples.human),
        unreliable=unreliable,
    )


def _kappa_alone(examples: Examples, votes: Votes, settles: bool) -> float:
    ways = [settled(votes, side) for side in (False, True)] if settles else [votes.codes]
    return sum(map(examples.kappa, ways)) / len(ways)


def _codes(weights: Weights, examples: Examples) -> Ints:
    return weighted_votes(weights, examples.inputs, examples.sources, examples.scale).codes


def _chances(weights: Weights, examples: Examples) -> Floats:
    sums = weighted_sums(weights, examples.inputs, examples.sources, examples.scale)
    return label_chances(sums, np.array(weights.cuts))


def _chances_after(member: str, seen: Examples, unseen: Examples) -> Floats:
    """One member as a forecast: how often each label followed its verdict on the seen items."""
    labels = len(seen.scale.labels)
    counts = np.full((labels + 1, labels), 1 / labels)
    np.add.at(counts, seen.inputs.votes[member].codes, seen.human)
    shares = counts / counts.sum(axis=1, keepdims=True)
    return np.asarray(shares[unseen.inputs.votes[member].codes])


def _weights(examples: Examples) -> Weights:
    answered = np.ones(len(examples.human), dtype=bool)
    for votes in examples.inputs.votes.values():
        answered &= votes.codes != FAILED
    examples = examples.take(answered)
    inputs, scale, pairwise = examples.inputs, examples.scale, examples.scale.task == "pairwise"
    if not inputs.count:
        return Weights(judges={}, text={}, cuts=[0.0] * (len(scale.labels) - 1))
    signals = [signal(each, examples.sources[name], scale) for name, each in inputs.votes.items()]
    table = np.array([*signals, *inputs.text.values()]).reshape(-1, inputs.count).T
    # Centring a pair's inputs would favour the side that won more often on dev.
    centres = np.zeros(table.shape[1]) if pairwise else table.mean(axis=0)
    spreads = np.sqrt(((table - centres) ** 2).mean(axis=0)).round(9)
    scaled = np.divide(table - centres, spreads, out=np.zeros_like(table), where=spreads > 0)
    found, cuts = fit_cumulative_logit(scaled, examples.human, symmetric=pairwise)
    terms = [
        Term(weight=weight, centre=_short(centre), spread=_short(spread)) if weight else None
        for weight, centre, spread in zip(map(_rounded, found), centres, spreads, strict=True)
    ]
    judges = zip(inputs.votes, terms, strict=False)
    text = zip(inputs.text, terms[len(signals) :], strict=True)
    weights = Weights(
        judges={name: term for name, term in judges if term},
        text={name: term for name, term in text if term},
        cuts=list(map(_rounded, cuts)),
    )
    return weights.model_copy(update=_verdict_rule(weights, examples))


def _verdict_rule(weights: Weights, examples: Examples) -> dict[str, float]:
    """The likeliest label is too seldom a rare one, which costs recall and kappa."""
    human, scale = examples.human, examples.scale
    if scale.task != "graded":
        # Kappa is highest if each label's chance loses (1 - kappa) times that label's share.
        kappa, shares = max(examples.kappa(_codes(weights, examples)), 0), human.mean(axis=0)
        if scale.task == "binary":
            return {"pass_from": _rounded(kappa / 2 + (1 - kappa) * shares[1])}
        return {"tie_bonus": _rounded((1 - kappa) * ((1 - shares[1]) / 2 - shares[1]))}
    grades = np.arange(len(scale.labels))
    expected, theirs = _chances(weights, examples) @ grades, human @ grades
    stretch = theirs.std() / expected.std() if expected.std() > 1e-6 else 1.0
    shift = theirs.mean() - stretch * expected.mean()
    return {"stretch": _rounded(stretch), "shift": _rounded(shift)}


def _rounded(number: float) -> float:
    """First to nine places, so that noise cannot tip a number that ends in an exact 5."""
    return round(round(float(number), 9), _DIGITS) + 0.0


def _short(number: float) -> float:
    """Four digits, whatever the unit of a score."""
    return float(f"{round(float(number), 9) + 0.0:.4g}")
