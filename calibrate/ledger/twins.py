"""Criteria of one run that have the same labels, and so are one question."""

from collections.abc import Sequence
from pathlib import Path

from calibrate.core.records import Verdicts
from calibrate.ledger.entries import Entry
from calibrate.ledger.file import read_ledger
from calibrate.ledger.label_sets import same_question, shared_items
from calibrate.ledger.tries import Attempt, Tries


def are_twins(first: Attempt, second: Attempt) -> bool:
    if first is second or not (first.tests and second.tests):
        return False
    then, now = first.test.label_set, second.test.label_set
    shared = shared_items(then, now)
    return bool(shared) and same_question(then, now, shared)


def coming_tries(path: Path, twins: Sequence[tuple[Attempt, Verdicts]]) -> list[Entry]:
    """The tries that these are about to make. Whichever is decided first must pay for them too."""
    ledger = read_ledger(path) if twins else None
    return [
        entry
        for attempt, verdicts in twins
        if ledger is not None
        for entry in Tries(ledger, attempt, verdicts.judges, verdicts.table).entries(
            [judge.name for judge in verdicts.judges]
        )
    ]
