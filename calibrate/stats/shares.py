"""Labels and verdicts as shares: each item weighs one, divided among what was said of it.

A label is a code from 0 up, lowest first. A failed call has the code `FAILED`.
"""

import numpy as np

from calibrate.core.arrays import Floats, Ints
from calibrate.stats.means import ratio

FAILED = -1


def vote_counts(item: Ints, label: Ints, items: int, labels: int) -> Floats:
    """How many raters gave each item each label."""
    votes = np.bincount(item * labels + label, minlength=items * labels)
    return votes.reshape(items, labels).astype(float)


def reference_shares(votes: Floats, *, graded: bool) -> Floats:
    """The raters' majority, or on grades their median. Labels that tie share the item."""
    if not graded:
        winners = votes == votes.max(axis=1, keepdims=True)
        return np.asarray(winners / winners.sum(axis=1, keepdims=True))
    running = votes.cumsum(axis=1)
    half = running[:, -1:] / 2
    one_hot = np.eye(votes.shape[1])
    lower, upper = (running >= half).argmax(axis=1), (running > half).argmax(axis=1)
    return np.asarray((one_hot[lower] + one_hot[upper]) / 2)


def verdict_shares(codes: Ints, labels: int) -> Floats:
    """From items x calls, each item's share of calls on each label; the last column is failure."""
    return np.stack([(codes == code).mean(axis=1) for code in (*range(labels), FAILED)]).T


def points(labels: int) -> Floats:
    """The labels spread evenly on 0..1."""
    return np.linspace(0.0, 1.0, labels)


def verdict_points(judge: Floats) -> Floats:
    """Each item's mean verdict on 0..1, from its shares; NaN where every call failed."""
    answered = judge[:, :-1]
    return ratio(answered @ points(answered.shape[1]), answered.sum(axis=1))
