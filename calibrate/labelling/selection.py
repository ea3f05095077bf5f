"""Which items to label next, and which labels deserve a second look."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from calibrate.core.arrays import Flags, Floats, Ints
from calibrate.core.records import Dataset, Verdicts
from calibrate.metrics.calls import calls_by_judge
from calibrate.metrics.items import decision_codes, decision_scale, positions
from calibrate.stats.shares import points, reference_shares, verdict_shares, vote_counts


@dataclass(frozen=True)
class _Judged:
    name: str
    shares: Floats
    """Samples x labels of the decision scale: the share of its calls that gave each."""
    asked: Flags
    """False where it was stopped before it came to the item."""


def judge_disagreement(dataset: Dataset, verdicts: Verdicts) -> Floats:
    """For each sample, the variance on 0..1 of all verdicts, each judge weighing the same.

    It is NaN where there is no verdict. A failed call disagrees with nobody.
    """
    pooled = np.sum([judged.shares for judged in _judges(dataset, verdicts)], axis=0)
    return _variance(pooled)


def rater_disagreement(dataset: Dataset) -> Floats:
    """The same of the raters' labels, after any pass mark."""
    return _variance(_votes(dataset))


def contradicted(dataset: Dataset, verdicts: Verdicts) -> Flags:
    """Where every judge gave a verdict, and none agrees with the reference label.

    On more than two grades, a verdict one grade off agrees.
    """
    votes, scale = _votes(dataset), decision_scale(dataset)
    reference = reference_shares(votes, graded=scale.task == "graded") > 0
    grades = np.arange(len(scale.labels))
    slack = int(scale.task == "graded" and len(grades) > 2)
    agreeing = reference @ (abs(grades[:, None] - grades) <= slack)
    judges = list(_judges(dataset, verdicts))
    against = [
        ~judged.asked | (judged.shares.any(axis=1) & ~(judged.shares * agreeing).any(axis=1))
        for judged in judges
    ]
    asked = np.any([judged.asked for judged in judges], axis=0)
    return np.asarray(votes.any(axis=1) & asked & np.all(against, axis=0))


def people_said(dataset: Dataset, rows: Ints) -> list[str]:
    """For each of these samples, such as `ann: pass, bo: fail`."""
    ids = dataset.samples["id"].iloc[rows]
    labels = dataset.labels[dataset.labels["id"].isin(ids)]
    said = (labels["rater"] + ": " + labels["label"]).groupby(labels["id"]).agg(", ".join)
    return list(said.reindex(ids))


def judges_said(dataset: Dataset, verdicts: Verdicts, rows: Ints) -> list[str]:
    """The same of the judges; one that gave several verdicts has `pass/fail`."""
    labels = np.array(decision_scale(dataset).labels)
    judges = list(_judges(dataset, verdicts))
    return [
        ", ".join(
            f"{judged.name}: {'/'.join(labels[judged.shares[row] > 0])}"
            for judged in judges
            if judged.shares[row].any()
        )
        for row in rows
    ]


def _judges(dataset: Dataset, verdicts: Verdicts) -> Iterator[_Judged]:
    ids, labels = dataset.samples["id"], len(decision_scale(dataset).labels)
    for judge, calls in calls_by_judge(dataset, verdicts):
        asked = ids.notna() if judge.stopped_after is None else ids.isin(judge.stopped_after)
        yield _Judged(judge.name, verdict_shares(calls.codes, labels)[:, :-1], asked.to_numpy())


def _votes(dataset: Dataset) -> Floats:
    row = positions(dataset.labels["id"], pd.Index(dataset.samples["id"]))
    grade = positions(dataset.labels["label"], pd.Index(dataset.scale.labels))
    label = decision_codes(dataset.scale, dataset.pass_at)[grade]
    return vote_counts(row, label, len(dataset.samples), len(decision_scale(dataset).labels))


def _variance(weights: Floats) -> Floats:
    """As half the mean squared gap between two draws, which is exactly 0 where all agree."""
    places = points(weights.shape[1])
    gaps = ((weights @ (places[:, None] - places) ** 2) * weights).sum(axis=1)
    total = weights.sum(axis=1)
    return np.asarray(gaps / 2 / np.where(total > 0, total, np.nan) ** 2)
