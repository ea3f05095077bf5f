"""Text that YAML, or a spreadsheet before it, turned into something else."""

from collections.abc import Mapping
from datetime import date
from typing import Any

from calibrate.core.errors import InputError

_TEXT_KEYS = frozenset(
    {
        *("samples", "labels", "recorded", "slices", "name", "model", "rubric", "language"),
        *("family", "own_names", "probes", "api_key_env", "reasoning_effort"),
    }
)
_NUMBER_KEYS = frozenset(
    {
        *("pass_at", "score_threshold", "repeats", "concurrency", "retries", "timeout"),
        *("temperature", "top_p", "seed", "max_tokens", "requests_per_minute"),
    }
)


def refuse_retyped(settings: Any, where: str) -> None:
    """Name the cause where `no` became false, `4.10` a number, or `1-5` a date."""
    for key, given in settings.items() if isinstance(settings, Mapping) else ():
        for value in given if isinstance(given, list) else [given]:
            if key == "scale" and isinstance(value, int | float | date):
                raise InputError(
                    f"{where}: scale: {value} is not a scale. Write binary, or the lowest and "
                    "highest grade with a dash, such as 1-5."
                )
            if key in _TEXT_KEYS and isinstance(value, int | float | date):
                kind = "a date" if isinstance(value, date) else "a number"
                kind = "yes or no" if isinstance(value, bool) else kind
                raise InputError(f"{where}: {key}: YAML reads this as {kind}. Put it in quotes.")
            if key in _NUMBER_KEYS and isinstance(value, bool):
                raise InputError(f"{where}: {key}: expected a number, not yes or no.")
