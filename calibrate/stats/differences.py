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
from calibrate.design.sampling import AnyTally, SamplingDesign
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
    joined = replace(joined, largest=max(design.tally(side.mass).largest for side in sides))
    split = first.mass.shape[1]
    columns = slice(0, split), slice(split, len(joined.total))
    places = [*_extremes(first, joined, columns[0]), *_extremes(second, joined, columns[1])]
    draws = int(np.clip(20 / alpha, 10_000, max(100_000, 5 / alpha)))
    random, chunks = np.random.default_rng(_SEED), []
    at_once = min(_CHUNK, joined.draws_at_once)
    for start in range(0, draws, at_once):
        resamples = joined.with_missed_group(random, min(at_once, draws - start), 1.0, places)
        tried = zip((0, 0, 1, 1), resamples, strict=True)
        chunks.append([sides[side].value(tables[:, columns[side]]) for side, tables in tried])
    # For each side, how low and how high one more group could take each resampled value.
    ones, others = (
        np.stack([np.minimum(*values), np.maximum(*values)])
        for values in np.concatenate(chunks, axis=1).reshape(2, 2, draws)
    )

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


def _extremes(side: Measurement, joined: AnyTally, columns: slice) -> list[int]:
    """The places where one more group lowers this side most, and raises it most."""
    cell = joined.places % len(joined.total)
    own = (columns.start <= cell) & (cell < columns.stop)
    tried = joined.nudged(3, 1.0)[own, columns]
    moved = np.sum([evaluate(each, tried) for each in side.estimators.values()], axis=0).round(10)
    return [int(joined.places[own][at]) for at in (np.nanargmin(moved), np.nanargmax(moved))]


def _from_zero(reach: Floats) -> Floats:
    return np.stack([np.abs(np.clip(0, reach[0], reach[1])), np.abs(reach).max(axis=0)])


def _mirrored(change: Measured) -> Measured:
    if not isinstance(change, Interval):
        return change
    parts = {name: _mirrored(part) for name, part in change.parts.items()}
    return replace(interval(-change.estimate, -change.high, -change.low, change.n), parts=parts)
