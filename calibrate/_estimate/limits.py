"""The limits that a rate can be held to."""

from calibrate.core.errors import InputError
from calibrate.core.messages import msg


def checked_limits(
    min_rate: float | None, max_drop: float | None, confidence: float, *, has_baseline: bool
) -> dict[str, float]:
    """Those that were given, by name."""
    if not 0.5 < confidence <= 0.9999:
        raise InputError(
            msg("The confidence is {value:g}. Give a share, such as 0.95.", value=confidence)
        )
    if min_rate is not None and not 0 <= min_rate <= 1:
        raise InputError(
            msg("--min-rate is {value:g}. Give a share from 0 to 1: 90% is 0.9.", value=min_rate)
        )
    if max_drop is not None and not 0 <= max_drop < 1:
        raise InputError(
            msg("--max-drop is {value:g}. Give a share under 1: 2 points is 0.02.", value=max_drop)
        )
    if max_drop is not None and not has_baseline:
        raise InputError(msg("--max-drop needs the verdicts on an earlier version (--baseline)."))
    given = {"min_rate": min_rate, "max_drop": max_drop}
    return {name: limit for name, limit in given.items() if limit is not None}
