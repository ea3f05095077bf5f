"""The places where YAML reads something other than what the user meant."""

import re
from collections.abc import Container, Mapping
from datetime import date
from typing import Any

from calibrate.core.errors import InputError
from calibrate.core.messages import msg

# What a Chinese keyboard, a web page or the Tab key puts where YAML needs a colon or a space.
_LOOK_ALIKE = r"(?m)^(?: *[\t\xa0\u3000]|[ -]*[a-z_]+(?:：|:[\xa0\u3000]))"
_BOOLEAN_WORDS = {True: ("yes", "true", "on"), False: ("no", "false", "off")}
_TEXT_KEYS = frozenset(
    {
        *("samples", "labels", "recorded", "slices", "name", "model", "rubric", "language"),
        *("family", "own_names", "probes", "planted", "api_key_env", "reasoning_effort"),
    }
)
_NUMBER_KEYS = frozenset(
    {
        *("pass_at", "score_threshold", "repeats", "concurrency", "retries", "timeout"),
        *("temperature", "top_p", "seed", "max_tokens", "requests_per_minute"),
    }
)


def key_problem(key: str, earlier_keys: Container[str], *, is_blank: bool) -> str | None:
    """YAML reads a forgotten limit as null, and keeps the last of two equal keys. Either could
    loosen a policy unnoticed."""
    if is_blank and holds_limits(key):
        return blank_limit(key)
    return msg("the key '{key}' is given twice", key=key) if key in earlier_keys else None


def holds_limits(key: str) -> bool:
    """Whether its value is a limit or, as under `max_probe_bias`, several."""
    return key.startswith(("min_", "max_"))


def blank_limit(key: str) -> str:
    return msg("'{key}' has no value; give its limit, or write null for none", key=key)


def look_alike_hint(text: str) -> str:
    """A sentence on the first character that only looks like a colon or a space, if any does."""
    if not (found := re.search(_LOOK_ALIKE, text)):
        return ""
    line = text.count("\n", 0, found.start()) + 1
    names = {"：": msg("a full-width colon"), "\t": msg("a tab"), "\xa0": msg("a no-break space")}
    name = names.get(found[0][-1], msg("a full-width space"))
    return msg(
        "Line {line} has {name}; YAML needs a plain ':' and plain spaces.", line=line, name=name
    )


def possible_spellings(key: Any) -> tuple[str, ...]:
    """What the user may have typed. YAML reads several words as true, and several as false."""
    return _BOOLEAN_WORDS[key] if isinstance(key, bool) else (str(key),)


def refuse_boolean_limit(given: Any) -> None:
    """YAML reads `no` and `off` as false, which as a number would be a limit of zero."""
    values = given.values() if isinstance(given, Mapping) else [given]
    if any(isinstance(value, bool) for value in values):
        raise ValueError(msg("expected a number; to waive a gate, write null"))


def refuse_retyped(settings: Any, where: str) -> None:
    """Name the cause where `no` became false, `4.10` a number, or `1-5` a date."""
    for key, given in settings.items() if isinstance(settings, Mapping) else ():
        for value in given if isinstance(given, list) else [given]:
            if key == "scale" and isinstance(value, int | float | date):
                raise InputError(
                    msg(
                        "{where}: scale: {value} is not a scale. Write binary, or the lowest and "
                        "highest grade with a dash, such as 1-5.",
                        where=where,
                        value=value,
                    )
                )
            if key in _TEXT_KEYS and isinstance(value, int | float | date):
                kind = msg("a date") if isinstance(value, date) else msg("a number")
                kind = msg("yes or no") if isinstance(value, bool) else kind
                raise InputError(
                    msg(
                        "{where}: {key}: YAML reads this as {kind}. Put it in quotes.",
                        where=where,
                        key=key,
                        kind=kind,
                    )
                )
            if key in _NUMBER_KEYS and isinstance(value, bool):
                raise InputError(
                    msg("{where}: {key}: expected a number, not yes or no.", where=where, key=key)
                )
