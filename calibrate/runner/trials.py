"""The record of which judges were tried on which test items, against which labels.

Trying again is one more chance of a lucky pass, so the error budget covers earlier tries too.
Items are identified by text and judges by configuration, so renaming does not reset the count.
"""

import json
import time
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from hashlib import blake2b, sha256
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from calibrate.core.records import Dataset, History, JudgeProfile
from calibrate.rubrics.samples import texts_of
from calibrate.runner.store import Store, Trial

Hashes = NDArray[np.uint64]

_HASH = np.dtype("<u8")
_TEXT_COLUMNS = ("question", "contexts", "answer", "answer_a", "answer_b")
_NO_LOOK = ""
_SAME_STUDY_SECONDS = 30 * 24 * 3600
_NOT_CONTENT = ("id", "split", "group", "label")


class Trials:
    """The trials in a store that share a test item with this data set."""

    def __init__(self, store: Store, dataset: Dataset, round_name: str | None) -> None:
        self._store = store
        self._round = round_name
        labelled = dataset.labelled_samples
        is_dev = (labelled.reindex(columns=["split"])["split"] == "dev").to_numpy(bool)
        columns = [name for name in _TEXT_COLUMNS if name in labelled]
        hashes = _item_hashes(labelled, columns or [_longest_column(labelled)])
        ids = labelled["id"][~is_dev].tolist()
        self._tested = labelled[~is_dev]
        self._items, places = np.unique(hashes[~is_dev], return_inverse=True)
        self._dev_items = np.setdiff1d(hashes[is_dev], self._items)
        self._place_of = dict(zip(ids, places.tolist(), strict=True))
        self._labels = _label_digest(dataset, dict(zip(ids, hashes[~is_dev].tolist(), strict=True)))

    def history(self, judges: Sequence[JudgeProfile], table: pd.DataFrame | None) -> History:
        """The history if these judges were tried now. `table` holds the recorded ones' rows."""
        earlier = self._earlier()
        return self._count(earlier, [self._trial(judge, table, earlier) for judge in judges])

    def record(self, judges: Sequence[JudgeProfile], table: pd.DataFrame) -> History:
        """Store these trials. A judge that gave no verdict at all had no chance to pass."""
        answered = set(table["judge"][table["failure"].isna()].unique())
        with self._store.transaction():
            earlier = self._earlier()
            trials = [self._trial(judge, table, earlier) for judge in judges]
            for trial in trials:
                if trial.name in answered:
                    self._store.add_trial(trial)
        self.record_dev([judge for judge in judges if judge.name in answered])
        return self._count(earlier, trials)

    def record_dev(self, judges: Sequence[JudgeProfile]) -> None:
        """Tries on dev items use no error budget, unless those items later become test items."""
        with self._store.transaction():
            for judge in judges:
                if len(self._dev_items) and not judge.configuration.get("recorded"):
                    trial = self._trial(judge, None, ())._replace(labels=_NO_LOOK, round="")
                    self._store.add_trial(trial._replace(items=self._dev_items.tobytes()))

    def _count(self, earlier: Sequence[Trial], now: Sequence[Trial]) -> History:
        tests = [trial for trial in (*earlier, *now) if trial.labels != _NO_LOOK]
        this_round = self._round or ""
        began = min((trial.tried_at for trial in tests if trial.round == this_round), default=0)
        # The most looks that any one judge had, so that judges times looks covers every try.
        looks = defaultdict(set)
        for trial in tests:
            # Next quarter's round is a new study. One soon after the last is a second chance.
            if trial.round == this_round or abs(trial.tried_at - began) < _SAME_STUDY_SECONDS:
                asked_in = trial.round if trial.verdicts is None else None
                looks[trial.judge].add((trial.labels, asked_in))
        return History(
            other_judges=len({trial.judge for trial in earlier} - {trial.judge for trial in now}),
            looks=max(map(len, looks.values()), default=1),
            round=self._round,
        )

    @cached_property
    def _items_with_fewer_columns(self) -> Hashes:
        """The hashes that the test items had before any of their columns was added."""
        present = [name for name in _TEXT_COLUMNS if name in self._tested]
        fewer = [some for size in range(1, len(present)) for some in combinations(present, size)]
        return np.concatenate([_item_hashes(self._tested, some) for some in [["id"], *fewer]])

    def _earlier(self) -> list[Trial]:
        trials = []
        for digest, blob in self._store.item_sets():
            items = np.frombuffer(blob, _HASH)
            if (
                np.isin(items, self._items).any()
                or np.isin(items, self._items_with_fewer_columns).any()
            ):
                trials += self._store.trials(digest, blob)
        return trials

    def _trial(
        self, judge: JudgeProfile, table: pd.DataFrame | None, earlier: Sequence[Trial]
    ) -> Trial:
        items, now = self._items.tobytes(), time.time()
        settings = _digest(judge.configuration)
        trial = Trial(
            items, settings, self._labels, self._round or "", settings, None, judge.name, now
        )
        if table is None or not judge.configuration.get("recorded"):
            return trial
        settings = _digest([str(judge.scale), judge.pass_at, judge.score_threshold])
        verdict_hashes = self._verdict_hashes(table[table["judge"] == judge.name])
        identity = _digest([settings, items.hex(), verdict_hashes.tobytes().hex()])
        # A table that gained items is still the same judge if it says the same about the old ones.
        same = [each.judge for each in earlier if self._repeats(each, settings, verdict_hashes)]
        if same and identity not in same:
            identity = same[0]
        return trial._replace(judge=identity, settings=settings, verdicts=verdict_hashes.tobytes())

    def _repeats(self, trial: Trial, settings: str, verdict_hashes: Hashes) -> bool:
        if trial.verdicts is None or trial.settings != settings:
            return False
        items, verdicts = np.frombuffer(trial.items, _HASH), np.frombuffer(trial.verdicts, _HASH)
        _, then, now = np.intersect1d(items, self._items, True, return_indices=True)
        return np.array_equal(verdicts[then], verdict_hashes[now])

    def _verdict_hashes(self, rows: pd.DataFrame) -> Hashes:
        rows = rows[rows["failure"].isna() & rows["probe"].isna()]
        verdict_hashes = np.zeros(len(self._items), _HASH)
        columns = [
            rows[name].tolist() for name in ("id", "order", "verdict", "score", "confidence")
        ]
        places, hashes = [], []
        for item, order, verdict, score, confidence in zip(*columns, strict=True):
            if item in self._place_of:
                places.append(self._place_of[item])
                answer = verdict if isinstance(verdict, str) else repr(score)
                hashes.append(_hash([order, answer, repr(confidence)]))
        np.add.at(verdict_hashes, np.array(places, np.intp), np.array(hashes, _HASH))
        return verdict_hashes


