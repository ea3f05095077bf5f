"""A pass rate from many verdicts and few labels, corrected for the judge's errors.

Every rate is a statistic of one table: labelled items by label and verdict, and the others by
verdict. Its bounds are those of any table, so groups are respected, and a judge that happened to
make no error among the labels is not taken to be perfect, as a normal interval would take it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from calibrate.core.arrays import Flags, Floats
from calibrate.core.intervals import Interval, interval
from calibrate.core.messages import msg
from calibrate.design.sampling import SamplingDesign
from calibrate.stats.bounds import Statistic, evaluate, joint_bounds

_LABELLED_CELLS = 4
_CELLS = 6


@dataclass(frozen=True)
class Outcomes:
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


def tuned_weight(outcomes: Outcomes) -> float:
    """How far to lean on the judge, on 0..1: the power tuning of PPI++ (Angelopoulos et al., 2023).

    It is 0 for a judge that knows nothing, which leaves the labels' own mean.
    """
    verdict, labelled = _filled(outcomes), outcomes.labelled
    known, unknown = int(labelled.sum()), int(outcomes.unlabelled.sum())
    spread = float(verdict[outcomes.present].var(ddof=1)) if unknown else 0.0
    if spread < 1e-12:
        return 0.0
    covariance = np.cov(outcomes.label[labelled], verdict[labelled], ddof=0)[0, 1]
    return float(np.clip(covariance / ((1 + known / unknown) * spread), 0, 1))


def prediction_powered(outcomes: Outcomes, weight: float) -> Rate:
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

    return Rate(_mass(_filled(outcomes), outcomes, outcomes.unlabelled), statistic)


def recall_corrected(outcomes: Outcomes, labelled: Outcomes, counted: Flags) -> Rate:
    """The rate on the `counted` items of `outcomes`, by the judge's recall of each class on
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
    verdicts = _mass(np.nan_to_num(outcomes.verdict), outcomes, counted)[:, _LABELLED_CELLS:]
    return Rate(np.hstack([recalls, verdicts]), statistic)


def separation(outcomes: Outcomes) -> float:
    """How much more often the judge passes what people pass than what they fail; NaN if the
    labels lack a class."""
    label = outcomes.label[outcomes.labelled]
    verdict = np.nan_to_num(outcomes.verdict[outcomes.labelled])
    if not 0 < label.sum() < len(label):
        return float("nan")
    return float(np.average(verdict, weights=label) - np.average(verdict, weights=1 - label))


def rate_interval(
    rate: Rate, design: SamplingDesign, confidence: float, *, rough: bool = False
) -> Interval:
    """The rate on 0..1, with a two-sided interval."""
    return _interval([rate], rate.statistic, design, confidence, least=0.0, rough=rough)


def difference_interval(
    new: Rate, old: Rate, design: SamplingDesign, confidence: float, *, rough: bool = False
) -> Interval:
    """`new` minus `old` on -1..1. An item's two versions are resampled together."""

    def statistic(tables: Floats) -> Floats:
        return new.statistic(tables[..., :_CELLS]) - old.statistic(tables[..., _CELLS:])

    return _interval([new, old], statistic, design, confidence, least=-1.0, rough=rough)


def _interval(
    rates: Sequence[Rate],
    statistic: Statistic,
    design: SamplingDesign,
    confidence: float,
    *,
    least: float,
    rough: bool,
) -> Interval:
    if design.weighted:
        raise ValueError(
            msg("A corrected rate needs a simple random sample. Weigh the labels instead.")
        )
    table = design.tally(np.hstack([rate.mass for rate in rates]))
    # What a sample can miss is one more group's labels, however many unlabelled items it has.
    labels = [rate.mass[:, :_LABELLED_CELLS].sum(axis=1) for rate in rates]
    table = replace(table, largest=max(map(design.largest_group, labels)))
    ((low, high),) = joint_bounds(table, [statistic], (1 - confidence) / 2, rough=rough)
    ends = np.clip([float(evaluate(statistic, table.total)), low, high], least, 1)
    return interval(ends[0], ends[1], ends[2], table.items)


def _filled(outcomes: Outcomes) -> Floats:
    """A failed verdict says nothing either way, so it stands at the judge's mean."""
    answered = outcomes.verdict[outcomes.present & np.isfinite(outcomes.verdict)]
    return np.nan_to_num(outcomes.verdict, nan=answered.mean() if len(answered) else 0.0)


def _mass(verdict: Floats, outcomes: Outcomes, counted: Flags) -> Floats:
    label = np.nan_to_num(outcomes.label)
    rows = ((1 - label) * outcomes.labelled, label * outcomes.labelled, counted)
    return np.column_stack([row * side for row in rows for side in (1 - verdict, verdict)])
