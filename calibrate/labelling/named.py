"""Options that name criteria: which to take, and the scale of each."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

from calibrate.core.errors import InputError, suggest
from calibrate.core.messages import msg
from calibrate.data.table import matching_column

Scales: TypeAlias = str | Mapping[str, str] | None
"""One scale for every criterion, or one for each that is named."""


def picked(typed: str | Sequence[str], names: Sequence[str]) -> list[str]:
    """The criteria that were asked for, in their own order. All, if none was."""
    wanted = {_known(each, names) for each in ([typed] if isinstance(typed, str) else typed)}
    return [name for name in names if name in wanted or not wanted]


def scale_of_each(scale: Scales, names: Sequence[str]) -> dict[str, str | None]:
    if not isinstance(scale, Mapping):
        return dict.fromkeys(names, scale)
    given = {_known(typed, names): own for typed, own in scale.items()}
    return {name: given.get(name) for name in names}


def _known(typed: str, names: Sequence[str]) -> str:
    if name := matching_column(typed, names):
        return name
    fix = suggest(typed, names) if any(names) else msg("There is one question, with no name.")
    raise InputError(msg("There is no criterion '{name}' here. {fix}", name=typed, fix=fix))
