"""Labelled items as the hashes by which a ledger knows them. Ids and file formats do not matter."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from hashlib import blake2b
from itertools import combinations

import pandas as pd

from calibrate.core.records import UNNAMED_CRITERION, Dataset
from calibrate.ledger.entries import HASH_BYTES, LabelSet, Question, key_of
from calibrate.ledger.label_sets import Shared, shared_items
from calibrate.rubrics.samples import texts_of

WHOLE = "whole"
"""The one column of a set from a reply store: a hash of all the text that its items had."""

_TEXT_COLUMNS = ("question", "contexts", "answer", "answer_a", "answer_b")
_NOT_CONTENT = ("id", "split", "group", "label")


class HashedItems:
    """A data set's test items, or its dev items. Those with the same text are one item."""

    def __init__(self, dataset: Dataset, labels_file: str, *, dev: bool = False) -> None:
        labelled = dataset.labelled_samples
        is_dev = (labelled.reindex(columns=["split"])["split"] == "dev").to_numpy(bool)
        self._dataset, self._file, samples = dataset, labels_file, labelled[is_dev == dev]
        present = [name for name in _TEXT_COLUMNS if name in labelled]
        self._names = present or [_longest_column(labelled)]
        hashes, ids = _item_hashes(samples, self._names), samples["id"].tolist()
        self._hash_of = dict(zip(ids, hashes, strict=True))
        row_of = {hashes[row]: row for row in sorted(range(len(ids)), key=ids.__getitem__)}
        self._wholes = sorted(row_of)
        self._samples = samples.iloc[[row_of[whole] for whole in self._wholes]]

    def __len__(self) -> int:
        return len(self._wholes)

    @cached_property
    def label_set(self) -> LabelSet:
        dataset, hash_of = self._dataset, self._hash_of
        rows = zip(dataset.labels["id"].tolist(), dataset.labels["label"].tolist(), strict=True)
        by_id = sorted(row for row in rows if row[0] in hash_of)
        by_text = sorted((hash_of[item], label) for item, label in by_id)
        votes: defaultdict[int, list[str]] = defaultdict(list)
        for whole, label in by_text:
            votes[whole].append(label)
        named = dataset.criterion != UNNAMED_CRITERION
        beside = {*dataset.samples.columns, *dataset.other_criteria}
        question = Question(
            criterion=dataset.criterion if named else None,
            recorded=dataset.criterion_recorded,
            file=key_of(self._file),
            beside=tuple(sorted(map(key_of, beside))) if named else (),
        )
        queue = dataset.look.queue.name if dataset.look else None
        text_key, id_key = (
            key_of([str(dataset.scale), dataset.pass_at, given]) for given in (by_text, by_id)
        )
        return LabelSet(
            key=key_of([text_key, id_key, question.criterion, question.file, queue]),
            queue=queue,
            items=len(self),
            question=question,
            by_text=text_key,
            by_id=id_key,
            labels=tuple(_hash([_most_common(votes[whole])]) % 2**16 for whole in self._wholes),
            votes=tuple(_division(votes[whole]) for whole in self._wholes) if queue else (),
            columns=self._columns(),
        )

    def shared_with(self, earlier: LabelSet) -> Shared:
        if WHOLE not in earlier.columns:
            return shared_items(earlier, self.label_set)
        places = self._places_with_any_columns
        return [(n, places[h]) for n, h in enumerate(earlier.columns[WHOLE]) if h in places]

    def ids_in(self, earlier: LabelSet) -> list[str]:
        """The ids, here, of the items that an earlier set has too."""
        return sorted(self._samples["id"].iloc[[place for _, place in self.shared_with(earlier)]])

    def verdict_hashes(self, rows: pd.DataFrame) -> list[int]:
        """For each item, a hash of what one recorded judge said about it."""
        rows = rows[rows["failure"].isna() & rows["probe"].isna()]
        columns = (rows[n].tolist() for n in ("id", "order", "verdict", "score", "confidence"))
        sums = dict.fromkeys(self._wholes, 0)
        for item, order, verdict, score, confidence in zip(*columns, strict=True):
            if item in self._hash_of:
                answer = verdict if isinstance(verdict, str) else repr(score)
                sums[self._hash_of[item]] += _hash([order, answer, repr(confidence)])
        return [short_verdict(total) for total in sums.values()]

    def reply_hashes(self, rows: pd.DataFrame) -> list[int]:
        """For each item, a hash of an asked judge's verdicts alone; 0 unless it gave them all."""
        failed = rows["id"][rows["failure"].notna() & rows["probe"].isna()]
        return self.verdict_hashes(rows[~rows["id"].isin(failed)].assign(confidence=None))

    def _columns(self) -> dict[str, tuple[int, ...]]:
        parts = defaultdict(list, id=["id"])
        for name in self._names:
            if name in _TEXT_COLUMNS:
                parts[name.removesuffix("_a").removesuffix("_b")].append(name)
            elif name != "id":
                parts["own"].append(name)
        return {
            part: tuple(map(short_item, _item_hashes(self._samples, names)))
            for part, names in parts.items()
        }

    @cached_property
    def _places_with_any_columns(self) -> dict[int, int]:
        """The hashes that the items have, and those that they had before a column was added."""
        sizes = range(1, len(self._names) + 1)
        subsets = [some for size in sizes for some in combinations(self._names, size)]
        return {
            short_item(whole): place
            for some in [("id",), *subsets]
            for place, whole in enumerate(_item_hashes(self._samples, some))
        }


def short_item(whole: int) -> int:
    return whole >> 8 * (8 - HASH_BYTES)


def short_verdict(whole: int) -> int:
    return whole % 2**16


def _most_common(labels: list[str]) -> str:
    return labels[0] if len(labels) == 1 else Counter(labels).most_common(1)[0][0]


def _division(labels: list[str]) -> int:
    """The same for one rater as for several who agree."""
    shares = (f"{label} {count / len(labels)}" for label, count in Counter(labels).items())
    return _hash(sorted(shares)) % 2**16


def _item_hashes(samples: pd.DataFrame, columns: Sequence[str]) -> list[int]:
    hashes = []
    for cells in zip(*(samples[name].tolist() for name in columns), strict=True):
        row = dict(zip(columns, cells, strict=True))
        # Sorted and without spaces: swapping a with b, or saving from Excel, makes no new item.
        texts = ("".join(text.split()) for name in columns for text in texts_of(row, name))
        hashes.append(_hash(sorted(texts)))
    return hashes


def _longest_column(samples: pd.DataFrame) -> str:
    """Where a user's own rubric finds its text; the id, if the samples hold no text."""
    lengths = {
        str(name): samples[name].astype("str").str.len().mean()
        for name in samples
        if name not in _NOT_CONTENT
    }
    texts = {name: length for name, length in lengths.items() if length >= 20}
    return max(texts, key=texts.__getitem__, default="id")


def _hash(texts: Iterable[str]) -> int:
    joined = "\0".join(texts).encode(errors="replace")
    return int.from_bytes(blake2b(joined, digest_size=8).digest())
