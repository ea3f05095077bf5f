"""The store's memory of which judges were tried on which test items, against which labels.

Trying again is one more chance of a lucky pass, so the error budget covers earlier tries too.
Items are known by their text and judges by their configuration, so no renaming starts afresh.
"""

import json
import time
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import blake2b, sha256
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from calibrate.core.records import Dataset, History, JudgeProfile
from calibrate.rubrics.samples import texts_of
from calibrate.runner.store import Store

Hashes = NDArray[np.uint64]

_HASH = np.dtype("<u8")
_TEXT_COLUMNS = ("question", "contexts", "answer", "answer_a", "answer_b")
_NO_LOOK = ""
_SAME_STUDY_SECONDS = 30 * 24 * 3600
_NOT_CONTENT = ("id", "split", "group", "label")


@dataclass(frozen=True)
class _Trial:
    judge: str
    """The same for every trial of one judge."""
    labels: str
    round: str
    settings: str
    items: Hashes
    verdicts: Hashes | None
    """For a recorded judge, what it said about each of `items`."""
    tried_at: float = field(default_factory=time.time)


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
        """What trying these judges now would add up to. `table` holds the recorded ones' rows."""
        earlier = self._earlier()
        return self._count(earlier, [self._trial(judge, table, earlier) for judge in judges])

    def record(self, judges: Sequence[JudgeProfile], table: pd.DataFrame) -> History:
        """Remember these trials. A judge that gave no verdict at all had no chance to pass."""
        answered = set(table["judge"][table["failure"].isna()].unique())
        with self._store.transaction():
            earlier = self._earlier()
            trials = [self._trial(judge, table, earlier) for judge in judges]
            for judge, trial in zip(judges, trials, strict=True):
                if judge.name in answered:
                    self._write(judge.name, trial)
        self.record_dev([judge for judge in judges if judge.name in answered])
        return self._count(earlier, trials)

    def record_dev(self, judges: Sequence[JudgeProfile]) -> None:
        """Tries on dev items cost nothing, unless a later split makes test items of them."""
        with self._store.transaction():
            for judge in judges:
                if len(self._dev_items) and not judge.configuration.get("recorded"):
                    settings = _digest(judge.configuration)
                    trial = _Trial(settings, _NO_LOOK, "", settings, self._dev_items, None)
                    self._write(judge.name, trial)

    def _write(self, name: str, trial: _Trial) -> None:
        items = trial.items.tobytes()
        item_set = sha256(items).hexdigest()
        self._store.execute("INSERT OR IGNORE INTO item_sets VALUES (?, ?)", item_set, items)
        self._store.execute(
            "INSERT OR IGNORE INTO trials VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            *(trial.judge, item_set, trial.labels, trial.round, trial.settings),
            None if trial.verdicts is None else trial.verdicts.tobytes(),
            *(name, trial.tried_at),
        )

    def _count(self, earlier: Sequence[_Trial], now: Sequence[_Trial]) -> History:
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
    def _with_less_text(self) -> Hashes:
        """The test items as they were known if a column has been added since."""
        present = [name for name in _TEXT_COLUMNS if name in self._tested]
        fewer = [some for size in range(1, len(present)) for some in combinations(present, size)]
        return np.concatenate([_item_hashes(self._tested, some) for some in [["id"], *fewer]])

    def _earlier(self) -> list[_Trial]:
        trials = []
        for digest, blob in self._store.execute("SELECT digest, items FROM item_sets"):
            items = np.frombuffer(blob, _HASH)
            if np.isin(items, self._items).any() or np.isin(items, self._with_less_text).any():
                for *names, verdicts, tried_at in self._store.execute(
                    "SELECT judge, labels, round, settings, verdicts, tried_at FROM trials "
                    "WHERE item_set = ? ORDER BY tried_at",
                    digest,
                ):
                    judge, labels, round_name, settings = names
                    said = None if verdicts is None else np.frombuffer(verdicts, _HASH)
                    trials.append(
                        _Trial(judge, labels, round_name, settings, items, said, tried_at)
                    )
        return trials

    def _trial(
        self, judge: JudgeProfile, table: pd.DataFrame | None, earlier: Sequence[_Trial]
    ) -> _Trial:
        if table is None or not judge.configuration.get("recorded"):
            settings = _digest(judge.configuration)
            return _Trial(settings, self._labels, self._round or "", settings, self._items, None)
        settings = _digest([str(judge.scale), judge.pass_at, judge.score_threshold])
        said = self._verdict_hashes(table[table["judge"] == judge.name])
        identity = _digest([settings, self._items.tobytes().hex(), said.tobytes().hex()])
        # A table that gained items is still the same judge if it says the same about the old ones.
        same = [trial.judge for trial in earlier if self._repeats(trial, settings, said)]
        if same and identity not in same:
            identity = same[0]
        return _Trial(identity, self._labels, self._round or "", settings, self._items, said)

    def _repeats(self, trial: _Trial, settings: str, said: Hashes) -> bool:
        if trial.verdicts is None or trial.settings != settings:
            return False
        _, then, now = np.intersect1d(trial.items, self._items, True, return_indices=True)
        return np.array_equal(trial.verdicts[then], said[now])

    def _verdict_hashes(self, rows: pd.DataFrame) -> Hashes:
        rows = rows[rows["failure"].isna() & rows["probe"].isna()]
        said = np.zeros(len(self._items), _HASH)
        columns = [
            rows[name].tolist() for name in ("id", "order", "verdict", "score", "confidence")
        ]
        places, hashes = [], []
        for item, order, verdict, score, confidence in zip(*columns, strict=True):
            if item in self._place_of:
                places.append(self._place_of[item])
                answer = verdict if isinstance(verdict, str) else repr(score)
                hashes.append(_hash([order, answer, repr(confidence)]))
        np.add.at(said, np.array(places, np.intp), np.array(hashes, _HASH))
        return said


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
