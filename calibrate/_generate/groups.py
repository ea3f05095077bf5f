"""Questions that rest on the same source are not independent, and so share a group."""

from collections.abc import Iterator, Sequence

import pandas as pd
from scipy.cluster.hierarchy import DisjointSet

from calibrate._generate.corpus import ENOUGH_GROUPS
from calibrate.core.messages import Message, msg, plural


def linked(sources: Sequence[Sequence[str]]) -> list[list[str]]:
    """For each question, its sources and all those that other questions tie to them."""
    sets = DisjointSet(name for names in sources for name in names)
    for first, *others in sources:
        for other in others:
            sets.merge(first, other)
    members = {name: names for names in map(sorted, sets.subsets()) for name in names}
    return [members[names[0]] for names in sources]


def group_warnings(groups: pd.Series) -> Iterator[Message]:
    sizes = groups.value_counts()
    # Where most questions have a group to themselves, it is questions that are lacking.
    if len(sizes) < min(ENOUGH_GROUPS, 0.75 * len(groups)):
        yield plural(
            "All the questions form {n:,} group, because those on one source are not independent. "
            "No judge can be certified on that; use more documents.",
            "The questions form only {n:,} groups, because those on one source are not "
            "independent. Ranges will be wide, and more documents narrow them; more questions "
            "hardly do.",
            len(sizes),
        )
    elif sizes.iloc[0] > max(len(groups) / 5, 1):
        yield msg(
            "One group holds {size:,} of the {questions:,} questions, which are tied together by "
            "their sources. Ranges will be wide.",
            size=int(sizes.iloc[0]),
            questions=len(groups),
        )