def _item_hashes(samples: pd.DataFrame, columns: Sequence[str]) -> Hashes:
    hashes = []
    for cells in zip(*(samples[name].tolist() for name in columns), strict=True):
        row = dict(zip(columns, cells, strict=True))
        # Sorted and without spaces: swapping a with b, or saving from Excel, makes no new item.
        texts = ("".join(text.split()) for name in columns for text in texts_of(row, name))
        hashes.append(_hash(sorted(texts)))
    return np.array(hashes, _HASH)


def _longest_column(samples: pd.DataFrame) -> str:
    """Where a user's own rubric finds its text; the id, if the samples hold no text."""
    lengths = {
        str(name): samples[name].astype("str").str.len().mean()
        for name in samples
        if name not in _NOT_CONTENT
    }
    texts = {name: length for name, length in lengths.items() if length >= 20}
    return max(texts, key=texts.__getitem__, default="id")


def _label_digest(dataset: Dataset, hash_of: Mapping[str, int]) -> str:
    labels = zip(dataset.labels["id"].tolist(), dataset.labels["label"].tolist(), strict=True)
    given = sorted((hash_of[item], label) for item, label in labels if item in hash_of)
    return _digest([str(dataset.scale), dataset.pass_at, given])


def _hash(texts: Iterable[str]) -> int:
    joined = "\0".join(texts).encode(errors="replace")
    return int.from_bytes(blake2b(joined, digest_size=8).digest())


def _digest(value: Any) -> str:
    return sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
