"""Where a policy asks less than the one that was first stated."""

from collections.abc import Iterator, Mapping
from typing import Any

from calibrate.core.policy import FLOORS, Policy

_PAID_FOR_OR_NO_GATE = ("looks", "candidates", "alt_test_epsilon")


def easings(first: Mapping[str, Any], now: Mapping[str, Any]) -> Iterator[tuple[str, Any, Any]]:
    """Each such key with both values. A change counts unless it is known to ask more."""
    defaults = Policy().model_dump(mode="json")
    replaced = first.get("max_gap_to_raters") is None and now.get("max_gap_to_raters") is not None
    for key, default in defaults.items():
        if replaced and key in FLOORS:  # One change, which `max_gap_to_raters` reports.
            continue
        old, new = first.get(key, default), now.get(key, default)
        if (
            old != new
            and key not in _PAID_FOR_OR_NO_GATE
            and not _asks_more(key, old, new, default)
        ):
            yield key, old, new


def _asks_more(key: str, old: Any, new: Any, default: Any) -> bool:
    if key == "max_probe_bias":
        limits = ((limit, new.get(name)) for name, limit in old.items() if limit is not None)
        return all(now is not None and now <= then for then, now in limits)
    if key == "min_caught":
        return all((new.get(kind) or 0) >= (limit or 0) for kind, limit in old.items())
    if key == "required_slices":
        return all(name in new and _covers(new[name], values) for name, values in old.items())
    if key == "decide_by_probe":
        return set(new) <= set(old)
    if old is None or new is None:
        # Where a limit is the default, None waives it. Elsewhere, setting one replaces others.
        return old is None and default is not None
    if key == "confidence" or key.startswith("min_"):
        return bool(new > old)
    return (key.startswith("max_") or key in ("valid_days", "escalate")) and new < old


def _covers(values: list[Any] | None, earlier: list[Any] | None) -> bool:
    return values is None or (earlier is not None and set(earlier) <= set(values))
