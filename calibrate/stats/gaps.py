"""A judge minus one rater, both scored against the same other raters.

Each rater of an item is held out in turn, and the item's weight of one is shared among the turns.
Every turn falls in one table of (the others' label, the held-out label, the verdict), so the two
scores are resampled as a pair, and the group that a bound allows for hurts both at once.
"""

from dataclasses import dataclass, replace

import numpy as np

from calibrate.core import undefined
from calibrate.core.arrays import Flags, Floats, Ints
from calibrate.core.intervals import Interval, Measured
from calibrate.design.sampling import INDEPENDENT, SamplingDesign
from calibrate.stats.agreement import either_way_up, kappa_statistic
from calibrate.stats.bounds import Evidence, Statistic, TableEvidence
from calibrate.stats.measurement import Measurement
from calibrate.stats.raters import Ratings
from calibrate.stats.shares import reference_shares


@dataclass(frozen=True)
class Turns:
    """A row for each held-out label and each label that the other raters' reference has."""

    item: Ints
    reference: Ints
    held_out: Ints
    weight: Floats

    @classmethod
    def of(cls, ratings: Ratings, votes: Floats, *, graded: bool) -> "Turns":
        """An item with one rater has no turn. Where the others tie, their labels share the turn."""
        shared, others = ratings.beside_others(votes)
        shares = reference_shares(others, graded=graded)
        turn, reference = np.nonzero(shares)
        item = shared.item[turn]
        weight = shares[turn, reference] / votes.sum(axis=1)[item]
        return cls(item, reference, shared.label[turn], weight)

    def with_unanimous(self, items: Ints, labels: Ints) -> "Turns":
        """With more items, on each of which every rater gave one label."""
        return Turns(
            np.append(self.item, items),
            np.append(self.reference, labels),
            np.append(self.held_out, labels),
            np.append(self.weight, np.ones(len(items))),
        )


@dataclass(frozen=True)
class Gap(Measurement):
    """Its interval has the two scores as the parts `judge` and `rater`."""

    judge: Statistic
    rater: Statistic
    counted: Flags
    """The items that have turns. No other adds to the size of its group."""
    mirror: Ints | None
    """The order of the cells with the scale upside down, where that changes the table."""

    def evidence(self, design: SamplingDesign = INDEPENDENT) -> Evidence:
        table = design.subset(self.counted).tally(self.mass[self.counted])
        if self.mirror is not None:
            table = either_way_up(table, self.mirror)
        return _GapEvidence(table, self.statistic, self.why_undefined, self.judge, self.rater)


@dataclass(frozen=True)
class _GapEvidence(TableEvidence):
    judge: Statistic
    rater: Statistic

    def interval(self, alpha: float, growth: float = 1.0, *, rough: bool = False) -> Measured:
        found = super().interval(alpha, growth, rough=rough)
        if not isinstance(found, Interval) or rough or growth != 1:  # No gate reads the parts.
            return found
        parts = {
            name: TableEvidence(self.tally, score, self.why_undefined).interval(alpha)
            for name, score in (("judge", self.judge), ("rater", self.rater))
        }
        return replace(found, parts=parts)


def agreement_gap(turns: Turns, judge: Floats, *, within: int = 0) -> Gap:
    """In the share of calls within so many grades of the other raters. A failure is a miss."""
    return _gap_in_hits(turns, judge, turns.weight, within, undefined.ONE_RATER)


def recall_gap(turns: Turns, judge: Floats, label: int) -> Gap:
    """As `agreement_gap`, where the other raters gave `label`."""
    weight = turns.weight * (turns.reference == label)
    return _gap_in_hits(turns, judge, weight, 0, undefined.NO_SUCH_LABEL)


def kappa_gap(turns: Turns, judge: Floats, *, weighted: bool = False) -> Gap:
    """In Cohen's kappa, or with quadratic weights."""
    items, labels = len(judge), judge.shape[1] - 1
    shape = labels, labels, labels + 1
    turn, verdict = np.nonzero(judge[turns.item])
    filled = np.ravel_multi_index((turns.reference[turn], turns.held_out[turn], verdict), shape)
    # A fine scale has thousands of cells. A missed group does most where just one of the two errs.
    reference, held_out, said = np.indices(shape)
    kept = (held_out == reference) | (said == reference)
    kept.flat[filled] = True
    upside_down = np.arange(kept.size).reshape(shape)[::-1, ::-1, [*range(labels)[::-1], labels]]
    cells = np.flatnonzero(kept | kept.flat[upside_down])
    place = turns.item[turn] * len(cells) + np.searchsorted(cells, filled)
    weight = turns.weight[turn] * judge[turns.item[turn], verdict]
    mass = np.bincount(place, weight, items * len(cells)).reshape(items, -1).astype(float)
    kappa = kappa_statistic(labels, weighted=weighted)

    def score(column: Ints) -> Statistic:
        to_confusion = np.eye(labels * (labels + 1))[
            (reference * (labels + 1) + column).flat[cells]
        ]
        return lambda tables: kappa(tables @ to_confusion)

    mirror = np.searchsorted(cells, upside_down.flat[cells])
    return _gap(turns, mass, score(said), score(held_out), undefined.NO_VARIATION, mirror)


def _gap_in_hits(turns: Turns, judge: Floats, weight: Floats, within: int, why: str) -> Gap:
    """The cells: neither hit, the judge alone, the rater alone, and both."""
    grades = np.arange(judge.shape[1] - 1)
    near = np.abs(grades[:, None] - grades) <= within
    judge_hits = np.minimum((judge[:, :-1] @ near)[turns.item, turns.reference], 1)
    rater_hits = near[turns.reference, turns.held_out]
    mass = np.column_stack(
        [
            np.bincount(turns.item, weight * rater * own, len(judge))
            for rater in (~rater_hits, rater_hits)
            for own in (1 - judge_hits, judge_hits)
        ]
    ).astype(float)

    def score(alone: int) -> Statistic:
        return lambda tables: (tables[..., alone] + tables[..., 3]) / (tables @ np.ones(4))

    return _gap(turns, mass, score(1), score(2), why, None)


def _gap(
    turns: Turns, mass: Floats, judge: Statistic, rater: Statistic, why: str, mirror: Ints | None
) -> Gap:
    counted = np.bincount(turns.item, minlength=len(mass)) > 0
    estimators = {"gap": lambda tables: judge(tables) - rater(tables)}
    return Gap(mass, estimators, why, judge, rater, counted, mirror)
