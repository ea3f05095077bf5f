"""Scores in 0..1 as readings on a judge's scale."""

from dataclasses import replace

from calibrate.core.scales import Scale
from calibrate.judges.interface import ParsedReply


def on_scale(reading: ParsedReply, scale: Scale) -> ParsedReply:
    """Give a reading that has only a score its grade or its winner.

    A binary reading stays a score, which the judge's threshold decides. For a pair the score is
    the lean toward the answer shown first.
    """
    if reading.score is None or reading.verdict is not None or scale.task == "binary":
        return reading
    if scale.task == "pairwise":
        winner = "tie" if reading.score == 0.5 else "a" if reading.score > 0.5 else "b"
        return replace(reading, verdict=winner)
    nearest = int(reading.score * (len(scale.labels) - 1) + 0.5)
    return replace(reading, verdict=scale.labels[nearest])


def lean(first: float, second: float) -> float:
    """The score of a pair, from the score of each side."""
    return 0.5 + (first - second) / 2
