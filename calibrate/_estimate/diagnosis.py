"""Where in a RAG system to look first, from its pass rates on several metrics."""

import re
from collections.abc import Mapping

from calibrate.core.messages import Message, listed, msg, sentences

DEFAULT_MIN_RATE = 0.8

# In the order in which a fault spreads: poor retrieval drags down what comes after it.
_STAGES = (
    (
        r"context.?(recall|relevan|precision)|retriev|检索|上下文",
        msg("retrieval: the passages lack what the answer needs"),
    ),
    (
        r"faithful|grounded|忠实",
        msg("generation: the answers say what the passages do not support"),
    ),
    (
        r"relevan|相关",
        msg("how the question was understood: the answers do not address it"),
    ),
)
_UNSCORED: dict[tuple[int, ...], str] = {
    (0,): msg("context recall"),
    (1,): msg("faithfulness"),
    (0, 1): msg("context recall and faithfulness"),
}


def where_to_look(
    low: Mapping[str, bool], rubrics: Mapping[str, str] | None = None, *, fell: bool = False
) -> Message:
    """`low` says, for each metric by name, whether its rate is low, or whether it `fell`.

    A metric's rubric, where it is a known one, tells its stage more surely than its name.
    """
    stage_of = {name: _stage((rubrics or {}).get(name, name), name) for name in low}
    weak = sorted((name for name in low if low[name]), key=stage_of.__getitem__)
    if not weak:
        return msg("No metric is low.")
    first, *others = weak
    stage = stage_of[first]
    if stage == len(_STAGES) and fell:
        return msg("Start with the questions that got worse on {names}.", names=listed(weak))
    if stage == len(_STAGES):
        return msg(
            "Low: {names}. Context recall, faithfulness and answer relevance are the metrics that "
            "point to a part of the system.",
            names=listed(weak),
        )
    cause = _STAGES[stage][1]
    advice = [msg("Low {name} points to {cause}. Look there first.", name=first, cause=cause)]
    if fell:
        advice = [
            msg("The drop in {name} points to {cause}. Look there first.", name=first, cause=cause)
        ]
    if others and fell:
        advice.append(msg("Also down, perhaps as a result: {names}.", names=listed(others)))
    elif others:
        advice.append(msg("Also low, perhaps as a result: {names}.", names=listed(others)))
    unscored = tuple(place for place in range(stage) if place not in stage_of.values())
    if unscored:
        names = _UNSCORED[unscored]
        advice.append(msg("Score {names} too, to rule out an earlier cause.", names=names))
    return sentences(*advice)


def _stage(*names: str) -> int:
    stages = (
        stage
        for name in names
        for stage, (pattern, _) in enumerate(_STAGES)
        if re.search(pattern, name, re.IGNORECASE)
    )
    return next(stages, len(_STAGES))
