"""Count the rewrites that were checked on the same dev items. Each is a chance of a lucky gain."""

from collections.abc import Sequence
from pathlib import Path

from calibrate.core.clock import now
from calibrate.core.records import JudgeProfile
from calibrate.ledger.entries import LabelSet, RewriteCheck
from calibrate.ledger.file import append, locked, read_ledger
from calibrate.ledger.tries import Attempt, Tries, guidance_key, related_sets


def record_check(path: Path, attempt: Attempt, judges: Sequence[JudgeProfile], key: str) -> int:
    """This check's number among those of any judge that share a dev item and a question with it.

    One that was made before, which has the same `key`, keeps its number.
    """
    with locked(path):
        ledger = read_ledger(path)
        related = related_sets(ledger.all(LabelSet), attempt.dev)
        checks = (each for each in ledger.all(RewriteCheck) if each.label_set in related)
        numbers = {each.key: each.number for each in checks}
        check = RewriteCheck(
            at=now(),
            name=judges[0].name,
            label_set=attempt.dev.label_set.key,
            key=key,
            number=numbers.get(key, len(numbers) + 1),
            guidance=guidance_key(judges[-1]),
        )
        tries = Tries(ledger, attempt, judges, None).entries([judge.name for judge in judges])
        append(path, [*tries, check])
    return check.number
