"""Options that name criteria: which to take, and the scale of each."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

from calibrate.core.errors import InputError, suggest
from calibrate.core.messages import msg
from calibrate.core.scales import Scale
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


def pass_mark_of_each(
    pass_at: int | None, scales: Mapping[str, str | None]
) -> dict[str, int | None]:
    """A pass mark is for the graded criteria. With none graded, each will say that it is amiss."""
    graded = [name for name, own in scales.items() if own and Scale.parse(own).task == "graded"]
    return {name: pass_at if name in graded or not graded else None for name in scales}


def scale_hints(scales: Mapping[str, str | None]) -> dict[str, str]:
    """For `read_each`: grades with no scale are the likeliest fault of one criterion alone."""
    return {
        name: msg("If it is graded, give `--scale {name}=1-5`, with its own grades.", name=name)
        for name, scale in scales.items()
        if scale is None
    }


def _known(typed: str, names: Sequence[str]) -> str:
    if name := matching_column(typed, names):
        return name
    fix = suggest(typed, names) if any(names) else msg("There is one question, with no name.")
    raise InputError(msg("There is no criterion '{name}' here. {fix}", name=typed, fix=fix))
