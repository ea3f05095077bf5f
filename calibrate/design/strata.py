"""A pool divided into strata by what the judges said, and the share of the labels that each gets.

No label is read here. Strata change how many labels a certificate takes, never what it means.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from calibrate.core.arrays import Flags, Floats, Ints
from calibrate.core.scales import Task

MIN_STRATUM_LABELS = 5
"""With fewer in a stratum, resampling sees too little of its spread."""
MIN_AGREEMENT = 0.8
"""Under this limit errors are common everywhere, and strata gain little."""

MIN_LEVEL_SHARE = 0.02
MAX_FIXED_SHARE = 0.6
"""The part of the planned labels that the strata's minimums may take."""

Fallback = Literal["low_agreement", "nothing_to_divide_by", "too_few_labels"]


@dataclass(frozen=True)
class Strata:
    """Strata are numbered from 0, and none is empty."""

    of_item: Ints
    allocation: Floats
    """Each stratum's share of the labels."""
    fallback: Fallback | None = None
    """Why there is only one stratum, which makes the queue a plain random sample."""

    @property
    def sizes(self) -> Ints:
        return np.bincount(self.of_item)


def stratify(
    verdicts: Sequence[Ints],
    *,
    task: Task,
    min_agreement: float | None,
    size: int,
    longer: Ints | None = None,
    own: Ints | None = None,
    slices: Sequence[Flags] = (),
) -> Strata:
    """The strata for a study of about `size` labels. Every array has a row for each pool item.

    Args:
        verdicts: Each judge's codes, items x calls, the candidate first. A failure is negative.
        task: That of the decision scale.
        min_agreement: The policy's limit.
        size: The planned number of labels. Fewer labels get fewer strata.
        longer: The side of the longer answer (1, 0 or -1), if the length gate applies.
        own: The side of the candidate's own answer, if the self-preference gate applies.
        slices: The members of each required slice.
    """
    items = len(verdicts[0])
    if min_agreement is None or min_agreement < MIN_AGREEMENT:
        return one_stratum(items, "low_agreement")
    verdict, dissent = verdict_and_dissent(verdicts, reach=int(task == "graded"))
    # Only on pass or fail does a gate ask about each verdict's items.
    kind = verdict if task == "binary" else np.zeros(items, dtype=np.intp)
    part, need = _parts(items, own, slices, pairwise=task == "pairwise")
    for of_item in _finest_first(part, kind, dissent, longer if task == "binary" else None):
        sizes = np.bincount(of_item)
        if len(sizes) == 1:
            break
        if np.minimum(sizes, MIN_STRATUM_LABELS).sum() <= MAX_FIXED_SHARE * size:
            spread = _expected_spread(of_item, kind, dissent, min_agreement)
            shares = np.bincount(of_item, need) * spread
            return Strata(of_item, shares / shares.sum())
    finest = next(_finest_first(part, kind, dissent, None))
    return one_stratum(items, "too_few_labels" if finest.any() else "nothing_to_divide_by")


def one_stratum(items: int, why: Fallback) -> Strata:
    return Strata(np.zeros(items, dtype=np.intp), np.ones(1), why)


def verdict_and_dissent(verdicts: Sequence[Ints], reach: int) -> tuple[Ints, Floats]:
    """The candidate's median verdict, and the share of other judges more than `reach` from it.

    The dissent is 1 where one of the candidate's own calls failed or differs, since that call or
    another is then wrong. Another judge's failure says nothing.
    """
    candidate, *others = (codes.reshape(len(codes), -1) for codes in verdicts)
    verdict = np.maximum(np.sort(candidate, axis=1)[:, candidate.shape[1] // 2], 0).astype(np.intp)
    dissent = np.zeros(len(verdict))
    for codes in others:
        dissent += ((codes >= 0) & (np.abs(codes - verdict[:, None]) > reach)).mean(axis=1)
    unsteady = ((candidate < 0) | (np.abs(candidate - verdict[:, None]) > reach)).any(axis=1)
    return verdict, np.where(unsteady, 1.0, dissent / max(len(others), 1))


def _parts(
    items: int, own: Ints | None, slices: Sequence[Flags], *, pairwise: bool
) -> tuple[Ints, Floats]:
    """The parts of the pool that have gates of their own, and how densely each must be labelled."""
    part: Ints = np.zeros(items, dtype=np.intp)
    need = np.ones(items)
    # A slice needs as many labels as a whole study, and one side of a bias about half as many.
    wanted = [(members, 1.0) for members in slices]
    if own is not None:
        wanted += [(members, 0.5) for members in ([own != 0] if pairwise else [own > 0, own < 0])]
    for members, labels in wanted:
        if members.any():
            part = _numbered(2 * part + members)
            need = np.maximum(need, members * labels / members.mean())
    return part, need


def _finest_first(part: Ints, kind: Ints, dissent: Floats, longer: Ints | None) -> Iterator[Ints]:
    """Ever coarser ways to divide the pool."""
    block = _numbered(2 * part + kind)
    level = (dissent > 0).astype(np.intp) + (dissent > 0.5)
    by_level = _with_levels(block, level)
    if longer is not None and by_level.any():
        yield _numbered(2 * by_level + (longer > 0))
    yield by_level
    yield _with_levels(block, np.minimum(level, 1))
    yield block
    yield part


def _with_levels(block: Ints, level: Ints) -> Ints:
    """Each block divided by level of dissent. A small level joins its neighbour."""
    cell = 3 * block + level
    counts = np.bincount(cell, minlength=3 * (block.max() + 1)).reshape(-1, 3)
    least = MIN_LEVEL_SHARE * len(cell)
    joined = np.tile(np.arange(3), (len(counts), 1))
    for sizes, levels in zip(counts, joined, strict=True):
        for top in (2, 1):
            if sizes[levels == top].sum() < least:
                levels[levels == top] = top - 1
        if sizes[levels == 0].sum() < least and levels.any():
            levels[levels == 0] = levels[levels > 0].min()
    return _numbered(3 * block + joined.ravel()[cell])


def _numbered(codes: Ints) -> Ints:
    return np.asarray((np.bincount(codes) > 0).cumsum()[codes] - 1)


def _expected_spread(of_item: Ints, kind: Ints, dissent: Floats, min_agreement: float) -> Floats:
    """Each stratum's spread, for Neyman's allocation, as guessed for a judge worth certifying.

    Such a judge makes half the errors that the policy allows: more of them where most others
    dissent, and more with its rare verdict. The constants were tuned by simulation.
    """
    doubt = dissent * dissent * dissent
    risk = 2 + doubt / doubt.mean() if doubt.any() else np.ones(len(kind))
    risk = risk / (np.bincount(kind) ** 1.5)[kind]
    errors = np.bincount(of_item, risk / risk.mean()) / np.bincount(of_item)
    errors = np.minimum(0.5, errors * (1 - min_agreement) / 2)
    return np.sqrt(errors * (1 - errors) + 0.02)
