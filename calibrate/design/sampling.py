"""How the labelled items were drawn. Every metric sums its items through this one object."""

from dataclasses import dataclass

import numpy as np

from calibrate.core.arrays import Flags, Floats, Ints
from calibrate.design.tally import Tally, tally


@dataclass(frozen=True)
class SamplingDesign:
    """A simple random sample, of items or of groups of items."""

    groups: Ints | None = None
    """For each item, a number that it shares with the items that it is not independent of."""

    @property
    def grouped(self) -> bool:
        return self.groups is not None

    def group_count(self) -> int | None:
        return None if self.groups is None else len(np.unique(self.groups))

    def subset(self, kept: Flags | Ints) -> "SamplingDesign":
        return SamplingDesign(None if self.groups is None else self.groups[kept])

    def repeated(self, items: Ints) -> "SamplingDesign":
        """For rows that each belong to one of `items`. The rows of an item are not independent."""
        return SamplingDesign(items if self.groups is None else self.groups[items])

    def total(self, values: Floats) -> Floats:
        """The sum over the items, which are on the first axis."""
        return np.asarray(values.sum(axis=0))

    def mean(self, values: Floats | Flags) -> Floats:
        """The mean over the items, which are on the first axis."""
        return np.asarray(values.mean(axis=0))

    def largest_group(self, counted: Floats | Flags) -> float:
        """The most `counted` items in any one group."""
        return 1.0 if self.groups is None else float(np.bincount(self.groups, counted).max())

    def tally(self, mass: Floats) -> Tally:
        """The table that bounds are resampled from. `mass` is items x cells."""
        return tally(mass, self.groups)


INDEPENDENT = SamplingDesign()
