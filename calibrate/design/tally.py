"""Items summed into a table of cells, and random resamples of that table.

A resample gives each group an Exp(1) weight, which is a Dirichlet draw up to a factor that no
statistic here depends on. Groups that fill the cells alike share one Gamma weight, so the cost of
a resample does not grow with the items.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from calibrate.core.arrays import Floats, Ints

# Past both of these, resampling each kind of group is slow and the cells' moments serve as well.
MAX_EXACT_KINDS = 32
MAX_EXACT_GROUPS = 300


@dataclass(frozen=True)
class Tally:
    """The groups of a sample, as the mass that each puts in each cell."""

    total: Floats
    kinds: Floats
    """A row for each distinct group, in an order that depends on no id and no row order."""
    counts: Floats
    """How many groups there are of each kind."""
    largest: float
    """The mass of the largest group: the size of one that the sample may have missed."""
    items: int

    @property
    def exact(self) -> bool:
        return len(self.counts) <= MAX_EXACT_KINDS or self.counts.sum() <= MAX_EXACT_GROUPS

    @property
    def draws_at_once(self) -> int:
        return 25_000

    @property
    def places(self) -> Ints:
        """Where a missed group could be: in any cell."""
        return np.arange(len(self.total))

    @property
    def places_to_try(self) -> int:
        """The worst place at the estimate is not always the worst in the tail."""
        return 1 if len(self.total) <= 3 else 2

    def nudged(self, groups: float, growth: float) -> Floats:
        """For each place, the table with so many missed groups there."""
        return self.total * growth + groups * self.largest * np.eye(len(self.total))

    def with_missed_group(
        self, random: np.random.Generator, draws: int, growth: float, places: Sequence[int]
    ) -> Iterator[Floats]:
        """One set of resampled tables, with a missed group at each of `places` in turn.

        Each is good only until the next is asked for.
        """
        added = random.standard_exponential(draws) * self.largest
        tables = np.asfortranarray(self.resample(random, draws, growth))
        for cell in places:
            kept = tables[:, cell].copy()
            tables[:, cell] += added
            yield tables
            tables[:, cell] = kept

    def with_cells(self, order: Ints) -> "Tally":
        """The tally that the same items would give with their cells in another order."""
        kinds = self.kinds[:, order]
        rows = np.argsort(row_signatures(kinds))
        return replace(self, total=self.total[order], kinds=kinds[rows], counts=self.counts[rows])

    def resample(self, random: np.random.Generator, draws: int, growth: float) -> Floats:
        """`draws` resampled tables, for a sample `growth` times as large, in like proportions."""
        if self.exact:
            weights = random.standard_gamma(self.counts * growth, (draws, len(self.counts)))
            return weights @ self.kinds
        return self._resample_from_moments(random, draws, growth)

    def _resample_from_moments(
        self, random: np.random.Generator, draws: int, growth: float
    ) -> Floats:
        """Gamma cells with the right means and covariances.

        Normal cells would lose the skew of a rare cell, which is where a bound is decided.
        """
        used = self.total > 0
        kinds = self.kinds[:, used]
        covariance = (kinds.T * self.counts) @ kinds
        spread = np.sqrt(np.diag(covariance))
        values, vectors = np.linalg.eigh(covariance / np.outer(spread, spread))
        root = (vectors * np.sqrt(np.where(values > 1e-12, values, 0))) @ vectors.T
        normal = random.standard_normal((draws, len(spread))) @ root
        # Wilson and Hilferty: a Gamma variable is nearly the cube of a normal one.
        variance = (spread / self.total[used]) ** 2 / (9 * growth)
        cube_root = np.maximum(1 - variance + normal * np.sqrt(variance), 1e-3)
        tables = np.zeros((draws, len(self.total)))
        tables[:, used] = cube_root * cube_root * cube_root * (self.total[used] * growth)
        return tables


def tally(mass: Floats, groups: Ints | None = None) -> Tally:
    """Sum `mass`, a row for each item and a column for each cell, within `groups`."""
    item_mass = mass @ np.ones(mass.shape[1])
    largest = max(1.0, float(item_mass.max(initial=0)))
    if groups is not None and len(groups):
        mass = np.column_stack([np.bincount(groups, cell) for cell in mass.T])
        largest = max(float(np.bincount(groups).max()), float(mass.sum(axis=1).max()))
    signatures = row_signatures(mass)
    kind, distinct = pd.factorize(signatures, sort=True)
    counts = np.bincount(kind, minlength=len(distinct))
    examples = np.empty(len(distinct), dtype=np.intp)
    examples[kind] = np.arange(len(signatures))
    filled = distinct != 0
    kinds, counts = mass[examples[filled]], counts[filled].astype(float)
    return Tally(counts @ kinds, kinds, counts, largest, int(np.count_nonzero(item_mass)))


def row_signatures(mass: Floats) -> NDArray[np.uint64]:
    """A number for each row, equal for equal rows and zero for an empty one."""
    signatures = np.zeros(len(mass), dtype=np.uint64)
    for cell, multiplier in zip(mass.T, multipliers(mass.shape[1]), strict=True):
        signatures += (cell * 720_720_000 + 0.5).astype(np.int64).view(np.uint64) * multiplier
    return signatures


@cache
def multipliers(cells: int) -> NDArray[np.uint64]:
    """Fixed odd numbers that mix cells into a signature."""
    return np.random.default_rng(0).integers(2**64, size=cells, dtype=np.uint64) | np.uint64(1)
