"""A queue of the items on which two judges, or two rounds, differ. No label is read."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from calibrate.core.arrays import Flags, Floats, Ints
from calibrate.core.errors import InputError, suggest
from calibrate.core.label_queue import Between, LabelQueue
from calibrate.core.messages import msg
from calibrate.core.policy import Policy
from calibrate.core.records import Dataset, Verdicts
from calibrate.core.scales import Scale
from calibrate.design.looks import Looks
from calibrate.queues.pool import JudgedPool, shuffled
from calibrate.stats.shares import verdict_shares

BETWEEN_SIZE = 60
_LOOKS = {1: 0.04, 2: 0.015}
"""Each look as a multiple of the size, and its alpha before both are scaled to fit."""


def between_judges(
    dataset: Dataset,
    verdicts: Verdicts,
    names: Sequence[str],
    ids: Sequence[str],
    size: int,
    seed: int,
) -> LabelQueue:
    """`ids` are the pool."""
    a, b = two_names(names)
    pool = pool_of(dataset, verdicts, (a, b), sorted(ids))
    differ = differs(lead_by_label(pool.codes[a], pool.codes[b], pool.items.scale))
    return _drawn(Between(a=a, b=b), pool.tested(), sorted(ids), differ, size, seed)


def between_rounds(
    dataset: Dataset,
    earlier: Verdicts,
    now: Verdicts,
    rounds: Sequence[str],
    ids: Sequence[str],
    size: int,
    seed: int,
) -> LabelQueue:
    """The items on which any judge changed its verdict. A recorded judge has no rounds."""
    a, b = two_names(rounds)
    names = [judge.name for judge in earlier.judges if not judge.recorded]
    old, new = (pool_of(dataset, side, names, sorted(ids)) for side in (earlier, now))
    leads = [lead_by_label(old.codes[name], new.codes[name], new.items.scale) for name in names]
    between = Between(a=a, b=b, earlier={name: old.codes[name].tolist() for name in names})
    return _drawn(between, new.tested(), sorted(ids), differs(np.hstack(leads)), size, seed)


def two_names(names: Sequence[str]) -> tuple[str, str]:
    if isinstance(names, str) or len(names) != 2 or names[0] == names[1]:
        raise InputError(
            msg(
                "between (--between) needs two different names, and got {names}.", names=repr(names)
            )
        )
    return names[0], names[1]


def pool_of(
    dataset: Dataset, verdicts: Verdicts, names: Sequence[str], ids: Sequence[str]
) -> JudgedPool:
    """The named judges' verdicts on the pool, which each must have answered."""
    known = {judge.name: judge for judge in verdicts.judges}
    for name in names:
        if name not in known:
            raise InputError(
                msg("There is no judge named '{name}'. {fix}", name=name, fix=suggest(name, known))
            )
        JudgedPool.of(dataset, replace(verdicts, judges=(known[name],)), Policy(), ids)
    return JudgedPool.of(dataset, verdicts, Policy(candidates=list(names)), ids)


def lead_by_label(first: Ints, second: Ints, scale: Scale) -> Floats:
    """Items x labels: how much more the first's calls would agree, if people gave that label.

    On grades, to agree is to be within one. A failed call agrees with nothing.
    """
    grades = np.arange(len(scale.labels))
    near = np.abs(grades[:, None] - grades) <= (scale.task == "graded")
    gap = verdict_shares(first, len(grades)) - verdict_shares(second, len(grades))
    return np.asarray((gap[:, :-1] @ near).round(12))


def differs(leads: Floats) -> Flags:
    """Whether a label could part the two."""
    return np.asarray(leads.any(axis=1))


def sides_of(between: Between, pool: JudgedPool) -> Mapping[str, tuple[Ints, Ints]]:
    """The codes of A and of B, by the name of the judge that is B."""
    if between.earlier is None:
        return {between.b: (pool.codes[between.a], pool.codes[between.b])}
    return {name: (np.array(codes), pool.codes[name]) for name, codes in between.earlier.items()}


def looks_for(size: int, differing: int) -> Looks:
    alphas: dict[int, float] = {}
    for multiple, alpha in _LOOKS.items():
        alphas.setdefault(min(multiple * size, differing), alpha)
    return Looks(tuple(alphas), tuple(alphas.values()))


def _drawn(
    between: Between, tested: list[str], ids: list[str], differ: Flags, size: int, seed: int
) -> LabelQueue:
    if size < 1 or seed < 0:
        raise InputError(
            msg(
                "A queue needs a size from 1 up, and a seed from 0 up. It got the size {size:,} "
                "and the seed {seed}.",
                size=size,
                seed=seed,
            )
        )
    order = shuffled(np.array(ids, dtype=object)[differ].tolist(), f"between {seed}")
    looks = looks_for(size, len(order))
    return LabelQueue(
        size=min(size, len(order)),
        seed=seed,
        looks=list(looks.counts),
        alphas=list(looks.alphas),
        candidates=[],
        tested=tested,
        one_stratum=None,
        ids=order[: looks.counts[-1]],
        pool=ids,
        strata=differ.astype(int).tolist(),
        between=between,
    )
