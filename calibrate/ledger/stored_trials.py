"""The tries that earlier releases kept in the reply store, as a ledger's entries."""

from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from struct import iter_unpack

from calibrate.core.secrets import without_keys
from calibrate.ledger.entries import Entry, LabelSet, Try, key_of
from calibrate.ledger.item_hashes import WHOLE, short_item, short_verdict
from calibrate.ledger.label_sets import KEPT_ITEMS
from calibrate.runner.store import Store


def stored_entries(path: Path) -> Iterator[Entry]:
    if not path.exists():
        return
    with Store(path) as store:
        trials = store.trials()
    for trial in trials:
        items, look = _numbers(trial.items), trial.labels[:16]
        key = key_of([trial.items.hex(), look])
        yield LabelSet(
            key=key,
            items=len(items),
            question=None,
            by_text=look,
            by_id=None,
            labels=(),
            columns={WHOLE: tuple(map(short_item, items[:KEPT_ITEMS]))},
        )
        verdicts = [short_verdict(each) for each in _numbers(trial.verdicts or b"")]
        yield Try(
            at=datetime.fromtimestamp(trial.tried_at, UTC),
            name=without_keys(trial.name),
            judge=trial.judge[:16],
            label_set=key,
            look=look,
            round=trial.round,
            settings=trial.settings[:16] if verdicts else None,
            all_verdicts=key_of(verdicts) if verdicts else None,
            verdicts=tuple(verdicts[:KEPT_ITEMS]) or None,
        )


def _numbers(packed: bytes) -> list[int]:
    return [number for (number,) in iter_unpack("<Q", packed)]
