"""How many more labels would settle a gate, if the judge keeps doing as it has."""

from collections.abc import Callable, Mapping
from math import ceil

from calibrate.metrics.gates import Gate
from calibrate.stats.bounds import Evidence

MAX_LABELS = 10_000_000
_PRECISION = 0.005


def labels_needed(
    gate: Gate, evidence: Mapping[str, Evidence], items: int, alpha: float
) -> int | None:
    """More labelled items for the gate to pass; None if no likely number would do."""

    def passes(total: int) -> bool:
        return gate.decide_from(evidence, alpha, total / items).status == "passed"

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
