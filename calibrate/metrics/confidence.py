"""How sure a judge is. Certifying and scoring share these rules, so that they cannot differ."""

import numpy as np

from calibrate.core.records import ConfidenceSource, JudgeProfile
from calibrate.metrics.calls import Calls
from calibrate.stats.shares import FAILED
from calibrate.stats.votes import Votes, distance_from, majority


def confidence_source(calls: Calls) -> ConfidenceSource:
    """What the judge says of its confidence, or else its scores, or else only its verdicts."""
    if calls.confidence is not None:
        return "confidence"
    return "agreement" if calls.scores is None else "score"


def _call_votes(calls: Calls, judge: JudgeProfile, source: ConfidenceSource) -> Votes:
    """Items x calls. A call that lacks what `source` names has no confidence."""
    confidence = np.full(calls.codes.shape, 1.0 if source == "agreement" else 0.0)
    if source == "confidence" and calls.confidence is not None:
        confidence = calls.confidence
    if source == "score" and calls.scores is not None:
        confidence = distance_from(calls.scores, judge.score_threshold)
    return Votes(calls.codes, np.where(calls.codes == FAILED, 0.0, np.nan_to_num(confidence)))


def item_votes(
    calls: Calls, judge: JudgeProfile, source: ConfidenceSource, *, pairwise: bool
) -> Votes:
    """One verdict for each item from all its calls. A failed call leaves it no confidence."""
    joint = majority(_call_votes(calls, judge, source), pairwise=pairwise)
    return Votes(joint.codes, joint.confidence * (calls.codes != FAILED).all(axis=1))
