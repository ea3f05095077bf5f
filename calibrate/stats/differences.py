"""The difference in any figure between two samples that share all, some or none of their items.

Both tables are resampled with one weight for each group, so shared items count as pairs and the
rest as separate samples. As for a single metric, each bound allows for one more group, which here
hurts on both sides at once.
"""

from dataclasses import dataclass, replace

import numpy as np

from calibrate.core.intervals import Interval, Undefined, interval
from calibrate.stats.agreement import NO_VERDICTS
from calibrate.stats.arrays import Floats, Ints
from calibrate.stats.bounds import Statistic, evaluate
from calibrate.stats.tally import tally

_SEED = 20_261_226
_CHUNK = 5_000


@dataclass(frozen=True)
class Measurement:
    """A figure as what each item adds to a table, and the way from that table to a value."""

    mass: Floats
    ways: tuple[Statistic, ...]
    """With two, the value is the one nearer zero where they agree in sign, and else zero."""

    def placed(self, places: Ints, items: int) -> "Measurement":
        """The same figure, with its items at `places` in a longer list."""
        mass = np.zeros((items, self.mass.shape[1]))
        mass[places] = self.mass
        return replace(self, mass=mass)

    def value(self, tables: Floats) -> Floats:
        values = [evaluate(way, tables) for way in self.ways]
        first, last = values[0], values[-1]
        return np.asarray(np.clip(0, np.minimum(first, last), np.maximum(first, last)))

    @property
    def estimate(self) -> float | None:
        known = _defined(self)
        return float(known.value(self.mass.sum(axis=0))) if known.ways else None


def mean_of(
    values: Floats, *, weights: Floats | None = None, ends: tuple[float, float] = (0.0, 1.0)
) -> Measurement:
    """The weighted mean of values that lie between `ends`. NaN items are left out."""
    low, high = ends
    weight = np.isfinite(values) * (1.0 if weights is None else weights)
    upper = weight * np.clip(np.nan_to_num((values - low) / (high - low)), 0, 1)

    def mean(tables: Floats) -> Floats:
        return np.asarray(low + (high - low) * tables[..., 1] / (tables[..., 0] + tables[..., 1]))

    return Measurement(np.stack([weight - upper, upper]).T, (mean,))


def difference(
    first: Measurement,
    second: Measurement,
    groups: Ints | None,
    tail: float,
    *,
    signed: bool = False,
) -> Interval | Undefined:
    """`first` minus `second`, with each bound wrong at most `tail` of the time.

    Both have a row for every item of either sample. For a `signed` figure, whose best value is
    zero, the part `magnitude` is the difference in distance from zero.
    """
    # Naming the two in the other order must mirror the answer exactly, random draws and all.
    if first.mass.sum(axis=0).round(6).tolist() > second.mass.sum(axis=0).round(6).tolist():
        return _mirrored(difference(second, first, groups, tail, signed=signed))
    one, other = first.estimate, second.estimate
    joined = tally(np.hstack([first.mass, second.mass]), groups)
    if one is None or other is None:
        return Undefined(NO_VERDICTS, joined.items)
    largest = max(tally(side.mass, groups).largest for side in (first, second))
    sides = [_defined(first), _defined(second)]
    draws = int(np.clip(20 / tail, 10_000, max(100_000, 5 / tail)))
    random, chunks = np.random.default_rng(_SEED), []
    for start in range(0, draws, _CHUNK):
        size = min(_CHUNK, draws - start)
        added = random.standard_exponential(size) * largest
        tables = np.hsplit(joined.resample(random, size, 1.0), [first.mass.shape[1]])
        chunks.append([_reach(*side, added, largest) for side in zip(sides, tables, strict=True)])
    ones, others = np.concatenate(chunks, axis=2)

    def between(estimate: float, ones: Floats, others: Floats) -> Interval:
        rank = max(int(tail * (draws + 1)), 1) - 1
        low, high = (
            np.partition(a[0] - b[1], rank)[rank] for a, b in ((ones, others), (others, ones))
        )
        return interval(estimate, low, -high, joined.items)

    found = between(one - other, ones, others)
    if not signed:
        return found
    magnitude = between(abs(one) - abs(other), _from_zero(ones), _from_zero(others))
    return replace(found, parts={"magnitude": magnitude})


def side_of(change: Interval | Undefined | None) -> int:
    """1 for an interval wholly above zero, -1 for one wholly below, and otherwise 0."""
    return int(change.low > 0) - int(change.high < 0) if isinstance(change, Interval) else 0


def advantage(change: Interval | Undefined) -> int:
    """1 where the first of a `difference` is clearly better, -1 where clearly worse, or else 0."""
    if isinstance(change, Interval) and change.parts:
        return -side_of(change.parts["magnitude"]) if side_of(change) else 0
    return side_of(change)


def _defined(side: Measurement) -> Measurement:
    total = side.mass.sum(axis=0)
    return replace(side, ways=tuple(way for way in side.ways if np.isfinite(evaluate(way, total))))


def _reach(side: Measurement, tables: Floats, added: Floats, largest: float) -> Floats:
    """How low, and how high, one more group could take each resampled value."""
    tried = side.mass.sum(axis=0) + 3 * largest * np.eye(tables.shape[1])
    moved = np.sum([evaluate(way, tried) for way in side.ways], axis=0).round(10)
    values = []
    for cell in (np.nanargmin(moved), np.nanargmax(moved)):
        more = np.array(tables, order="F")
        more[:, cell] += added
        values.append(side.value(more))
    return np.stack([np.minimum(*values), np.maximum(*values)])


def _from_zero(reach: Floats) -> Floats:
    return np.stack([np.abs(np.clip(0, reach[0], reach[1])), np.abs(reach).max(axis=0)])


def _mirrored(change: Interval | Undefined) -> Interval | Undefined:
    if not isinstance(change, Interval):
        return change
    parts = {name: _mirrored(part) for name, part in change.parts.items()}
    return replace(interval(-change.estimate, -change.high, -change.low, change.n), parts=parts)
