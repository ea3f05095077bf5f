"""One-sided bounds for any statistic of a table.

Resample the table, add one more group to whichever cell hurts most, and take the quantile. The
added group stands for the errors that a small sample can miss; without it this is a bootstrap,
which is far too sure of a judge that happened to make few. On a proportion it is Clopper-Pearson.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import ceil

import numpy as np

from calibrate.core.arrays import Floats
from calibrate.core.intervals import Measured, Undefined, interval
from calibrate.design.sampling import AnyTally

Statistic = Callable[[Floats], Floats]
"""From tables, cells on the last axis, to values; NaN where undefined. Blind to a table's size."""

_TAIL_DRAWS = 200
_ROUGH_TAIL_DRAWS = 20
_MAX_DRAWS = 100_000


class Evidence(ABC):
    """What the data say about one metric, before an error rate is chosen."""

    @abstractmethod
    def interval(self, alpha: float, growth: float = 1.0, *, rough: bool = False) -> Measured:
        """The estimate, with each bound wrong at most `alpha` of the time.

        With `growth`, the bounds that a sample so many times as large would give at the same rates.
        `rough` takes few random draws, for simulations in which their noise averages out.
        """


@dataclass(frozen=True)
class TableEvidence(Evidence):
    """Evidence about one statistic of one table."""

    tally: AnyTally
    statistic: Statistic
    why_undefined: str

    def interval(self, alpha: float, growth: float = 1.0, *, rough: bool = False) -> Measured:
        estimate = evaluate(self.statistic, self.tally.total)
        if np.isnan(estimate):
            return Undefined(self.why_undefined, self.tally.items)
        ((low, high),) = joint_bounds(self.tally, [self.statistic], alpha, growth, rough=rough)
        return interval(float(estimate), low, high, self.tally.items)


def evaluate(statistic: Statistic, tables: Floats) -> Floats:
    """The statistic, with 0/0 quietly NaN."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return statistic(tables)


def joint_bounds(
    tally: AnyTally,
    statistics: Sequence[Statistic],
    alpha: float,
    growth: float = 1.0,
    *,
    rough: bool = False,
) -> list[tuple[float, float]]:
    """Bounds for each statistic, such that any of them is wrong on a given side at most `alpha`."""
    # The k-th lowest of n draws has k / (n + 1) of the distribution below it, on average.
    in_tail = _ROUGH_TAIL_DRAWS if rough else int(np.clip(alpha * _MAX_DRAWS, 5, _TAIL_DRAWS))
    rank, draws = in_tail - 1, ceil(in_tail / alpha)
    # Signs turn each high bound into a low one.
    nudged = tally.nudged(3, growth)
    trials = [
        (statistic, sign, place)
        for sign in (1, -1)
        for statistic in statistics
        for place in _worst_places(tally, sign * evaluate(statistic, nudged))
    ]
    values = np.empty((len(trials), draws))
    # Seeded by the data: one fixed seed would err the same way in every study.
    random = np.random.default_rng([tally.items, *tally.counts[:64].astype(int)])
    for start in range(0, draws, tally.draws_at_once):
        size = min(tally.draws_at_once, draws - start)
        resamples = tally.with_missed_group(random, size, growth, [place for *_, place in trials])
        for row, (statistic, sign, _), tables in zip(values, trials, resamples, strict=True):
            row[start : start + size] = sign * evaluate(statistic, tables)
    lows, highs = (
        _joint_lows(side, rank) for side in values.reshape(2, len(statistics), -1, draws)
    )
    return [(float(low), -float(high)) for low, high in zip(lows, highs, strict=True)]


def _worst_places(tally: AnyTally, harmed: Floats) -> list[int]:
    """The places worth trying for the missed group, from what it does to the estimate at each."""
    ranked = tally.places[np.argsort(harmed.round(10), kind="stable")]
    return [int(place) for place in ranked[: tally.places_to_try]]


def _joint_lows(values: Floats, rank: int) -> Floats:
    """From statistics x cells x draws, lows that only `rank` draws fall below on any statistic."""
    quantiles = np.partition(values, rank, axis=2)[:, :, rank]
    if len(values) == 1:
        return np.asarray(quantiles.min(axis=1))
    worst = values[np.arange(len(values)), quantiles.argmin(axis=1)]
    lowest = np.argpartition(worst, rank, axis=1)[:, : rank + 1]
    in_order = np.take_along_axis(lowest, np.take_along_axis(worst, lowest, 1).argsort(axis=1), 1)
    # Statistics that move together share their lowest draws, and so cost less than Bonferroni.
    _, first_seen = np.unique(in_order.T, return_index=True)
    depth = np.sort(first_seen)[rank] // len(worst)
    return np.asarray(worst[np.arange(len(worst)), in_order[:, depth]])
