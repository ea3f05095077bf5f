"""How the labelled items were drawn. Every metric sums its items through this one object."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from calibrate.core.arrays import Flags, Floats, Ints
from calibrate.core.errors import InputError
from calibrate.core.messages import msg
from calibrate.design.stratified import StratifiedSample, StratifiedTally
from calibrate.design.tally import Tally, tally

AnyTally = Tally | StratifiedTally


@dataclass(frozen=True)
class SamplingDesign:
    """A simple random sample, of items or of groups of items."""

    groups: Ints | None = None
    """For each item, a number that it shares with the items that it is not independent of."""

    @staticmethod
    def stratified(
        pool_strata: Ints,
        labelled_positions: Ints,
        pool_groups: Ints | None = None,
        pool_slices: Sequence[Flags] = (),
        pool_verdicts: Sequence[Ints] = (),
    ) -> "SamplingDesign":
        """For the items at `labelled_positions`, in that order: a random sample of each stratum.

        One stratum gives a simple random sample. The last two arguments narrow some bounds, by
        telling what an item that the sample missed cannot be. `pool_slices` are the members of each
        required slice, and of each side of self-preference. `pool_verdicts` are the codes of every
        judge that will be measured, as for `stratify`; without them, biases need more labels.
        """
        groups = None if pool_groups is None else pool_groups[labelled_positions]
        if pool_strata.min() == pool_strata.max():
            return SamplingDesign(groups)
        numbered = (np.bincount(pool_strata) > 0).cumsum()[pool_strata] - 1
        sample = StratifiedSample(
            numbered, labelled_positions, pool_groups, pool_slices, pool_verdicts
        )
        if not sample.labels.all():
            raise InputError(
                msg(
                    "Some kinds of item in the queue have no label yet, so no figure can be "
                    "given. Label the queue up to its first look."
                )
            )
        everywhere = np.ones(len(sample.sizes), dtype=bool)
        return _Stratified(groups, sample=sample, at=np.arange(len(sample.stratum)), can=everywhere)

    @property
    def weights(self) -> Floats | None:
        """What each item counts for, with a mean of 1 over the whole sample; None if all alike."""
        return None

    @property
    def weighted(self) -> bool:
        return self.weights is not None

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

    def median(self, values: Floats) -> float:
        """The median of all the values; an item may have a row of them."""
        if self.weights is None:
            return float(np.median(values))
        weights = np.repeat(self.weights, values.size // len(values))
        return float(np.quantile(values.ravel(), 0.5, weights=weights, method="inverted_cdf"))

    def largest_group(self, counted: Floats | Flags) -> float:
        """The most `counted` items in any one group."""
        return 1.0 if self.groups is None else float(np.bincount(self.groups, counted).max())

    def tally(
        self, mass: Floats, sides: Sequence[Flags] = (), outcomes: Sequence[Flags] = ()
    ) -> AnyTally:
        """The table that bounds are resampled from. `mass` is items x cells.

        With `sides`, the cells fall in so many equal runs, and only those items can fill each run.
        With `outcomes`, they alternate between the items that a judge failed and that it passed.
        """
        return tally(mass, self.groups)


@dataclass(frozen=True, kw_only=True)
class _Stratified(SamplingDesign):
    """Rows of a stratified sample. Its other labelled items stay in it, adding to no cell."""

    sample: StratifiedSample
    at: Ints
    """For each row, its item in the sample."""
    can: Flags
    """The strata that can hold such rows."""

    @property
    def weights(self) -> Floats:
        return self.sample.weights[self.at]

    def subset(self, kept: Flags | Ints) -> SamplingDesign:
        chosen = np.zeros(len(self.at), dtype=bool)
        chosen[kept] = True
        can = self.can & self.sample.strata_holding(self.at, chosen, self.sample.pool_slices)
        return replace(self, groups=super().subset(kept).groups, at=self.at[kept], can=can)

    def repeated(self, items: Ints) -> SamplingDesign:
        return replace(self, groups=super().repeated(items).groups, at=self.at[items])

    def total(self, values: Floats) -> Floats:
        return np.asarray(np.tensordot(self.weights, values, axes=1))

    def mean(self, values: Floats | Flags) -> Floats:
        return np.asarray(self.total(values.astype(float)) / self.weights.sum())

    def tally(
        self, mass: Floats, sides: Sequence[Flags] = (), outcomes: Sequence[Flags] = ()
    ) -> AnyTally:
        by_item = np.zeros((len(self.sample.stratum), mass.shape[1]))
        np.add.at(by_item, self.at, mass)
        sample, possible = self.sample, np.repeat(self.can[:, None], mass.shape[1], axis=1)
        for run, chosen in enumerate(sides):
            cells = np.hsplit(possible, len(sides))[run]
            cells &= sample.strata_holding(self.at, chosen, sample.pool_slices)[:, None]
        for code, chosen in enumerate(outcomes):
            known = sample.pool_outcomes[code]
            possible[:, code::2] &= sample.strata_holding(self.at, chosen, known)[:, None]
        return sample.tally(by_item, possible, int(np.count_nonzero(mass.any(axis=1))))


INDEPENDENT = SamplingDesign()
