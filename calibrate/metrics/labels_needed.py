"""How many more labels would settle a gate, if the judge keeps doing as it has."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from math import ceil, sqrt

from calibrate.core.intervals import Interval
from calibrate.metrics.gates import Gate
from calibrate.stats.bounds import Evidence

MAX_LABELS = 10_000_000
_PRECISION = 0.005
_UNLUCKY = 0.2
_GROWN = 10_000


def labels_needed(
    gate: Gate, evidence: Mapping[str, Evidence], items: int, alpha: float
) -> int | None:
    """More labelled items for the gate to pass; None if no likely number would do."""

    def passes(total: int) -> bool:
        return gate.decide_from(evidence, alpha, total / items).status == "passed"

    total = fewest_that_pass(passes, items + 1)
    return None if total is None else total - items


def labels_if_unlucky(
    gate: Gate, evidence: Mapping[str, Evidence], items: int, alpha: float
) -> int | None:
    """As `labels_needed` for a bias, if the new labels move it as they do one time in five."""
    # Read from a far larger study and scaled back, which leaves out the bound's imaginary group.
    found = gate.decide_from(evidence, _UNLUCKY, _GROWN).measured
    if not isinstance(found, Interval) or gate.limit is None:
        return None
    parts = [part for part in found.parts.values() if isinstance(part, Interval)] or [found]
    wander = max(part.high - part.low for part in parts) / 2 * sqrt(_GROWN)

    def passes(total: int) -> bool:
        stricter = replace(gate, limit=(gate.limit or 0) - wander * sqrt(1 - items / total))
        return stricter.decide_from(evidence, alpha, total / items).status == "passed"

    total = fewest_that_pass(passes, items + 1)
    return None if total is None else total - items


def fewest_that_pass(passes: Callable[[int], bool], least: int) -> int | None:
    """The smallest size from `least` up that passes, for a test that stays passed as size grows."""
    too_few, enough = least - 1, least
    while not passes(enough):
        if enough >= MAX_LABELS:
            return None
        too_few, enough = enough, min(2 * enough, MAX_LABELS)
    while enough - too_few > ceil(_PRECISION * enough):
        middle = (too_few + enough) // 2
        too_few, enough = (too_few, middle) if passes(middle) else (middle, enough)
    return enough
