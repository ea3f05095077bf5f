"""A metric on some items, in the one form that both bounds and differences are taken from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from calibrate.core.arrays import Floats, Ints
from calibrate.design.sampling import INDEPENDENT, SamplingDesign
from calibrate.stats.bounds import Evidence, Statistic, TableEvidence, evaluate


@dataclass(frozen=True)
class Measurement:
    """What each item adds to the cells of a table, and the statistic of that table."""

    mass: Floats
    """Items x cells."""
    estimators: Mapping[str, Statistic]
    """With two, the value is the one nearer zero where they agree in sign, and otherwise zero."""
    why_undefined: str

    @property
    def statistic(self) -> Statistic:
        [only] = self.estimators.values()
        return only

    def evidence(self, design: SamplingDesign = INDEPENDENT) -> Evidence:
        """The items summed into the table, as they were sampled."""
        return TableEvidence(design.tally(self.mass), self.statistic, self.why_undefined)

    def for_difference(self, design: SamplingDesign) -> "Measurement":
        """The table that `difference` resamples, with the estimators that are defined on it."""
        total = design.total(self.mass)
        known = {
            n: each for n, each in self.estimators.items() if np.isfinite(evaluate(each, total))
        }
        return Measurement(self.mass, known, self.why_undefined)

    def placed(self, places: Ints, items: int) -> "Measurement":
        """The same metric, with its items at `places` in a longer list."""
        mass = np.zeros((items, self.mass.shape[1]))
        mass[places] = self.mass
        return replace(self, mass=mass)

    def value(self, tables: Floats) -> Floats:
        values = [evaluate(estimator, tables) for estimator in self.estimators.values()]
        first, last = values[0], values[-1]
        return np.asarray(np.clip(0, np.minimum(first, last), np.maximum(first, last)))

    def estimate(self, design: SamplingDesign) -> float | None:
        known = self.for_difference(design)
        return float(known.value(design.total(known.mass))) if known.estimators else None


def cross_mass(rows: Sequence[Floats], columns: Floats) -> Floats:
    """Each item's mass in a two-way table, row after row, from its share of each row and column."""
    mass = np.empty((len(rows), *columns.shape))
    for row, cells in zip(rows, mass, strict=True):
        np.multiply(row, columns, out=cells)
    return mass.reshape(len(rows) * len(columns), -1).T
