"""What to paste, to answer the questions that reading the tables raised."""

import json
import shlex

_TAKE_FLAGS = ("certify", "estimate", "labels", "split", "score")
_MAPPINGS = {"--column": "columns", "--label-word": "label_words", "--rows": "rows"}


def with_answers(typed: list[str], flags: list[str]) -> str:
    """The command with `flags` added or, where a study names the tables, its new lines."""
    check = "Check each choice, replace any word in capitals, and then"
    if typed[0] in _TAKE_FLAGS:
        return f"\n{check} run:\n  {shlex.join(['calibrate', *typed, *flags])}"
    mappings: dict[str, dict[str, str]] = {}
    lines = []
    for flag, value in zip(flags[::2], flags[1::2], strict=True):
        if flag in _MAPPINGS:
            left, _, right = value.partition("=")
            mappings.setdefault(_MAPPINGS[flag], {})[left] = right
        else:
            lines.append(f"{flag.removeprefix('--').replace('-', '_')}: {value}")
    lines += [f"{key}: {json.dumps(each, ensure_ascii=False)}" for key, each in mappings.items()]
    return "\n  ".join([f"\n{check} add beside the table's path in the study:", *lines])
