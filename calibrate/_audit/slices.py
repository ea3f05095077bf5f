"""A judge's change in agreement within each slice."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from calibrate._audit.overlap import Overlap
from calibrate.core.policy import Policy
from calibrate.design.error_budget import MIN_ALPHA
from calibrate.metrics.differences import MetricDifference, difference_apart, difference_in
from calibrate.metrics.judged import JudgedItems
from calibrate.metrics.measures import evidence_for
from calibrate.metrics.slices import Slice, find_slices
from calibrate.results.findings import Findings
from calibrate.stats.agreement import agreement


@dataclass(frozen=True)
class SliceChange:
    part: Slice
    change: MetricDifference


def common_slices(earlier: Findings, new: Findings, overlap: Overlap) -> list[Slice]:
    """On the items of both results, by each column that either was sliced by and both have."""
    columns = [
        column
        for side in (new, earlier)
        for column in next(iter(side.result.judges.values())).slices
        if column in earlier.dataset.samples and column in new.dataset.samples
    ]
    before, after = (
        find_slices(side.dataset.samples, side.labelled.test, columns, Policy())
        for side in (earlier, new)
    )
    was_in = {part.name: part.kept for part in before}
    slices = []
    for part in after:
        kept = np.zeros(overlap.size, dtype=bool)
        kept[overlap.places] = was_in.get(part.name, False)
        kept[: overlap.new_items] = part.kept  # A shared item is where the new result puts it.
        slices.append(replace(part, kept=kept))
    return slices


def slice_changes(
    slices: Sequence[Slice], then: JudgedItems, now: JudgedItems, overlap: Overlap, alpha: float
) -> list[SliceChange]:
    """Now minus earlier, in the slices that the judge saw on both sides. They share `alpha`."""
    sides = (now, np.arange(overlap.new_items)), (then, overlap.places)
    tested = [part for part in slices if all(part.kept[at[side.seen]].any() for side, at in sides)]
    changes = []
    for part in tested:
        level = max(alpha / len(tested), MIN_ALPHA)
        parts = []
        for side, at in sides:
            kept = side.seen & part.kept[at]
            parts.append((side.subset(kept), at[kept]))
        if overlap.apart:
            new, old = (evidence_for(side, ["agreement"])["agreement"] for side, _ in parts)
            change = difference_apart("agreement", new, old, level)
        else:
            ours, theirs = (
                agreement(side.items.human, side.shares).placed(at, overlap.size)
                for side, at in parts
            )
            change = difference_in("agreement", ours, theirs, overlap.design, level)
        changes.append(SliceChange(part, change))
    return changes
