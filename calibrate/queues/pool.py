"""A pool of test samples, and what is known of it with no label."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from json import dumps

import numpy as np
import pandas as pd

from calibrate.core.arrays import Flags, Ints
from calibrate.core.errors import InputError
from calibrate.core.messages import msg
from calibrate.core.policy import Policy, check_candidates
from calibrate.core.records import Dataset, JudgeProfile, Verdicts
from calibrate.metrics import sides
from calibrate.metrics.calls import calls_by_judge
from calibrate.metrics.items import Items, unlabelled_items
from calibrate.metrics.slices import find_slices
from calibrate.stats.shares import FAILED


def in_split(samples: pd.DataFrame, part: str) -> "pd.Series[str]":
    """The ids of `dev` or of `test`. With no split, every sample is a test item."""
    is_dev = samples.reindex(columns=["split"])["split"] == "dev"
    return samples["id"][is_dev == (part == "dev")]


def shuffled(ids: Sequence[str], salt: object) -> list[str]:
    """In a random order that depends on the ids alone, and not on their order in a file."""
    return sorted(ids, key=lambda item: sha256(f"pool {salt} {item}".encode()).digest())


def random_pool(dataset: Dataset, size: int, seed: int) -> list[str]:
    """The test items that have labels, and as many others at random as make up `size`."""
    ids, labelled = in_split(dataset.samples, "test").tolist(), set(dataset.labels["id"])
    ordered = sorted(shuffled(ids, seed), key=lambda item: item not in labelled)
    return ordered[: max(size, len(labelled.intersection(ids)))]


@dataclass(frozen=True)
class JudgedPool:
    """Every array has a row for each item of the pool."""

    items: Items
    judges: dict[str, JudgeProfile]
    """The first candidate comes first."""
    codes: dict[str, Ints]
    slices: list[Flags]
    """The members of each required slice."""
    policy: Policy

    @classmethod
    def of(
        cls, dataset: Dataset, verdicts: Verdicts, policy: Policy, ids: Sequence[str]
    ) -> "JudgedPool":
        check_candidates(policy, [judge.name for judge in verdicts.judges])
        items = unlabelled_items(
            dataset, pd.Index(dataset.samples["id"]).get_indexer(pd.Index(ids))
        )
        ordered = sorted(verdicts.judges, key=lambda j: [j.name] != policy.candidates[:1])
        by_judge = calls_by_judge(dataset, replace(verdicts, judges=tuple(ordered)))
        codes = {judge.name: calls.codes[items.rows] for judge, calls in by_judge}
        answered = (codes[ordered[0].name] != FAILED).any(axis=1)
        if 2 * answered.sum() < len(ids):
            raise InputError(
                msg(
                    "'{name}' has verdicts on {count:,} of the pool's {pool:,} items. A queue "
                    "needs them on the whole pool, labelled or not.",
                    name=ordered[0].name,
                    count=answered.sum(),
                    pool=len(ids),
                )
            )
        slices = [
            part.kept for part in find_slices(dataset.samples, items, (), policy) if part.required
        ]
        return cls(items, {judge.name: judge for judge in ordered}, codes, slices, policy)

    @property
    def longer(self) -> Ints | None:
        if self.items.lengths is None or self.policy.max_length_bias is None:
            return None
        return sides.longer_side(self.items.lengths) if self.items.lengths.any() else None

    @property
    def own(self) -> Ints | None:
        """The side of the first candidate's own answer."""
        if self.items.generators is None or self.policy.max_self_preference is None:
            return None
        first = next(iter(self.judges.values()))
        return sides.own_side(self.items, sides.own_generators(self.items, first)[0])

    @property
    def gated_parts(self) -> list[Flags]:
        own = self.own
        return [*self.slices, *([] if own is None else [own > 0, own < 0, own != 0])]

    def tested(self) -> list[str]:
        """A fingerprint of each judge that may be certified, in their order if they have one."""
        names = self.policy.candidates
        return [*map(self._fingerprint, names)] or sorted(map(self._fingerprint, self.judges))

    def _fingerprint(self, name: str) -> str:
        """A judge that is asked is known by its settings: a failed call may succeed later."""
        judge = self.judges[name]
        content: object = judge.configuration
        if judge.recorded:
            content = np.sort(self.codes[name], axis=1).tolist()
        elif members := judge.configuration.get("members"):
            content = [judge.configuration.get("combined"), *map(self._fingerprint, members)]
            if fitted := judge.configuration.get("fitted"):
                content = [content, fitted]
        return sha256(dumps(content, sort_keys=True).encode()).hexdigest()[:16]
