"""Labels read by their queue: only those up to the last completed look count."""

from dataclasses import replace

from calibrate.core.errors import InputError
from calibrate.core.label_queue import LabelQueue, Look
from calibrate.core.messages import msg, plural
from calibrate.core.policy import Policy
from calibrate.core.records import Dataset, Verdicts
from calibrate.data.cells import quoted
from calibrate.data.schema.repeats import with_same_text_grouped
from calibrate.data.table import Table
from calibrate.queues.pool import JudgedPool, in_split


def at_look(dataset: Dataset, queue: LabelQueue, limit: int | None = None) -> Dataset:
    """The data set with its dev labels and those of its last completed look, up to `limit`."""
    _refuse_misfits(dataset, queue)
    labels = dataset.labels
    done = dataset.skipped.union(labels["id"])
    unbroken = next((n for n, item in enumerate(queue.ids) if item not in done), len(queue.ids))
    count = max((n for n in queue.looks if n <= min(unbroken, limit or unbroken)), default=0)
    look = Look(queue, count, ())
    missing = [item for item in queue.ids[: look.next_count or 0] if item not in done]
    later = [item for item in queue.ids[look.next_count or count :] if item not in done]
    labels = labels[labels["id"].isin([*look.ids, *in_split(dataset.samples, "dev")])]
    table = Table("samples", dataset.samples)
    return replace(
        dataset,
        samples=with_same_text_grouped(table, dataset.samples, labels["id"]),
        labels=labels.reset_index(drop=True),
        skipped=dataset.skipped.intersection(look.ids),
        look=replace(look, missing=tuple(missing), later=tuple(later)),
        warnings=(*dataset.warnings, *table.warnings),
    )


def knowing_pool(dataset: Dataset, verdicts: Verdicts, policy: Policy) -> tuple[Dataset, bool]:
    """The data set with the pool's verdicts in its design, and whether the candidates changed."""
    if dataset.look is None or dataset.between:
        return dataset, False
    queue = dataset.look.queue
    pool = JudgedPool.of(dataset, verdicts, policy, queue.pool)
    look = replace(dataset.look, pool_slices=pool.gated_parts, pool_verdicts=[*pool.codes.values()])
    return replace(dataset, look=look), pool.tested() not in [queue.tested, *queue.also_tested]


def _refuse_misfits(dataset: Dataset, queue: LabelQueue) -> None:
    # Any label of a queued item is good. But a second draw for one purpose is a second chance.
    rivals = queue.pair_mark if queue.between else "planned-"
    if others := sorted(name for name in dataset.queues - {queue.name} if name.startswith(rivals)):
        raise InputError(
            msg(
                "Some labels were chosen by the queue {other}, and this queue is {name}. Restore "
                "their own queue, or leave them out.",
                other=others[0],
                name=queue.name,
            )
        )
    if gone := sorted(set(queue.pool).difference(in_split(dataset.samples, "test"))):
        raise InputError(
            plural(
                "The test samples lack {n:,} item of the queue's pool: {names}. Give the samples "
                "and the split that it was drawn from.",
                "The test samples lack {n:,} items of the queue's pool: {names}. Give the samples "
                "and the split that it was drawn from.",
                len(gone),
                names=quoted(gone),
            )
        )
