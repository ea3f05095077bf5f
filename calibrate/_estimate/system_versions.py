"""One version of the judged system: its verdicts, and the labels that an estimate may use."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import ndtr

from calibrate._estimate.random_labels import item_count, randomly_labelled
from calibrate.core.arrays import Floats
from calibrate.core.errors import InputError
from calibrate.core.messages import msg
from calibrate.core.records import Dataset, JudgeProfile, Verdicts
from calibrate.core.scored_columns import ESCALATED, QUEUE, SPOT_CHECK
from calibrate.design.sampling import INDEPENDENT, SamplingDesign
from calibrate.metrics.calls import calls_by_judge
from calibrate.metrics.items import decision_scale, labelled_items
from calibrate.stats.rates import Outcomes
from calibrate.stats.shares import points, verdict_points, verdict_shares

_ALPHA = 0.005
_PICKED = ("disagreement",)
"""What `labels next` writes as the queue of items that it did not draw at random."""


@dataclass(frozen=True)
class SystemVersion:
    judge: JudgeProfile
    samples: pd.DataFrame
    outcomes: Outcomes
    warnings: tuple[str, ...]

    @property
    def metric(self) -> str:
        """What was judged: the verdicts' rubric, or else the judge's name."""
        return str(self.judge.factors.get("rubric", self.judge.name))


def version_of(dataset: Dataset, verdicts: Verdicts) -> SystemVersion:
    """Labels on dev items, or on items that were picked for being hard, are left out."""
    scale = decision_scale(dataset)
    if scale.task == "graded":
        raise InputError(
            msg(
                "The labels are grades on {scale}, and a pass rate needs a pass mark. "
                "Give the grade from which an answer passes (`pass_at`, --pass-at).",
                scale=scale,
            )
        )
    [(judge, calls)] = calls_by_judge(dataset, verdicts)
    verdict = verdict_points(verdict_shares(calls.codes, len(scale.labels)))
    label, notes = _usable_labels(dataset, verdict)
    warnings = (*dataset.warnings, *verdicts.warnings, *judge.warnings, *notes)
    outcomes = Outcomes(verdict, label, np.ones(len(label), dtype=bool))
    return SystemVersion(judge, dataset.samples, outcomes, warnings)


def label_points(dataset: Dataset) -> Floats:
    """Each sample's label on 0..1, in whichever split; NaN where it has none."""
    label = np.full(len(dataset.samples), np.nan)
    if not dataset.labels.empty:
        items = labelled_items(replace(dataset, samples=dataset.samples[["id"]])).test
        label[items.rows] = items.human @ points(len(items.scale.labels))
    return label


def _usable_labels(dataset: Dataset, verdict: Floats) -> tuple[Floats, list[str]]:
    samples = dataset.samples
    label = label_points(dataset)
    if dataset.labels.empty:
        return label, []
    usable, notes = np.ones(len(samples), dtype=bool), list[str]()
    why = msg("are on dev items, on which a judge may be tuned")
    if "split" in samples:
        usable &= (samples["split"] == "test").to_numpy()
    if QUEUE in samples and samples[QUEUE].isin(_PICKED).any():
        usable &= ~samples[QUEUE].isin(_PICKED).to_numpy()
        why = msg("are on dev items, or were picked for being hard (see the 'queue' column)")
    if QUEUE in samples and samples[QUEUE].isin([ESCALATED, SPOT_CHECK]).any():
        usable, notes = randomly_labelled(samples, Outcomes(verdict, label, usable))
        why = msg("are not on the random spot check ('spot_check' in the 'queue' column)")
        if (usable & np.isfinite(label) & (samples[QUEUE] != SPOT_CHECK).to_numpy()).any():
            why = msg("were escalated or picked, and not drawn at random")
    left_out = ~usable & np.isfinite(label)
    if left_out.sum() == np.isfinite(label).sum():
        raise InputError(
            msg(
                "All the labels {why}, so they cannot stand for the rest. Label the random items. "
                "If these are a random sample after all, delete that column.",
                why=why,
            )
        )
    if left_out.any():
        notes.append(
            msg(
                "The labels of {items} are not used: they {why}.",
                items=item_count(left_out),
                why=why,
            )
        )
    return np.where(usable, label, np.nan), notes


def align(versions: Sequence[SystemVersion]) -> tuple[list[SystemVersion], SamplingDesign]:
    """Put the versions on one list of items, sorted by id so that row order changes nothing."""
    items = pd.concat([version.samples for version in versions]).groupby("id").first()
    samples, aligned = items.reset_index(), []
    for version in versions:
        rows = pd.Index(version.samples["id"]).get_indexer(items.index)
        verdict, label = (
            np.append(values, np.nan)[rows]
            for values in (version.outcomes.verdict, version.outcomes.label)
        )
        outcomes = Outcomes(verdict, label, rows >= 0)
        aligned.append(replace(version, samples=samples, outcomes=outcomes))
    return aligned, design_of(samples)


def design_of(items: pd.DataFrame) -> SamplingDesign:
    if "group" not in items:
        return INDEPENDENT
    return SamplingDesign(pd.factorize(items["group"].fillna(items["id"]))[0])


def look_picked(judged: Outcomes, design: SamplingDesign) -> bool:
    """Whether the verdicts on the labelled items differ from the rest by more than chance."""
    labelled, others = judged.labelled, judged.unlabelled
    if not (labelled.any() and others.any()):
        return False
    verdict = np.nan_to_num(judged.verdict)
    contrast = labelled / labelled.sum() - others / others.sum()
    gap = (contrast * (verdict - verdict[judged.present].mean())).sum()
    # The variance comes from all the items, since the few labelled ones may all be alike.
    standard_error = verdict[judged.present].std() * np.sqrt((contrast**2).sum())
    standard_error *= np.sqrt(design.largest_group(labelled))
    return bool(standard_error > 0 and 2 * ndtr(-abs(gap) / standard_error) < _ALPHA)


def sampling_warnings(judged: Outcomes, design: SamplingDesign) -> Iterator[str]:
    """Signs that the labelled items are no random sample, or that groups are only partly known."""
    others, verdict = judged.unlabelled, np.nan_to_num(judged.verdict)
    if look_picked(judged, design):
        yield msg(
            "The judge passes {labelled:.0%} of the labelled items and {others:.0%} of the others, "
            "so the labels look like no random sample, and the interval may be wrong. Label a "
            "random sample, or use --method recall.",
            labelled=verdict[judged.labelled].mean(),
            others=verdict[others].mean(),
        )
    if design.largest_group(others) == 1 < design.largest_group(np.ones_like(others)):
        yield msg(
            "Only the labelled items are in groups. If the others are too, give their groups in "
            "the verdicts or the samples; without them the interval is too narrow."
        )
