"""The difference in any metric between two samples that share all, some or none of their items.

Both tables are resampled with one weight for each group, so shared items count as pairs and the
rest as separate samples. As for a single metric, each bound allows for one more group, which here
hurts on both sides at once.
"""

from dataclasses import replace

import numpy as np

from calibrate.core import undefined
from calibrate.core.arrays import Floats
from calibrate.core.intervals import Interval, Measured, Undefined, interval
from calibrate.design.sampling import SamplingDesign
from calibrate.stats.bounds import evaluate
from calibrate.stats.measurement import Measurement

_SEED = 20_261_226
_CHUNK = 5_000


def difference(
    first: Measurement,
    second: Measurement,
    design: SamplingDesign,
    alpha: float,
    *,
    signed: bool = False,
) -> Measured:
    """`first` minus `second`, with each bound wrong at most `alpha` of the time.

    Both have a row for every item of either sample. For a `signed` metric, whose best value is
    zero, the part `magnitude` is the difference in distance from zero.
    """
    sides = first, second = first.for_difference(design), second.for_difference(design)
    totals = [design.total(side.mass) for side in sides]
    # Naming the two in the other order must mirror the answer exactly, random draws and all.
    if totals[0].round(6).tolist() > totals[1].round(6).tolist():
        return _mirrored(difference(second, first, design, alpha, signed=signed))
    one, other = first.estimate(design), second.estimate(design)
    joined = design.tally(np.hstack([first.mass, second.mass]))
    if one is None or other is None:
        return Undefined(undefined.NO_VERDICTS, joined.items)
    largest = max(design.tally(side.mass).largest for side in sides)
    draws = int(np.clip(20 / alpha, 10_000, max(100_000, 5 / alpha)))
    random, chunks = np.random.default_rng(_SEED), []
    for start in range(0, draws, _CHUNK):
        size = min(_CHUNK, draws - start)
        added = random.standard_exponential(size) * largest
        tables = np.hsplit(joined.resample(random, size, 1.0), [first.mass.shape[1]])
        chunks.append(
            [_reach(*side, added, largest) for side in zip(sides, totals, tables, strict=True)]
        )
    ones, others = np.concatenate(chunks, axis=2)

    def between(estimate: float, ones: Floats, others: Floats) -> Interval:
        rank = max(int(alpha * (draws + 1)), 1) - 1
        low, high = (
            np.partition(a[0] - b[1], rank)[rank] for a, b in ((ones, others), (others, ones))
        )
        return interval(estimate, low, -high, joined.items)

    found = between(one - other, ones, others)
    if not signed:
        return found
    magnitude = between(abs(one) - abs(other), _from_zero(ones), _from_zero(others))
    return replace(found, parts={"magnitude": magnitude})


def _reach(
    side: Measurement, total: Floats, tables: Floats, added: Floats, largest: float
) -> Floats:
    """How low, and how high, one more group could take each resampled value."""
    tried = total + 3 * largest * np.eye(tables.shape[1])
    moved = np.sum([evaluate(each, tried) for each in side.estimators.values()], axis=0).round(10)
    values = []
    for cell in (np.nanargmin(moved), np.nanargmax(moved)):
        more = np.array(tables, order="F")
        more[:, cell] += added
        values.append(side.value(more))
    return np.stack([np.minimum(*values), np.maximum(*values)])


def _from_zero(reach: Floats) -> Floats:
    return np.stack([np.abs(np.clip(0, reach[0], reach[1])), np.abs(reach).max(axis=0)])


def _mirrored(change: Measured) -> Measured:
    if not isinstance(change, Interval):
        return change
    parts = {name: _mirrored(part) for name, part in change.parts.items()}
    return replace(interval(-change.estimate, -change.high, -change.low, change.n), parts=parts)
