"""The failures that a user can do something about."""

import errno
import re
from collections.abc import Iterable, Mapping
from difflib import get_close_matches

from calibrate.core.messages import Message, listed, msg, quoting_data

# How the system's loader, Arrow and Python's threads say that they were refused memory.
_MEMORY_REFUSED = re.compile(
    "failed to map segment|Unknown error: Wrapping|Failed to launch worker|can't start new thread"
)


class CalibrateError(Exception):
    """Base of every expected failure. The message says where, what arrived and what to do."""

    exit_status = 2

    def __str__(self) -> str:
        """Still a message, if it was raised with one. It may quote a sample or a reply."""
        said = self.args[0] if len(self.args) == 1 else None
        return quoting_data(said) if isinstance(said, Message) else super().__str__()


class InputError(CalibrateError, ValueError):
    """A file, setting or argument cannot be used as it stands."""


class UnclearError(InputError):
    """A table can be read once the user says what some of its columns or words mean."""

    def __init__(
        self,
        message: str,
        flags: Iterable[str] = (),
        assumed: Mapping[str, Mapping[str, str]] | None = None,
    ) -> None:
        super().__init__(message)
        self.flags = list(flags)
        """What to add to the command, word by word."""
        self.assumed = assumed or {}
        """Reading options with which to read on, only to find what else is unclear."""


class StoppedError(CalibrateError):
    """Work stopped early. Nothing is lost, and the same call resumes it."""

    exit_status = 3


class NotCertifiedError(CalibrateError):
    """A judge has no valid certificate for the work asked of it."""

    exit_status = 1


def is_out_of_memory(error: BaseException | None) -> bool:
    """Also where it was caught on the way, and reported as something else."""
    if error is None:
        return False
    return (
        isinstance(error, MemoryError)
        or (isinstance(error, OSError) and error.errno == errno.ENOMEM)
        or (not isinstance(error, CalibrateError) and bool(_MEMORY_REFUSED.search(str(error))))
        or (isinstance(error, BaseExceptionGroup) and any(map(is_out_of_memory, error.exceptions)))
        or is_out_of_memory(error.__context__)
    )


def suggest(typed: str, choices: Iterable[str]) -> str:
    """A sentence naming the choice nearest to what was typed, or else listing the choices."""
    names = list(choices)
    nearest = get_close_matches(typed, names, n=1)
    if nearest:
        return quoting_data(msg("Did you mean '{name}'?", name=nearest[0]))
    shown = names if len(names) <= 30 else [*names[:30], "..."]
    return quoting_data(msg("Choose from: {names}.", names=listed(shown)))
