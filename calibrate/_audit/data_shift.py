"""How the items themselves differ between two results: the mix of labels, and answer length."""

import numpy as np
from scipy.stats import rankdata

from calibrate._audit.overlap import Overlap
from calibrate.core.arrays import Floats
from calibrate.core.intervals import side_of
from calibrate.metrics.differences import difference_apart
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
            changed=_differ((then, old), (now, new), overlap, each),
        )
        for label, old, new in zip(labels, then.human.T, now.human.T, strict=True)
    }


def answer_length(then: Items, now: Items, overlap: Overlap, alpha: float) -> DataShift | None:
    """The median in characters. Ranks decide whether it changed, so a few long answers do not."""
    if then.lengths is None or now.lengths is None:
        return None
    lengths = np.concatenate([then.lengths.mean(axis=1), now.lengths.mean(axis=1)])
    old, new = np.split(rankdata(lengths) / len(lengths), [len(then)])
    before, after = then.design.median(then.lengths), now.design.median(now.lengths)
    return DataShift(
        earlier=before, now=after, changed=_differ((then, old), (now, new), overlap, alpha)
    )


def _differ(
    earlier: tuple[Items, Floats], later: tuple[Items, Floats], overlap: Overlap, alpha: float
) -> bool:
    """Each side is its items, and a value on 0..1 for each."""
    old, new = (proportion(values) for _, values in (earlier, later))
    if overlap.apart:
        sides = new.evidence(later[0].design), old.evidence(earlier[0].design)
        return side_of(difference_apart("share", *sides, alpha).difference) != 0
    now = new.placed(np.arange(len(new.mass)), overlap.size)
    return (
        side_of(difference(now, old.placed(overlap.places, overlap.size), overlap.design, alpha))
        != 0
    )
