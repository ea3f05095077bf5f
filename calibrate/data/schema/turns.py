"""A cell that holds the earlier turns of a conversation."""

from typing import Any

from calibrate.data.importers.payloads import parsed, turns_in
from calibrate.data.schema.passages import read_passages


def read_turns(cell: Any) -> list[str]:
    """Chat messages as `user: ...` and `assistant: ...`, or else the texts as they are written."""
    turns = turns_in(parsed(cell))
    return read_passages(cell) if turns is None else [f"{role}: {text}" for role, text in turns]
