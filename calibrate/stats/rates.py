"""A pass rate from many verdicts and few labels, corrected for the judge's errors.

Every rate is a statistic of one table: labelled items by label and verdict, and the others by
verdict. Its bounds are those of any table, so groups are respected, and a judge that happened to
make no error among the labels is not taken to be perfect, as a normal interval would take it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from calibrate.core.intervals import Interval, interval
from calibrate.stats.arrays import Flags, Floats, Ints
from calibrate.stats.bounds import Statistic, evaluate, joint_bounds
from calibrate.stats.tally import tally

_LABELLED_CELLS = 4
_CELLS = 6


@dataclass(frozen=True)
class Judged:
    """For each item, the judge's verdict and people's label on 0..1; NaN where there is none."""

    verdict: Floats
    label: Floats
    present: Flags
    """Which items belong to this version, where two versions share one list of items."""

    @property
    def labelled(self) -> Flags:
        return self.present & np.isfinite(self.label)

    @property
    def unlabelled(self) -> Flags:
        return self.present & ~np.isfinite(self.label)


@dataclass(frozen=True)
class Rate:
    """A rate before its bounds: each item's mass in the cells of a table, and the statistic."""

    mass: Floats
    statistic: Statistic


def tuned_weight(judged: Judged) -> float:
    """How far to lean on the judge, on 0..1: the power tuning of PPI++ (Angelopoulos et al., 2023).

    It is 0 for a judge that knows nothing, which leaves the labels' own mean.
    """
    verdict, labelled = _filled(judged), judged.labelled
    known, unknown = int(labelled.sum()), int(judged.unlabelled.sum())
    spread = float(verdict[judged.present].var(ddof=1)) if unknown else 0.0
    if spread < 1e-12:
        return 0.0
    covariance = np.cov(judged.label[labelled], verdict[labelled], ddof=0)[0, 1]
    return float(np.clip(covariance / ((1 + known / unknown) * spread), 0, 1))


def prediction_powered(judged: Judged, weight: float) -> Rate:
    """The labels' mean, moved by how the judge's rate on the other items differs from its rate on
    the labelled ones. The labelled items must be a random sample."""

    def statistic(tables: Floats) -> Floats:
        both_fail, judge_alone, people_alone, both_pass, failed, passed = tables.T
        labelled = both_fail + judge_alone + people_alone + both_pass
        people = (people_alone + both_pass) / labelled
        if not weight:
            return np.asarray(people)
        gap = passed / (failed + passed) - (judge_alone + both_pass) / labelled
        return np.asarray(people + weight * gap)

    return Rate(_mass(_filled(judged), judged, judged.unlabelled), statistic)


def recall_corrected(judged: Judged, labelled: Judged, counted: Flags) -> Rate:
    """The rate on the `counted` items of `judged`, by the judge's recall of each class on
    `labelled` (Rogan and Gladen, 1978). A failure is no pass, in the recalls as in the rate."""

    def statistic(tables: Floats) -> Floats:
        both_fail, judge_alone, people_alone, both_pass, failed, passed = tables.T
        false_passes = judge_alone / (both_fail + judge_alone)
        separation = both_pass / (people_alone + both_pass) - false_passes
        # A draw in which the judge is no better than chance allows any rate at all.
        return np.asarray(
            (passed / (failed + passed) - false_passes) / np.maximum(separation, 1e-9)
        )

    recalls = _mass(np.nan_to_num(labelled.verdict), labelled, counted)[:, :_LABELLED_CELLS]
    verdicts = _mass(np.nan_to_num(judged.verdict), judged, counted)[:, _LABELLED_CELLS:]
    return Rate(np.hstack([recalls, verdicts]), statistic)


def separation(judged: Judged) -> float:
    """How much more often the judge passes what people pass than what they fail; NaN if the
    labels lack a class."""
    label, verdict = judged.label[judged.labelled], np.nan_to_num(judged.verdict[judged.labelled])
    if not 0 < label.sum() < len(label):
        return float("nan")
    return float(np.average(verdict, weights=label) - np.average(verdict, weights=1 - label))


def rate_figure(
    rate: Rate, groups: Ints | None, confidence: float, *, rough: bool = False
) -> Interval:
    """The rate on 0..1, with a two-sided interval."""
    return _figure([rate], rate.statistic, groups, confidence, least=0.0, rough=rough)


def difference_figure(
    new: Rate, old: Rate, groups: Ints | None, confidence: float, *, rough: bool = False
) -> Interval:
    """`new` minus `old` on -1..1. An item's two versions are resampled together."""

    def statistic(tables: Floats) -> Floats:
        return new.statistic(tables[..., :_CELLS]) - old.statistic(tables[..., _CELLS:])

    return _figure([new, old], statistic, groups, confidence, least=-1.0, rough=rough)


def _figure(
    rates: Sequence[Rate],
    statistic: Statistic,
    groups: Ints | None,
    confidence: float,
    *,
    least: float,
    rough: bool,
) -> Interval:
    table = tally(np.hstack([rate.mass for rate in rates]), groups)
    # What a sample can miss is one more group's labels, however many unlabelled items it has.
    labels = [rate.mass[:, :_LABELLED_CELLS].sum(axis=1) for rate in rates]
    largest = 1.0 if groups is None else max(np.bincount(groups, each).max() for each in labels)
    table = replace(table, largest=float(largest))
    ((low, high),) = joint_bounds(table, [statistic], (1 - confidence) / 2, rough=rough)
    ends = np.clip([float(evaluate(statistic, table.total)), low, high], least, 1)
    return interval(ends[0], ends[1], ends[2], table.items)


def _filled(judged: Judged) -> Floats:
    """A failed verdict says nothing either way, so it stands at the judge's mean."""
    answered = judged.verdict[judged.present & np.isfinite(judged.verdict)]
    return np.nan_to_num(judged.verdict, nan=answered.mean() if len(answered) else 0.0)


def _mass(verdict: Floats, judged: Judged, counted: Flags) -> Floats:
    label = np.nan_to_num(judged.label)
    rows = ((1 - label) * judged.labelled, label * judged.labelled, counted)
    return np.column_stack([row * side for row in rows for side in (1 - verdict, verdict)])
