"""How the items themselves differ between two results: the mix of labels, and answer length."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.stats import rankdata

from calibrate._audit.overlap import Overlap
from calibrate.core.arrays import Floats
from calibrate.core.intervals import Interval, Undefined, side_of, tidy
from calibrate.metrics.items import Items
from calibrate.stats.differences import difference
from calibrate.stats.means import proportion


@dataclass(frozen=True)
class Shift:
    """Something about the items, earlier and now."""

    earlier: float
    now: float
    changed: bool
    """Whether chance is an unlikely explanation."""

    def to_dict(self) -> dict[str, Any]:
        return {"earlier": tidy(self.earlier), "now": tidy(self.now), "changed": self.changed}


def label_mix(then: Items, now: Items, overlap: Overlap, alpha: float) -> dict[str, Shift]:
    """Each label's share of the items."""
    labels = now.scale.labels
    # With two labels there is only one share to test.
    each = alpha / (len(labels) if len(labels) > 2 else 1)
    return {
        label: Shift(old.mean(), new.mean(), side_of(_change(old, new, overlap, each)) != 0)
        for label, old, new in zip(labels, then.human.T, now.human.T, strict=True)
    }


def answer_length(then: Items, now: Items, overlap: Overlap, alpha: float) -> Shift | None:
    """The median in characters. Ranks decide whether it changed, so a few long answers do not."""
    if then.lengths is None or now.lengths is None:
        return None
    lengths = np.concatenate([then.lengths.mean(axis=1), now.lengths.mean(axis=1)])
    old, new = np.split(rankdata(lengths) / len(lengths), [len(then)])
    changed = side_of(_change(old, new, overlap, alpha)) != 0
    return Shift(float(np.median(then.lengths)), float(np.median(now.lengths)), changed)


def _change(old: Floats, new: Floats, overlap: Overlap, alpha: float) -> Interval | Undefined:
    return difference(
        proportion(new).placed(np.arange(len(new)), overlap.size),
        proportion(old).placed(overlap.places, overlap.size),
        overlap.design,
        alpha,
    )
