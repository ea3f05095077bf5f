"""A verdict's probability, from the log-probabilities of a reply's tokens."""

import math
import re
from typing import Any

from calibrate.judges.chat.server_errors import dig


def verdict_probability(tokens: Any, verdict: str) -> float | None:
    """The probability of the tokens that spell the verdict, or None if they cannot be found.

    A label may be split ("f", "ai", "l"), and its first token may carry a quote. Other spellings
    of that first token among the alternatives (" pass", "Pass") count towards it.
    """
    if not isinstance(tokens, list) or not all(isinstance(dig(t, "token"), str) for t in tokens):
        return None
    text = "".join(token["token"] for token in tokens)
    field = rf'(?<!\\)"verdict"\s*:\s*"?({re.escape(verdict)})(?!\w)'
    found = list(re.finditer(field, text, re.IGNORECASE))
    if not found:
        return None
    start, end = found[-1].span(1)
    probability, position = 1.0, 0
    for token in tokens:
        token_start, position = position, position + len(token["token"])
        if token_start < end and position > start:
            chance = _chance(token)
            if chance is None:
                return None
            if token_start <= start:
                chance += _other_spellings(token)
            probability *= chance
    return min(probability, 1.0)


def _chance(token: Any) -> float | None:
    logprob = dig(token, "logprob")
    if not isinstance(logprob, int | float) or not -1e300 < logprob < 1e-3:
        return None
    return math.exp(logprob)


def _other_spellings(token: Any) -> float:
    def bare(text: Any) -> str:
        return str(text).strip(' ":').lower()

    others = token.get("top_logprobs")
    return sum(
        _chance(other) or 0.0
        for other in (others if isinstance(others, list) else ())
        if dig(other, "token") != token["token"]
        and bare(dig(other, "token")) == bare(token["token"])
    )
