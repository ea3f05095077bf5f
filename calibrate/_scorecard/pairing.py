"""Which items of later versions answer the same question as an item of the first."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from calibrate._estimate.system_versions import design_of
from calibrate._scorecard.versions import Version
from calibrate.core.arrays import Floats, Ints
from calibrate.core.errors import InputError
from calibrate.core.messages import Message, msg
from calibrate.core.records import ALONE, EARLIER_TURNS
from calibrate.data.cells import quoted
from calibrate.data.schema.judged_text import tidied
from calibrate.data.schema.samples import NUMBERED
from calibrate.design.sampling import SamplingDesign
from calibrate.results.scorecard import Pairing

_TELL_APART = (EARLIER_TURNS, "reference", "group")


@dataclass(frozen=True)
class Pairs:
    """One list of items for all versions. Paired items share a place on it."""

    rows: Mapping[str, Ints]
    """For each version and place, its row in the version's samples, or -1."""
    paired_by: dict[str, Pairing]
    warnings: list[str]

    def placed(self, version: str, values: Floats) -> Floats:
        return np.asarray(np.append(values, np.nan)[self.rows[version]])

    def table(self, version: Version) -> pd.DataFrame:
        return version.samples.reindex(self.rows[version.name]).reset_index(drop=True)

    def design(self, versions: Sequence[Version]) -> SamplingDesign:
        """An item is in the group that the earliest version gives it."""
        tables = [self.table(version).reindex(columns=["group"]) for version in versions]
        given = pd.concat(tables)["group"].astype("str")
        groups = given.mask(given.str.startswith(ALONE, na=False)).groupby(level=0).first()
        items = pd.DataFrame({"id": ALONE + groups.index.astype("str")})
        return design_of(items.assign(group=groups) if groups.notna().any() else items)


def pair(versions: Sequence[Version]) -> Pairs:
    """By id, where the question is the same too; or by question, if that pairs more."""
    first, *later = versions
    places = {first.name: _by_id(first.samples).argsort()}
    size, paired_by, warnings = len(first.samples), dict[str, Pairing](), list[str]()
    for version in later:
        paired_by[version.name], partner = _partners(first.samples, version.samples)
        warnings += _about(first, version, partner)
        own = places[first.name][partner]
        order = _by_id(version.samples)
        alone = order[partner[order] < 0]
        own[alone] = size + np.arange(len(alone))
        places[version.name], size = own, size + len(alone)
    rows = {name: pd.Index(own).get_indexer(pd.RangeIndex(size)) for name, own in places.items()}
    return Pairs(rows, paired_by, warnings)


def _by_id(samples: pd.DataFrame) -> Ints:
    """So that the order of a file's rows changes nothing."""
    return np.argsort(samples["id"].to_numpy(object), kind="stable")


def _partners(first: pd.DataFrame, other: pd.DataFrame) -> tuple[Pairing, Ints]:
    """For each row of `other`, its row in `first`, or -1."""
    by_id, by_question = np.full(len(other), -1), np.full(len(other), -1)
    asked = "question" in first and "question" in other
    if not (first.attrs.get(NUMBERED) or other.attrs.get(NUMBERED)):
        by_id = pd.Index(first["id"]).get_indexer(pd.Index(other["id"]))
        if asked:
            then, now = (each["question"].map(tidied).to_numpy() for each in (first, other))
            by_id = np.where(then[by_id] == now, by_id, -1)
    if asked:
        shared = [name for name in _TELL_APART if name in first and name in other]
        by_question = _questions(first, shared).get_indexer(_questions(other, shared))
        by_question[other["question"].isna().to_numpy()] = -1
    if (by_question >= 0).sum() > (by_id >= 0).sum():
        return "question", by_question
    return "id", by_id


def _questions(samples: pd.DataFrame, columns: Sequence[str]) -> "pd.Index[Any]":
    """Each question, numbered where it is asked again, in the order of what tells those apart."""
    texts = samples[["question", *columns]].map(tidied)
    ordered = texts.sort_values(list(texts.columns), kind="stable")
    return pd.MultiIndex.from_arrays(
        [texts["question"], ordered.groupby("question").cumcount().sort_index()]
    )


def _about(first: Version, version: Version, partner: Ints) -> Iterator[Message]:
    names = {"first": first.name, "version": version.name}
    paired, ids = int((partner >= 0).sum()), version.samples["id"]
    if not paired:
        raise InputError(
            msg(
                "{version} shares no question with {first}, so they cannot be compared. Items are "
                "paired by `id` where their `question` is the same, or else by `question` alone. "
                "Have both answer the same questions, or give each a scorecard of its own.",
                **names,
            )
        )
    if paired < max(len(first.samples), len(ids)):
        yield msg(
            "{version} and {first} share {paired:,} questions; {own:,} are only in {version}, and "
            "{lost:,} only in {first}. The rates cover all items, and the differences the shared "
            "ones. If a version lacks the questions that it could not answer, it looks too good.",
            paired=paired,
            own=len(ids) - paired,
            lost=len(first.samples) - paired,
            **names,
        )
    reused = ids[(partner < 0) & ids.isin(first.samples["id"])]
    if len(reused) and not version.samples.attrs.get(NUMBERED):
        yield msg(
            "These ids have another question in {version} than in {first}, so they are not "
            "paired: {ids}.",
            ids=quoted(reused),
            **names,
        )
