"""What the labels of a `between` queue show: one side's lead in agreement, and nothing else."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from calibrate.core.errors import InputError
from calibrate.core.intervals import Interval, interval
from calibrate.core.label_queue import Between, Look
from calibrate.core.messages import Message, msg, plural
from calibrate.core.records import Dataset, Verdicts
from calibrate.design.looks import Looks
from calibrate.metrics.items import Labelled, labelled_items
from calibrate.queues.between import differs, lead_by_label, pool_of, sides_of
from calibrate.queues.pool import JudgedPool
from calibrate.stats.lead import alpha_at, lead, mean_lead, share_of_pool


@dataclass(frozen=True)
class Lead:
    """B minus A, over the whole pool."""

    difference: Interval
    differing: int
    """The pool's items on which the two differ."""
    unqueued: int
    """Those of them on which they did not when the queue was drawn."""


@dataclass(frozen=True)
class BetweenLabels:
    """A `between` queue at its last completed look."""

    dataset: Dataset
    look: Look
    between: Between
    pool: JudgedPool

    @classmethod
    def of(cls, dataset: Dataset, verdicts: Verdicts) -> "BetweenLabels":
        look, between = dataset.look, dataset.between
        assert look is not None
        assert between is not None
        pool = pool_of(dataset, verdicts, between.judges, look.queue.pool)
        if pool.tested() != look.queue.tested:
            raise InputError(
                msg(
                    "A judge or its verdicts changed after the queue between '{a}' and '{b}' was "
                    "drawn, so its items are no longer those on which the two differ. Undo the "
                    "change, or give the changed judge a new name and draw its queue.",
                    a=between.a,
                    b=between.b,
                )
            )
        return cls(dataset, look, between, pool)

    @property
    def labelled(self) -> Labelled | None:
        """For listing items only: a figure of these would be of no population."""
        if not set(self.look.ids) - self.dataset.skipped:
            return None
        plain = replace(self.dataset, look=None, queues=frozenset(), skipped=frozenset())
        return labelled_items(plain)

    def lead_of(self, name: str, error: float) -> Lead:
        """Over all looks, each bound is wrong at most `error` of the time."""
        queue, items = self.look.queue, self.pool.items
        if self.look.count not in queue.looks:
            raise InputError(
                plural(
                    "The queue's first look still needs {n:,} label, so there is no answer yet. "
                    "Where nobody can say, give the label `skip`.",
                    "The queue's first look still needs {n:,} labels, so there is no answer yet. "
                    "Where nobody can say, give the label `skip`.",
                    len(self.look.missing),
                )
            )
        first, second = sides_of(self.between, self.pool)[name]
        leads = lead_by_label(second, first, items.scale)
        differ, queued = differs(leads), np.array(queue.strata, dtype=bool)
        least, most = leads.min(axis=1), leads.max(axis=1)
        if labelled := self.labelled:
            at = pd.Index(items.rows).get_indexer(pd.Index(labelled.test.rows))
            least[at] = most[at] = (leads[at] * labelled.test.human).sum(axis=1)
        drawn = differ & pd.Index(queue.pool).isin(self.look.ids)
        alpha = alpha_at(Looks(tuple(queue.looks), tuple(queue.alphas)), self.look.count, error)
        share = share_of_pool(differ & queued, items.design, error)
        found = lead(share, mean_lead(least[drawn], most[drawn], items.design.subset(drawn), alpha))
        unqueued = differ & ~queued
        if unqueued.any():  # As when a failed call is answered later. It could go either way.
            reach = share_of_pool(unqueued, items.design, error).high
            low, high = max(found.low - reach, -1), min(found.high + reach, 1)
            found = interval(found.estimate, low, high, found.n)
        return Lead(found, int(differ.sum()), int(unqueued.sum()))

    def cautions(self, found: Lead) -> Iterator[Message]:
        if self.dataset.skipped:
            yield plural(
                "{n:,} item was skipped, and widens the range as if it could go either way.",
                "{n:,} items were skipped, and widen the range as if they could go either way.",
                len(self.dataset.skipped),
            )
        if found.unqueued:
            yield msg(
                "On {count:,} of the items the two differ only since the queue was drawn. Those "
                "widen the range as if they could go either way.",
                count=found.unqueued,
            )
