"""Public data sets as populations. Pools are drawn from them with replacement, in whole groups."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from benchmarks.fewer_labels.populations import Population
from calibrate._plan.pools import Pool
from calibrate.data.schema.dataset import read_dataset
from calibrate.data.schema.verdicts import read_verdicts
from calibrate.metrics.calls import calls_by_judge
from calibrate.metrics.items import labelled_items
from calibrate.metrics.judged import JudgedItems


@dataclass(frozen=True)
class RealSet:
    folder: str
    candidate: str
    metrics: tuple[str, ...]
    """The gates to test. The first is the agreement gate."""
    scale: str | None = None
    pass_at: int | None = None

    def population(self, data: Path) -> Population:
        folder = data / self.folder
        dataset = read_dataset(
            folder / "samples.jsonl", folder / "labels.csv", scale=self.scale, pass_at=self.pass_at
        )
        items = labelled_items(dataset).test
        judges = calls_by_judge(dataset, read_verdicts(folder / "verdicts.csv", dataset))
        if items.design.groups is not None:
            order = np.argsort(items.design.groups, kind="stable")
            items = replace(
                items,
                rows=items.rows[order],
                human=items.human[order],
                design=items.design.subset(order),
                lengths=items.lengths[order],
            )
        items = replace(items, generators=None, grades=None, panel=None)
        judged = {each.name: JudgedItems.of(each, items, calls, dataset) for each, calls in judges}
        candidate = judged.pop(self.candidate)
        return Population(Pool(candidate, [rival.calls.codes for rival in judged.values()]))


REAL_SETS = (
    RealSet("mtrag", "ragas-faithfulness", ("agreement", "recall_fail"), "1-4", 3),
    RealSet("llmbar", "GPT-4/Vanilla", ("agreement",)),
    RealSet("cebab-stars", "gpt-4o", ("within_one", "weighted_kappa"), "1-5"),
    RealSet("trust-or-escalate", "gpt-4-turbo", ("agreement",)),
    RealSet("pandalm", "gpt-3.5-turbo", ("agreement",)),
    RealSet("mtbench", "gpt-4", ("agreement",)),
)
