"""Several verdicts on an item as one verdict with a confidence, and where to cut by confidence."""

from dataclasses import dataclass

import numpy as np

from calibrate.core.arrays import Flags, Floats, Ints
from calibrate.stats.shares import FAILED

SHARES = 10
"""The shares that are tried are the tenths."""

_TIE = 1
# Equal confidences must stay equal whatever the order of a sum, and after a trip through a file.
_DIGITS = 12


@dataclass(frozen=True)
class Votes:
    """Verdict codes and a confidence for each, in arrays of one shape. A failure has none: 0."""

    codes: Ints
    confidence: Floats

    def sure(self, min_confidence: float) -> Flags:
        """Where the verdict may stand without a person."""
        return np.asarray((self.codes != FAILED) & (self.confidence >= min_confidence))


def majority(votes: Votes, *, pairwise: bool) -> Votes:
    """One verdict from the votes on the last axis, blind to their order.

    The verdict is the median, which is the majority's wherever there is one. An even split gives
    a tie on pairs and the lower verdict otherwise. Where some votes failed, only a majority of all
    of them gives a verdict. The confidence is the mean of the votes' own, with those that disagree
    counted as 0, and it is 0 without a majority.
    """
    codes, voters = votes.codes, votes.codes.shape[-1]
    ranked = np.sort(codes, axis=-1)
    lower, upper = ranked[..., (voters - 1) // 2], ranked[..., voters // 2]
    median = np.where(lower == upper, lower, _TIE) if pairwise else lower
    agrees = (codes == median[..., None]) & (codes != FAILED)
    carried = 2 * agrees.sum(axis=-1) > voters
    confidence = (votes.confidence * agrees).mean(axis=-1) * carried
    verdict = np.where(carried | (ranked[..., 0] != FAILED), median, FAILED)
    return Votes(verdict, confidence.round(_DIGITS))


def distance_from(scores: Floats, cut_off: float) -> Floats:
    """How far each score lies from the cut-off, on either side."""
    return np.abs(scores - cut_off).round(_DIGITS)


def tenth_thresholds(confidence: Floats) -> list[float]:
    """The confidences that the surest tenth, fifth and so on reach, highest first, each once.

    No label is read, so trying these costs only their number. Equal confidences are kept or
    dropped together, and an item with no confidence at all is never kept.
    """
    surest_first = np.sort(confidence[confidence > 0])[::-1]
    if not len(surest_first):
        return []
    wanted = -(-np.arange(1, SHARES + 1) * len(confidence) // SHARES)
    reached = surest_first[np.minimum(wanted, len(surest_first)) - 1]
    return [float(threshold) for threshold in np.unique(reached)[::-1]]
