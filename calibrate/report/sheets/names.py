"""The names of a grid's judges, such as claude[scale=binary,repeats=3], where room is short."""

import re

JOINT = re.compile(r"(?<=[\w.-])(?=\[\w+=)|(?<=,)(?=\w+=)")
"""Where such a name may be broken over two lines."""
_OF_A_GRID = re.compile(r"(.+?)\[(\w+=.*)\]")


def without_shared(a: str, b: str) -> tuple[str, str, list[str]]:
    """Two names of one grid without the settings that both have, and those settings."""
    one, other = _OF_A_GRID.fullmatch(a), _OF_A_GRID.fullmatch(b)
    if not one or not other or one[1] != other[1]:
        return a, b, []
    sides = [re.split(r",(?=\w+=)", each[2]) for each in (one, other)]
    shared = [part for part in sides[0] if part in sides[1]]
    own = [",".join(part for part in side if part not in shared) for side in sides]
    if not all(own):
        return a, b, []
    return f"{one[1]}[{own[0]}]", f"{one[1]}[{own[1]}]", shared
