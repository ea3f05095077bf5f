"""A stratified sample of a pool: its weights, its table of cells, and resamples of that table.

A resample gives each group of the pool an Exp(1) weight. Each stratum's labelled items are
averaged with those weights, and the average is scaled to the stratum's resampled size. So the
pool's own noise counts too: the bounds are for the traffic that the pool was drawn from.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from calibrate.core.arrays import Flags, Floats, Ints
from calibrate.design.tally import Tally, multipliers, row_signatures, tally

_MAX_WEIGHTS_AT_ONCE = 2_000_000


@dataclass(frozen=True)
class StratifiedSample:
    """The labelled items of a pool. Each stratum has at least one."""

    pool_strata: Ints
    positions: Ints
    pool_groups: Ints | None
    pool_slices: Sequence[Flags]
    pool_verdicts: Sequence[Ints]

    @cached_property
    def pool_outcomes(self) -> list[list[Flags]]:
        """Where each judge has a call that says fail, and where one that says pass."""
        calls = [codes.reshape(len(codes), -1) for codes in self.pool_verdicts]
        return [[(codes == code).any(axis=1) for codes in calls] for code in (0, 1)]

    @cached_property
    def stratum(self) -> Ints:
        return self.pool_strata[self.positions]

    @cached_property
    def sizes(self) -> Ints:
        return np.bincount(self.pool_strata)

    @cached_property
    def labels(self) -> Ints:
        return np.bincount(self.stratum, minlength=len(self.sizes))

    @cached_property
    def weights(self) -> Floats:
        """How many pool items each labelled one stands for, scaled to a mean of 1."""
        return (self.sizes / self.labels)[self.stratum] * self.sampled_share

    @property
    def sampled_share(self) -> float:
        return len(self.positions) / len(self.pool_strata)

    @cached_property
    def group(self) -> Ints:
        """For each labelled item, its group among those that have a label."""
        if self.pool_groups is None:
            return np.arange(len(self.positions))
        return np.unique(self.pool_groups[self.positions], return_inverse=True)[1]

    @cached_property
    def missed_group(self) -> float:
        """The labelled items of a group that the sample may have missed: a typical item's group."""
        members = np.bincount(self.group)
        return float(members @ members / members.sum())

    @cached_property
    def pool_counts(self) -> tuple[Floats, Tally]:
        """The pool items in each stratum: of each labelled group, and of all other groups."""
        strata = len(self.sizes)
        if self.pool_groups is None:
            rest = (self.sizes - self.labels).astype(float)
            return np.eye(strata)[self.stratum], Tally(rest, np.eye(strata), rest, 1.0, 0)
        cells = self.pool_groups * strata + self.pool_strata
        counts = np.bincount(cells, minlength=(self.pool_groups.max() + 1) * strata)
        by_group = counts.reshape(-1, strata).astype(float)
        labelled = np.unique(self.pool_groups[self.positions])
        return by_group[labelled], tally(np.delete(by_group, labelled, axis=0))

    def strata_holding(self, rows: Ints, chosen: Flags, known: Sequence[Flags]) -> Flags:
        """The strata that can hold items like the `chosen` of these labelled `rows`.

        That is all of them, unless the chosen are those of a `known` part of the pool.
        """
        alike = [part for part in known if np.array_equal(part[self.positions[rows]], chosen)]
        if not alike or not chosen.any():
            return np.ones(len(self.sizes), dtype=bool)
        return np.bincount(self.pool_strata, np.any(alike, axis=0)) > 0

    def tally(self, mass: Floats, possible: Flags, items: int) -> "StratifiedTally":
        """`mass` is labelled items x cells. A missed group is `possible` in strata x cells."""
        in_pool, rest = self.pool_counts
        # Multipliers that the cells do not use, or two strata could swap cells unnoticed.
        of_stratum = multipliers(mass.shape[1] + len(self.sizes))[mass.shape[1] :]
        of_item = (row_signatures(mass) + np.uint64(1)) * of_stratum[self.stratum]
        of_group = np.zeros(len(in_pool), np.uint64)
        if self.pool_groups is not None:
            of_group = row_signatures(in_pool)
        np.add.at(of_group, self.group, of_item)
        _, examples, kind, counts = np.unique(
            of_group, return_index=True, return_inverse=True, return_counts=True
        )
        shown = np.flatnonzero(examples[kind[self.group]] == self.group)
        return StratifiedTally(
            sample=self,
            total=self.weights @ mass,
            counts=counts.astype(float),
            in_pool=in_pool[examples],
            rest=rest,
            kind=kind[self.group[shown]],
            stratum=self.stratum[shown],
            mass=mass[shown],
            largest=self.missed_group * max(1.0, float(mass.sum(axis=1).max())),
            places=np.flatnonzero(possible),
            items=items,
        )


@dataclass(frozen=True)
class StratifiedTally:
    """As `Tally`. A missed group has a stratum too, so its place is `stratum * cells + cell`."""

    sample: StratifiedSample
    total: Floats
    counts: Floats
    """How many labelled groups there are of each kind."""
    in_pool: Floats
    """Kinds x strata: the pool items of one such group."""
    rest: Tally
    """The pool items of the groups that have no label."""
    kind: Ints
    """With `stratum` and `mass`, the labelled items of one group of each kind."""
    stratum: Ints
    mass: Floats
    largest: float
    places: Ints
    items: int

    @property
    def draws_at_once(self) -> int:
        return int(np.clip(_MAX_WEIGHTS_AT_ONCE // max(self.mass.shape), 100, 25_000))

    @property
    def places_to_try(self) -> int:
        return 2 if len(self.total) <= 3 else 3

    def nudged(self, groups: float, growth: float) -> Floats:
        """For each place, the table with so many missed groups there."""
        sample, cells = self.sample, len(self.total)
        means = (self._members * (self.counts[self.kind] / sample.labels[self.stratum])) @ self.mass
        stratum, cell = np.divmod(self.places, cells)
        added = groups * sample.missed_group
        moved = sample.sizes * sample.sampled_share * added / (sample.labels * growth + added)
        tables = self.total - (means * moved[:, None])[stratum]
        tables[np.arange(len(cell)), cell] += moved[stratum] * self.largest / sample.missed_group
        return np.asarray(tables)

    def with_missed_group(
        self, random: np.random.Generator, draws: int, growth: float, places: Sequence[int]
    ) -> Iterator[Floats]:
        """One set of resampled tables, with a missed group at each of `places` in turn."""
        sample = self.sample
        added = random.standard_exponential(draws) * sample.missed_group
        by_kind = random.standard_gamma(self.counts[:, None] * growth, (len(self.counts), draws))
        # The pool grows only once the labels would outnumber it.
        pool_growth = max(1.0, growth * sample.sampled_share)
        sizes = self.in_pool.T @ by_kind / growth
        if self.rest.total.any():
            sizes += self.rest.resample(random, draws, pool_growth).T / pool_growth
        weights = by_kind[self.kind]
        # A stratum is divided by its items, not by its mass: an item may add to no cell.
        labels = self._members @ weights
        weights *= (sizes / labels)[self.stratum]
        tables = self.mass.T @ weights
        for place in places:
            stratum, cell = divmod(place, len(tables))
            inside, share = self.stratum == stratum, added / (labels[stratum] + added)
            more = tables - share * (self.mass[inside].T @ weights[inside])
            np.maximum(more, 0, out=more)
            more[cell] += share * sizes[stratum] * (self.largest / sample.missed_group)
            yield more.T

    @cached_property
    def _members(self) -> Floats:
        return np.asarray(self.stratum == np.arange(len(self.sample.sizes))[:, None], dtype=float)
