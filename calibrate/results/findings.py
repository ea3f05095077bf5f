"""A result together with the data that it rests on."""

import time
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property

from calibrate.core.records import Dataset, Verdicts
from calibrate.metrics.items import Items, Labelled, labelled_items
from calibrate.metrics.judged import JudgedItems, judged_on
from calibrate.results.ledger_link import LedgerLink
from calibrate.results.origin import Origin
from calibrate.results.study import StudyResult


@dataclass(frozen=True)
class Findings:
    result: StudyResult
    dataset: Dataset
    verdicts: Verdicts
    ledger: LedgerLink | None = None
    """Where it was just recorded. A result that was loaded has this in its folder instead."""
    made_at: float | None = field(default_factory=lambda: time.time(), compare=False, kw_only=True)
    """The Unix time, by which an audit orders two results. The first release kept none."""
    origin: Origin = field(default_factory=Origin, compare=False, kw_only=True)

    @cached_property
    def labelled(self) -> Labelled:
        return labelled_items(self.dataset)

    def judged_on(self, items: Items, names: Collection[str]) -> dict[str, JudgedItems]:
        """The named judges' calls on some of the labelled items."""
        return judged_on(self.dataset, self.verdicts, items, names)
