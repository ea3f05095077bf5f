"""Labelled items with one judge's calls on them: what every metric is measured on."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from calibrate.core.arrays import Flags, Floats, Ints
from calibrate.core.records import Dataset, JudgeProfile, Verdicts
from calibrate.core.undefined import ONE_RATER
from calibrate.metrics.calls import Calls, calls_by_judge
from calibrate.metrics.items import Items
from calibrate.stats.agreement import item_agreement
from calibrate.stats.shares import verdict_shares


@dataclass(frozen=True)
class JudgedItems:
    judge: JudgeProfile
    items: Items
    calls: Calls
    seen: Flags
    """False for the items that a judge stopped early never saw."""
    whole: "JudgedItems | None" = field(default=None, repr=False)
    """What this is a part of."""

    @classmethod
    def of(cls, judge: JudgeProfile, items: Items, calls: Calls, dataset: Dataset) -> "JudgedItems":
        """`calls` covers every row of the samples."""
        seen = np.ones(len(items), dtype=bool)
        if judge.stopped_after is not None:
            seen = dataset.samples["id"].iloc[items.rows].isin(judge.stopped_after).to_numpy(bool)
        return cls(judge, items, calls.take(items.rows), seen)

    @classmethod
    def always_saying(
        cls, items: Items, codes: Ints, *, both_orders: bool = False, model: str | None = None
    ) -> "JudgedItems":
        """An imagined judge, or a rater, with one verdict for each item."""
        orders = np.array([False, True][: 1 + both_orders])
        calls = Calls(np.tile(codes[:, None], len(orders)), orders)
        judge = JudgeProfile("", items.scale, model=model)
        return cls(judge, items, calls, np.ones(len(items), dtype=bool))

    def unmoved_by(self, probes: Iterable[str]) -> "JudgedItems":
        """An imagined judge whose verdicts these probes do not change."""
        changes = dict.fromkeys(probes, np.zeros(len(self.items)))
        return replace(self, calls=replace(self.calls, probes=changes))

    def subset(self, kept: Flags) -> "JudgedItems":
        if kept.all():
            return self
        items, calls = self.items.subset(kept), self.calls.take(kept)
        return JudgedItems(self.judge, items, calls, self.seen[kept], self.whole or self)

    @cached_property
    def shares(self) -> Floats:
        """Each item's share of calls on each label, and then on failure."""
        return verdict_shares(self.calls.codes, len(self.items.scale.labels))

    @cached_property
    def objection_to_gaps(self) -> str | None:
        """Why it cannot be compared with one rater on these items, if that is so."""
        if (panel := self.items.panel) is None:
            return ONE_RATER
        whole = self.whole or self  # A part has too few items to show an uneven pair.
        return panel.objection or panel.unlike_the_rest(self.shares) or whole._uneven_pair

    @cached_property
    def _uneven_pair(self) -> str | None:
        return self.items.panel.uneven_pair(self.shares) if self.items.panel else None

    @property
    def agreement(self) -> Floats:
        """Each item's agreement with people; NaN where the judge never saw it."""
        return np.where(self.seen, item_agreement(self.items.human, self.shares), np.nan)

    @property
    def gated_agreement(self) -> Floats:
        """As `agreement`, in the form that the policy holds: on grades, within one grade."""
        near = item_agreement(self.items.human, self.shares, within=int(self.items.graded))
        return np.where(self.seen, near, np.nan)


def judged_on(
    dataset: Dataset, verdicts: Verdicts, items: Items, names: Collection[str]
) -> dict[str, JudgedItems]:
    """The named judges' calls on `items`."""
    named = replace(verdicts, judges=tuple(each for each in verdicts.judges if each.name in names))
    return {
        judge.name: JudgedItems.of(judge, items, calls, dataset)
        for judge, calls in calls_by_judge(dataset, named)
    }
