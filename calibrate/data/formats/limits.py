"""How large a table may be. Each limit is far above real use."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TextIO

from calibrate.core.errors import InputError
from calibrate.core.messages import msg
from calibrate.data.places import place_in

MAX_FILE_BYTES = 2_000_000_000
MAX_WORKBOOK_BYTES = 500_000_000
MAX_LINE_CHARACTERS = 20_000_000
MAX_COLUMNS = 2_000
MAX_NESTING = 50

SPLIT_THE_FILE = msg("Split it into smaller files.")


def check_limit(where: str, what: str, found: int, limit: int, fix: str) -> None:
    """Refuse `found` of `what` if that is more than `limit`."""
    if found > limit:
        raise over_limit(where, what, limit, fix)


def over_limit(where: str, what: str, limit: int, fix: str) -> InputError:
    return InputError(
        msg(
            "{where}: over the limit of {limit:,} {what}. {fix}",
            where=where,
            limit=limit,
            what=what,
            fix=fix,
        )
    )


def bounded_lines(path: Path, file: TextIO) -> Iterator[str]:
    """The lines of a file, never holding more of one than the limit."""
    lines = iter(partial(file.readline, MAX_LINE_CHARACTERS + 1), "")
    for number, line in enumerate(lines, 1):
        if len(line) > MAX_LINE_CHARACTERS:
            where, fix = place_in(path, "line", number), msg("Keep one item on each line.")
            check_limit(where, msg("characters in a line"), len(line), MAX_LINE_CHARACTERS, fix)
        yield line.removeprefix("\ufeff") if number == 1 else line
