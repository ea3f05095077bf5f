"""How large a table may be. Each limit is far above real use."""

from calibrate.core.errors import InputError

MAX_FILE_BYTES = 2_000_000_000
MAX_WORKBOOK_BYTES = 500_000_000
MAX_LINE_CHARACTERS = 20_000_000
MAX_COLUMNS = 2_000
MAX_NESTING = 50

SPLIT_THE_FILE = "Split it into smaller files."


def check_limit(where: str, what: str, found: int, most: int, fix: str) -> None:
    """Refuse `found` of `what` if that is more than `most`."""
    if found > most:
        raise InputError(f"{where}: over the limit of {most:,} {what}. {fix}")
