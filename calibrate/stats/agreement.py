"""How well a judge agrees with people.

`human` holds each item's shares over the labels, and `judge` its shares over the labels and then
failure, which agrees with nothing.
"""

from dataclasses import dataclass

import numpy as np

from calibrate.core import undefined
from calibrate.core.arrays import Floats, Ints
from calibrate.design.sampling import INDEPENDENT, AnyTally, SamplingDesign
from calibrate.design.tally import Tally
from calibrate.stats.bounds import Evidence, Statistic, TableEvidence
from calibrate.stats.means import mean_difference, proportion
from calibrate.stats.measurement import Measurement, cross_mass
from calibrate.stats.shares import points, verdict_points


@dataclass(frozen=True)
class Kappa(Measurement):
    """The cells are those of the confusion table."""

    labels: int

    def evidence(self, design: SamplingDesign = INDEPENDENT) -> Evidence:
        # Kappa does not care which end of the scale is which, and nor should its random draws.
        cells = np.arange(self.mass.shape[1]).reshape(self.labels, -1)
        mirror = cells[::-1, [*reversed(range(self.labels)), self.labels]].ravel()
        table = either_way_up(design.tally(self.mass), mirror)
        return TableEvidence(table, self.statistic, self.why_undefined)


def either_way_up(table: AnyTally, mirror: Ints) -> AnyTally:
    """The same one of a table and its mirror image, whichever is given."""
    if isinstance(table, Tally):
        return min(table, table.with_cells(mirror), key=_content)
    return table


def item_agreement(human: Floats, judge: Floats, *, within: int = 0) -> Floats:
    """For each item, the chance that one call lands within so many grades of people's label."""
    grades = np.arange(human.shape[1])
    near = np.abs(grades[:, None] - grades) <= within
    return np.asarray(np.einsum("ij,ij->i", human @ near.astype(float), judge[:, :-1]))


def agreement(human: Floats, judge: Floats, *, within: int = 0) -> Measurement:
    """The share of calls that agree with people, on 0..1."""
    return proportion(item_agreement(human, judge, within=within))


def recall(human: Floats, judge: Floats, label: int) -> Measurement:
    """Of the items that people gave `label`, the share that the judge gave it too."""
    why = undefined.NO_SUCH_LABEL
    return proportion(judge[:, label], weights=human[:, label], why_undefined=why)


def leniency(human: Floats, judge: Floats) -> Measurement:
    """The mean of the judge's grade minus people's, on -1..1. Failures are left out."""
    kinder = verdict_points(judge) - human @ points(human.shape[1])
    return mean_difference(kinder, why_undefined=undefined.NO_VERDICTS)


def kappa(human: Floats, judge: Floats, *, weighted: bool = False) -> Measurement:
    """Cohen's kappa (1960), or with quadratic weights (1968): 1 is perfect and 0 is chance."""
    labels = human.shape[1]
    estimators = {"kappa": kappa_statistic(labels, weighted=weighted)}
    return Kappa(confusion_mass(human, judge), estimators, undefined.NO_VARIATION, labels)


def confusion_mass(human: Floats, judge: Floats) -> Floats:
    """Each item's mass in the confusion table: labels down, verdicts and then failure across."""
    return cross_mass(list(human.T), judge.T)


def kappa_statistic(labels: int, *, weighted: bool) -> Statistic:
    """Kappa as a function of flattened confusion tables."""
    distance = np.ones((labels, labels + 1))
    distance[:, :-1] = label_distances(labels, graded=weighted)
    # One product gives the observed distance, people's margins, and each label's mean distance.
    by_human = np.repeat(np.eye(labels), labels + 1, axis=0)
    from_judge = np.tile(distance.T, (labels, 1))
    features = np.column_stack([distance.ravel(), np.ones(distance.size), by_human, from_judge]).T

    def statistic(tables: Floats) -> Floats:
        sums = features @ tables.T
        expected = (sums[2 : 2 + labels] * sums[2 + labels :]).sum(axis=0)
        return np.asarray(1 - sums[0] * sums[1] / expected)

    return statistic


def label_distances(labels: int, *, graded: bool) -> Floats:
    """How far apart two labels are, on 0..1: squared on grades, otherwise all or nothing."""
    gaps = points(labels)[:, None] - points(labels)
    return gaps**2 if graded else (gaps != 0).astype(float)


def _content(table: Tally) -> tuple[bytes, ...]:
    return tuple(part.round(6).tobytes() for part in (table.total, table.counts, table.kinds))
