"""What a judge's continuous scores and confidences are worth. None of this is a gate."""

from dataclasses import dataclass

import numpy as np

from calibrate.core import undefined
from calibrate.core.arrays import Floats
from calibrate.core.intervals import tidy
from calibrate.design.sampling import INDEPENDENT, SamplingDesign
from calibrate.stats.bounds import Statistic, evaluate
from calibrate.stats.means import ratio
from calibrate.stats.measurement import Measurement

_SCORE_BANDS = 16
_CONFIDENCE_BANDS = 10


@dataclass(frozen=True)
class BestCutOff:
    """A score threshold, and how it did on the items that it was chosen on."""

    threshold: float
    kappa: float
    agreement: float
    n: int
    recall_pass: float
    recall_fail: float


def auroc(scores: Floats, human: Floats, design: SamplingDesign = INDEPENDENT) -> Measurement:
    """The chance that an item that people passed outscores one that they failed; ties halve it."""

    def statistic(tables: Floats) -> Floats:
        failed, passed = tables[..., ::2], tables[..., 1::2]
        outscored = (passed * (failed.cumsum(axis=-1) - failed / 2)).sum(axis=-1)
        return np.asarray(outscored / (passed.sum(axis=-1) * failed.sum(axis=-1)))

    return _by_rank(scores, human, design, statistic, lowest=0.0)


def rank_correlation(
    scores: Floats, human: Floats, design: SamplingDesign = INDEPENDENT
) -> Measurement:
    """Spearman's correlation of the scores with people's labels, on -1..1."""
    labels = human.shape[1]

    def statistic(tables: Floats) -> Floats:
        table = tables.reshape(*tables.shape[:-1], -1, labels)
        rows, columns = table.sum(axis=-1), table.sum(axis=-2)
        down, across = _centred_ranks(rows), _centred_ranks(columns)
        together = np.einsum("...i,...ij,...j->...", down, table, across)
        spread = (rows * down**2).sum(axis=-1) * (columns * across**2).sum(axis=-1)
        return np.asarray(together / np.sqrt(spread))

    return _by_rank(scores, human, design, statistic, lowest=-1.0)


def calibration_error(confidence: Floats, right: Floats) -> Measurement:
    """The mean gap between stated confidence and the share right, over ten equal bands.

    Both arrays are items x calls, and a NaN confidence leaves its call out.
    """
    known = np.isfinite(confidence)
    stated = np.where(known, confidence, 0.0)
    weight = known / np.maximum(known.sum(axis=1, keepdims=True), 1)
    band = np.minimum(stated * _CONFIDENCE_BANDS, _CONFIDENCE_BANDS - 1).astype(int)
    too_sure = (1 + stated - right) / 2
    mass = np.zeros((len(confidence), _CONFIDENCE_BANDS, 2))
    rows = np.arange(len(confidence))[:, None]
    np.add.at(mass, (rows, band), weight[..., None] * np.stack([1 - too_sure, too_sure], axis=-1))

    def statistic(tables: Floats) -> Floats:
        gaps = np.abs(tables[..., 1::2] - tables[..., ::2])
        return np.asarray(gaps.sum(axis=-1) / tables.sum(axis=-1))

    cells = mass.reshape(len(mass), -1)
    return Measurement(cells, {"calibration_error": statistic}, undefined.NO_CONFIDENCE)


def best_cut_off(
    scores: Floats, passed: Floats, design: SamplingDesign = INDEPENDENT
) -> BestCutOff | None:
    """The threshold with the highest kappa, half-way between two scores that occur."""
    known = np.isfinite(scores)
    weights = (np.ones(len(scores)) if design.weights is None else design.weights)[known]
    scores, passed = scores[known], passed[known] * weights
    values, rank = np.unique(scores, return_inverse=True)
    items, passes = weights.sum(), passed.sum()
    if len(values) < 2 or not 0 < passes < items:
        return None
    under = np.bincount(rank, weights).cumsum()[:-1]
    passes_under = np.bincount(rank, passed).cumsum()[:-1]
    agreement = (under - passes_under + passes - passes_under) / items
    chance = (under * (items - passes) + (items - under) * passes) / items**2
    kappas = ratio(agreement - chance, 1 - chance).round(12)
    best = int(kappas.argmax())
    threshold = (values[best] + values[best + 1]) / 2
    return BestCutOff(
        tidy(threshold),
        tidy(kappas[best]),
        tidy(agreement[best]),
        len(scores),
        recall_pass=tidy(1 - passes_under[best] / passes),
        recall_fail=tidy((under[best] - passes_under[best]) / (items - passes)),
    )


def _centred_ranks(sizes: Floats) -> Floats:
    return np.asarray(sizes.cumsum(axis=-1) - (sizes + sizes.sum(axis=-1, keepdims=True)) / 2)


def _by_rank(
    scores: Floats, human: Floats, design: SamplingDesign, statistic: Statistic, lowest: float
) -> Measurement:
    """The exact statistic, with the interval's width taken from the scores in a few bands."""
    known = np.isfinite(scores)
    values, rank = np.unique(scores[known], return_inverse=True)
    exact = np.zeros((max(len(values), 1), human.shape[1]))
    weighted = human if design.weights is None else human * design.weights[:, None]
    np.add.at(exact, rank, weighted[known])
    sizes = exact.sum(axis=1)
    items = sizes.sum() if design.weighted else len(rank)
    band_of = ((sizes.cumsum() - sizes / 2) / (items or 1) * _SCORE_BANDS + 1e-9).astype(int)
    band_of = np.minimum(band_of, _SCORE_BANDS - 1)
    mass = np.zeros((len(scores), _SCORE_BANDS, human.shape[1]))
    mass[known, band_of[rank]] = human[known]
    cells = mass.reshape(len(mass), -1)
    lost_to_bands = evaluate(statistic, exact.ravel()) - evaluate(statistic, design.total(cells))

    def corrected(tables: Floats) -> Floats:
        return np.asarray(np.clip(statistic(tables) + lost_to_bands, lowest, 1))

    return Measurement(cells, {"by_rank": corrected}, undefined.CONSTANT_SCORES)
