"""Drawing a queue from a judged pool. No label's value is read."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from calibrate.core.errors import InputError
from calibrate.core.label_queue import LabelQueue
from calibrate.core.messages import msg
from calibrate.core.policy import Policy
from calibrate.core.records import Dataset, Verdicts
from calibrate.design.looks import plan_looks
from calibrate.design.queue_order import queue_order
from calibrate.design.shared_strata import shared_strata
from calibrate.design.strata import Strata, stratify
from calibrate.queues.pool import JudgedPool

DEFAULT_SIZE = 160
DEV_ITEMS = 20
"""So many dev items on which the judges split put them in order, before a queue is drawn."""


class Judged(NamedTuple):
    """Another criterion that the queue is to serve."""

    dataset: Dataset
    verdicts: Verdicts
    policy: Policy


def own_strata(pool: JudgedPool, size: int) -> Strata:
    return stratify(
        list(pool.codes.values()),
        task=pool.items.scale.task,
        min_agreement=pool.policy.agreement_to_stratify_for,
        size=size,
        longer=pool.longer,
        own=pool.own,
        slices=pool.slices,
    )


def draw_queue(
    dataset: Dataset,
    verdicts: Verdicts,
    policy: Policy,
    ids: Sequence[str],
    size: int,
    seed: int,
    beside: Sequence[Judged] = (),
) -> LabelQueue:
    """`ids` are the pool. Those that have a label fill their strata first."""
    datasets = [dataset, *(each.dataset for each in beside)]
    if any(each.queues or each.skipped for each in datasets):
        raise InputError(
            msg(
                "Some of the labels so far were chosen by a queue, so they are no random sample "
                "and cannot start another. Go on with their own queue, or leave them out."
            )
        )
    if not 0 < size <= len(ids) or seed < 0:
        raise InputError(
            msg(
                "A queue needs a size from 1 to the pool's {count:,} test items, and a seed from "
                "0 up. It got the size {size:,} and the seed {seed}.",
                count=len(ids),
                size=size,
                seed=seed,
            )
        )
    ids = sorted(ids)
    pool = JudgedPool.of(dataset, verdicts, policy, ids)
    others = [JudgedPool.of(*each, ids) for each in beside]
    strata = shared_strata([own_strata(each, size) for each in (pool, *others)], size)
    looks = plan_looks(size, policy.confidence, strata)
    labelled = {item for each in datasets for item in each.labels["id"]}
    order = queue_order(strata, looks.counts[-1], seed, np.array([i in labelled for i in ids]))
    queue = LabelQueue(
        size=size,
        seed=seed,
        looks=list(looks.counts),
        alphas=list(looks.alphas),
        candidates=policy.candidates,
        tested=pool.tested(),
        one_stratum=strata.fallback,
        ids=[ids[place] for place in order],
        pool=ids,
        strata=strata.of_item.tolist(),
    )
    shared = {"also_tested": [each.tested() for each in others]}
    return queue.model_copy(update=shared) if others else queue
