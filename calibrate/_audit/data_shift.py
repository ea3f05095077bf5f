"""How the items themselves differ between two results: the mix of labels, and answer length."""

import numpy as np
from scipy.stats import rankdata

from calibrate._audit.overlap import Overlap
from calibrate.core.arrays import Floats
from calibrate.core.intervals import side_of
from calibrate.metrics.items import Items
from calibrate.results.audit import DataShift
from calibrate.stats.differences import difference
from calibrate.stats.means import proportion


def label_mix(then: Items, now: Items, overlap: Overlap, alpha: float) -> dict[str, DataShift]:
    """Each label's share of the items."""
    labels = now.scale.labels
    # With two labels there is only one share to test.
    each = alpha / (len(labels) if len(labels) > 2 else 1)
    return {
        label: DataShift(
            earlier=float(then.design.mean(old)),
            now=float(now.design.mean(new)),
            changed=_differ(old, new, overlap, each),
        )
        for label, old, new in zip(labels, then.human.T, now.human.T, strict=True)
    }


def answer_length(then: Items, now: Items, overlap: Overlap, alpha: float) -> DataShift | None:
    """The median in characters. Ranks decide whether it changed, so a few long answers do not."""
    if then.lengths is None or now.lengths is None:
        return None
    lengths = np.concatenate([then.lengths.mean(axis=1), now.lengths.mean(axis=1)])
    old, new = np.split(rankdata(lengths) / len(lengths), [len(then)])
    before, after = float(np.median(then.lengths)), float(np.median(now.lengths))
    return DataShift(earlier=before, now=after, changed=_differ(old, new, overlap, alpha))


def _differ(old: Floats, new: Floats, overlap: Overlap, alpha: float) -> bool:
    now = proportion(new).placed(np.arange(len(new)), overlap.size)
    earlier = proportion(old).placed(overlap.places, overlap.size)
    return side_of(difference(now, earlier, overlap.design, alpha)) != 0
