"""What to paste, to answer the questions that reading the tables raised."""

import json

from calibrate.core.commands import command
from calibrate.core.messages import joined, msg

_TAKE_FLAGS = ("certify", "estimate", "labels", "split", "score")
_MAPPINGS = {"--column": "columns", "--label-word": "label_words", "--rows": "rows"}


def with_answers(typed: list[str], flags: list[str]) -> str:
    """The command with `flags` added or, where a study names the tables, its new lines."""
    # `--language zh` may stand before the command's name.
    if typed[2 if typed[0] == "--language" else int(typed[0].startswith("-"))] in _TAKE_FLAGS:
        check = msg("Check each choice, replace any word in capitals, and then run:")
        return joined("\n", check, "\n  ", command(*_replaced(typed, flags)))
    mappings: dict[str, dict[str, str]] = {}
    lines = []
    for flag, value in zip(flags[::2], flags[1::2], strict=True):
        if flag in _MAPPINGS:
            left, _, right = value.partition("=")
            mappings.setdefault(_MAPPINGS[flag], {})[left] = right
        else:
            lines.append(f"{flag.removeprefix('--').replace('-', '_')}: {value}")
    lines += [f"{key}: {json.dumps(each, ensure_ascii=False)}" for key, each in mappings.items()]
    check = msg(
        "Check each choice, replace any word in capitals, and then add beside the table's path "
        "in the study:"
    )
    return joined(joined("\n", check), *lines, by="\n  ")


def _replaced(typed: list[str], flags: list[str]) -> list[str]:
    """An answer takes the place of what was typed for the same thing, which may not repeat."""
    words = list(typed)
    for flag, value in zip(flags[::2], flags[1::2], strict=True):
        start = value.partition("=")[0] + "=" if flag in _MAPPINGS else ""
        for place in reversed(range(len(words) if flag != "--rows" else 0)):
            if words[place].startswith(f"{flag}={start}"):
                del words[place]
            elif words[place] == flag and words[place + 1].startswith(start):
                del words[place : place + 2]
        words += [flag, value]
    return words
