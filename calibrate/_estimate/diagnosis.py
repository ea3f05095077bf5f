"""Where in a RAG system to look first, from its pass rates on several metrics."""

import re
from collections.abc import Mapping

DEFAULT_MIN_RATE = 0.8

# In the order in which a fault spreads: poor retrieval drags down what comes after it.
_STAGES = (
    (
        r"context.?(recall|relevan|precision)|检索|上下文",
        "retrieval: the passages lack what the answer needs",
    ),
    (
        r"faithful|grounded|忠实",
        "generation: the answers say what the passages do not support",
    ),
    (
        r"relevan|相关",
        "how the question was understood: the answers do not address it",
    ),
)


def where_to_look(low: Mapping[str, bool]) -> str:
    """`low` says, for each metric by name, whether its rate is low."""
    stage_of = {name: _stage(name) for name in low}
    weak = sorted((name for name in low if low[name]), key=stage_of.__getitem__)
    if not weak:
        return "No metric is low."
    first, *others = weak
    stage = stage_of[first]
    if stage == len(_STAGES):
        return (
            f"Low: {', '.join(weak)}. Context recall, faithfulness and answer relevance are the "
            "metrics that point to a part of the system."
        )
    advice = f"Low {first} points to {_STAGES[stage][1]}. Look there first."
    if others:
        advice += f" Also low, perhaps as a result: {', '.join(others)}."
    earlier = ("context recall", "faithfulness")[:stage]
    unscored = [name for place, name in enumerate(earlier) if place not in stage_of.values()]
    if unscored:
        advice += f" Score {' and '.join(unscored)} too, to rule out an earlier cause."
    return advice


def _stage(metric: str) -> int:
    matches = (re.search(pattern, metric, re.IGNORECASE) for pattern, _ in _STAGES)
    return next((stage for stage, match in enumerate(matches) if match), len(_STAGES))
