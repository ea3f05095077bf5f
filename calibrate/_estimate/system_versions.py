"""One version of a system as an estimate sees it: verdicts, and the labels that may be used."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import ndtr

from calibrate.core.arrays import Floats, Ints
from calibrate.core.errors import InputError
from calibrate.core.messages import counted
from calibrate.core.records import Dataset, JudgeProfile, Verdicts
from calibrate.core.scored_columns import ESCALATED, QUEUE, SPOT_CHECK
from calibrate.metrics.calls import calls_by_judge
from calibrate.metrics.items import decision_scale, labelled_items
from calibrate.stats.rates import Outcomes
from calibrate.stats.shares import points, verdict_points, verdict_shares

_TOO_UNLIKELY = 0.005


@dataclass(frozen=True)
class Version:
    judge: JudgeProfile
    samples: pd.DataFrame
    judged: Outcomes
    warnings: tuple[str, ...]


def version_of(dataset: Dataset, verdicts: Verdicts) -> Version:
    """Labels on dev items, or on items that were only escalated, are left out."""
    scale = decision_scale(dataset)
    if scale.task == "graded":
        raise InputError(
            f"The labels are grades on {scale}, and a pass rate needs a pass mark. "
            "Give the grade from which an answer passes (`pass_at`, --pass-at)."
        )
    [(judge, calls)] = calls_by_judge(dataset, verdicts)
    verdict = verdict_points(verdict_shares(calls.codes, len(scale.labels)))
    label, notes = _usable_labels(dataset)
    warnings = (*dataset.warnings, *verdicts.warnings, *judge.warnings, *notes)
    judged = Outcomes(verdict, label, np.ones(len(label), dtype=bool))
    return Version(judge, dataset.samples, judged, warnings)


def _usable_labels(dataset: Dataset) -> tuple[Floats, list[str]]:
    samples = dataset.samples
    label = np.full(len(samples), np.nan)
    if dataset.labels.empty:
        return label, []
    items = labelled_items(replace(dataset, samples=samples[["id"]])).test
    label[items.rows] = items.human @ points(len(items.scale.labels))
    usable, notes = np.ones(len(samples), dtype=bool), []
    why = "are on dev items, on which a judge may be tuned"
    if "split" in samples:
        usable &= (samples["split"] == "test").to_numpy()
    if QUEUE in samples and samples[QUEUE].isin([ESCALATED, SPOT_CHECK]).any():
        usable &= (samples[QUEUE] == SPOT_CHECK).to_numpy()
        why = f"are not on the random spot check ('{SPOT_CHECK}' in the '{QUEUE}' column)"
        if waiting := int((usable & np.isnan(label)).sum()):
            notes.append(
                f"The spot check has {counted(waiting, 'item')} with no label. It is a random "
                "sample only if they were not skipped for being hard."
            )
    left_out = int((~usable & np.isfinite(label)).sum())
    if left_out == len(items):
        raise InputError(
            f"All the labels {why}, so they cannot stand for the rest. Label the random items. "
            "If these are a random sample after all, delete that column."
        )
    if left_out:
        notes.append(f"The labels of {counted(left_out, 'item')} are not used: they {why}.")
    return np.where(usable, label, np.nan), notes


def side_by_side(versions: Sequence[Version]) -> tuple[list[Outcomes], Ints | None]:
    """The versions on one list of items, sorted so that row order decides nothing, with groups."""
    items = pd.concat([version.samples for version in versions]).groupby("id").first()
    aligned = []
    for version in versions:
        rows = pd.Index(version.samples["id"]).get_indexer(items.index)
        verdict, label = (
            np.append(values, np.nan)[rows]
            for values in (version.judged.verdict, version.judged.label)
        )
        aligned.append(Outcomes(verdict, label, rows >= 0))
    if "group" not in items:
        return aligned, None
    return aligned, pd.factorize(items["group"].fillna(items.index.to_series()))[0]


def sampling_warnings(judged: Outcomes, groups: Ints | None) -> Iterator[str]:
    """Signs that the labelled items are no random sample, or that groups are only partly known."""
    labelled, others = judged.labelled, judged.unlabelled
    if not others.any():
        return
    verdict = np.nan_to_num(judged.verdict)
    contrast = labelled / labelled.sum() - others / others.sum()
    pull = contrast * (verdict - verdict[judged.present].mean())
    # The spread that the gap would have by chance, taken from all the items and not the few.
    spread = verdict[judged.present].std() * np.sqrt((contrast**2).sum())
    if groups is not None:
        spread *= np.sqrt(np.bincount(groups[labelled]).max())
    if spread > 0 and 2 * ndtr(-abs(pull.sum()) / spread) < _TOO_UNLIKELY:
        yield (
            f"The judge passes {verdict[labelled].mean():.0%} of the labelled items and "
            f"{verdict[others].mean():.0%} of the others, so the labels look like no random "
            "sample, and the interval may be wrong. Label a random sample, or use --method recall."
        )
    if groups is not None and np.bincount(groups[others]).max() == 1 < np.bincount(groups).max():
        yield (
            "Only the labelled items are in groups. If the others are too, give their groups in "
            "the verdicts or the samples; without them the interval is too narrow."
        )
