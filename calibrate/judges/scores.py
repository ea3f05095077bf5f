"""Scores in 0..1 as verdicts on a judge's scale."""

from dataclasses import replace

from calibrate.core.scales import Scale
from calibrate.judges.interface import ParsedReply


def on_scale(parsed: ParsedReply, scale: Scale) -> ParsedReply:
    """Add the grade or the winner to a reply that has only a score.

    A binary reply stays a score, which the judge's threshold decides. For a pair the score is
    the preference for the answer shown first.
    """
    if parsed.score is None or parsed.verdict is not None or scale.task == "binary":
        return parsed
    if scale.task == "pairwise":
        winner = "tie" if parsed.score == 0.5 else "a" if parsed.score > 0.5 else "b"
        return replace(parsed, verdict=winner)
    nearest = int(parsed.score * (len(scale.labels) - 1) + 0.5)
    return replace(parsed, verdict=scale.labels[nearest])


def pair_score(first: float, second: float) -> float:
    """The score of a pair, from the score of each side."""
    return 0.5 + (first - second) / 2
