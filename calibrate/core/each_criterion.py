"""Reading several criteria in turn, so that an error says which one it is about."""

from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

from calibrate.core.errors import InputError
from calibrate.core.messages import joined, msg, sentences

T = TypeVar("T")


def read_each(
    names: Sequence[str], read: Callable[[str], T], hints: Mapping[str, str] | None = None
) -> dict[str, T]:
    """An error that the next criterion has too, such as a missing file, is left as it is."""
    found: dict[str, T] = {}
    for name in names:
        try:
            found[name] = read(name)
        except InputError as error:
            is_own = bool(found) or (len(names) > 1 and _error_of(read, names[1]) != str(error))
            if name and is_own and f"'{name}'" not in str(error):
                which = msg("That is about the criterion '{name}'.", name=name)
                said = sentences(which, (hints or {}).get(name, ""))
                error.args = (joined(error.args[0], said, by="\n"),)
            raise
    return found


def _error_of(read: Callable[[str], object], name: str) -> str | None:
    try:
        read(name)
    except InputError as error:
        return str(error)
    return None
