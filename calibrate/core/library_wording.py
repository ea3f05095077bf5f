"""What the system and our libraries say of ordinary mistakes, as messages."""

import re
from collections.abc import Sequence
from functools import cache

from calibrate.core.messages import Message, either, localize, msg

_ANY = "\0"


def recognized(said: object) -> str:
    """The same words, translatable if they are known. Others stay as they were written."""
    if isinstance(said, Message):
        return said
    for known in _known():
        if found := re.fullmatch(re.escape(known).replace(_ANY, "(.+)"), str(said)):
            return _filled(known, found.groups()) if found.groups() else known
    return str(said)


def _filled(known: Message, values: Sequence[str]) -> Message:
    def wording(language: str) -> str:
        text = localize(language, known)
        for value in values:
            text = text.replace(_ANY, localize(language, either(value.split(" or "))), 1)
        return text

    return Message(wording, quotes_data=True)


@cache
def _known() -> tuple[Message, ...]:
    """The first that fits is taken."""
    return (
        # The system
        msg("No such file or directory"),
        msg("Permission denied"),
        msg("Is a directory"),
        msg("Not a directory"),
        msg("File exists"),
        msg("No space left on device"),
        msg("Read-only file system"),
        # PyYAML
        msg("mapping values are not allowed here"),
        msg("sequence entries are not allowed here"),
        msg("could not find expected ':'"),
        msg("found unexpected end of stream"),
        msg("found character {value} that cannot start any token", value=_ANY),
        msg("found unknown escape character {value}", value=_ANY),
        msg("found undefined alias {value}", value=_ANY),
        msg("expected <block end>, but found {value}", value=_ANY),
        msg("expected the node content, but found {value}", value=_ANY),
        msg("expected ',' or ']', but got {value}", value=_ANY),
        msg("expected ',' or '}}', but got {value}", value=_ANY),
        # Typer
        msg("Got unexpected extra argument(s) ({value})", value=_ANY),
        msg("No such option: {value}", value=_ANY),
        msg("No such command {value}. Did you mean {near}?", value=_ANY, near=_ANY),
        msg("No such command {value}.", value=_ANY),
        msg("Option {value} requires an argument.", value=_ANY),
        # csv
        msg("unexpected end of data"),
        msg("{value} expected after '\"'", value=_ANY),
        # json
        msg("Expecting value"),
        msg("Expecting {value} delimiter", value=_ANY),
        msg("Expecting property name enclosed in double quotes"),
        msg("Unterminated string starting at"),
        msg("Invalid control character at"),
        msg("Invalid \\escape"),
        msg("Extra data"),
        # pydantic
        msg("Field required"),
        msg("Input should be a valid string"),
        msg("Input should be a valid list"),
        msg("Input should be a valid tuple"),
        msg("Input should be a valid dictionary"),
        msg("Input should be a valid dictionary or instance of {value}", value=_ANY),
        msg("Input should be a valid boolean"),
        msg("Input should be a valid boolean, unable to interpret input"),
        msg("Input should be a valid integer"),
        msg("Input should be a valid integer, unable to parse string as an integer"),
        msg("Input should be a valid integer, got a number with a fractional part"),
        msg("Input should be a valid number"),
        msg("Input should be a valid number, unable to parse string as a number"),
        msg("Input should be a finite number"),
        msg("Input should be greater than or equal to {value}", value=_ANY),
        msg("Input should be greater than {value}", value=_ANY),
        msg("Input should be less than or equal to {value}", value=_ANY),
        msg("Input should be less than {value}", value=_ANY),
        msg("Input should be {value}", value=_ANY),
        msg("String should have at least 1 character"),
        msg("List should have at least 1 item after validation, not 0"),
        msg("List should have at least 2 items after validation, not {value}", value=_ANY),
    )
