"""One judge's cells to verdicts, scores and failures."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from calibrate.core.errors import InputError
from calibrate.core.messages import counted
from calibrate.core.records import FAILURE_KINDS, Dataset
from calibrate.core.scales import BINARY, Scale
from calibrate.data.cells import Mask, Numbers, from_codes, quoted
from calibrate.data.options import WORD_OPTION
from calibrate.data.schema.profiles import Stated
from calibrate.data.words import read_label

_ROUNDING = 1e-6
_NEARLY_ALL = 0.8
_SCALE_OPTIONS = (
    "If the judge has a scale of its own, give it (`--judge-scale binary`, or `--judge-scale 1-5 "
    "--judge-pass-at 4`). Scores go in a 'score' column, with the mark from which an answer passes "
    "(`--score-threshold`)."
)


@dataclass(frozen=True)
class Answers:
    """For each row, positions in `scale.labels` and `FAILURE_KINDS`, or -1, and a score or NaN."""

    scale: Scale
    verdicts: NDArray[Any]
    scores: Numbers
    failures: NDArray[Any]
    warnings: list[str]


def _between_0_and_1(scores: Numbers) -> Mask:
    return (scores >= -_ROUNDING) & (scores <= 1 + _ROUNDING)


def _share_on(scale: Scale, values: Numbers) -> float:
    grades = [int(label) for label in scale.labels] if scale.task == "graded" else [0, 1]
    return float(np.isin(values, grades).mean())


def are_grades(values: Numbers, stated: Stated, dataset: Dataset) -> bool:
    """Whether numbers are whole grades on the judge's scale, rather than scores."""
    values = values[np.isfinite(values)]
    scale = stated.scale or dataset.scale
    if scale.task != "graded" or not len(values) or _share_on(scale, values) <= 0.5:
        return False
    beyond = values[~_between_0_and_1(values)]
    if len(beyond) and _share_on(scale, beyond) > 0:
        return True
    # Nothing but 0 and 1 is what a score from a yes-or-no metric looks like, too.
    return _share_on(scale, values) == 1 and (stated.scale is not None or dataset.pass_at is None)


def column_holds_scores(values: Numbers, stated: Stated, dataset: Dataset) -> bool:
    """Whether a spreadsheet column holds scores. `values` is inf for a word, NaN for a blank."""
    finite = values[np.isfinite(values)]
    scale = stated.scale or dataset.scale
    if scale.task == "pairwise" or len(finite) <= np.isinf(values).sum():
        return False
    if are_grades(values, stated, dataset):
        threshold = stated.score_threshold
        return stated.scale is None and threshold is not None and threshold > 1
    if scale == BINARY and (finite % 1 == 0).all() and _share_on(scale, finite) >= _NEARLY_ALL:
        return False
    return stated.scale is None or scale == BINARY or bool((finite % 1 != 0).any())


def read_answers(
    where: str,
    written: pd.Categorical,
    scores: Numbers,
    failures: NDArray[Any],
    stated: Stated,
    dataset: Dataset,
    words: Mapping[str, str],
) -> Answers:
    """Read one judge's rows. `scores` is inf where the cell is no number."""
    warnings = []
    scale = stated.scale or dataset.scale
    if (scale.task == "pairwise") != (dataset.scale.task == "pairwise"):
        raise InputError(
            f"{where}: verdicts on the scale {scale} cannot be compared with labels on the scale "
            f"{dataset.scale}. Check both scales, and that the files belong together."
        )
    scores = np.where(failures < 0, scores, np.nan)
    if written.isna().all() and np.isfinite(scores).any():
        if stated.score_threshold is None and are_grades(scores, stated, dataset):
            warnings.append(f"{where}: its scores are whole numbers, read as grades on {scale}.")
            codes, distinct = pd.factorize(scores)
            written = from_codes(codes, [repr(float(grade)) for grade in distinct])
            scores = np.full(len(scores), np.nan)
        else:
            _check_scores_can_decide(where, scores, stated, dataset)
            scale = BINARY
    elif not written.isna().all():
        # Tools write a score of 0 beside the verdict that they failed to get.
        scores = np.where(written.isna(), np.nan, scores)

    verdicts = np.where(failures < 0, _positions(written, scale, words), -1)
    off_scale = ~written.isna() & (verdicts < 0) & (failures < 0)
    usable = np.isfinite(scores) if stated.score_threshold is not None else _between_0_and_1(scores)
    bad_score = written.isna() & ~np.isnan(scores) & ~usable
    if off_scale.any():
        most = 2 * off_scale.sum() > (~written.isna()).sum()
        warnings.append(
            f"{where}: {counted(off_scale.sum(), 'verdict')} off the scale {scale}, counted as "
            f"unreadable: {quoted(written[off_scale].unique())}."
            + (f" {_SCALE_OPTIONS} Other words need {WORD_OPTION}." if most else "")
        )
    if bad_score.any():
        expected = "a number" if stated.score_threshold is not None else "a number from 0 to 1"
        warnings.append(
            f"{where}: {counted(bad_score.sum(), 'score')} counted as unreadable, for not being "
            f"{expected}."
        )
    scores = np.where(off_scale | bad_score | np.isinf(scores), np.nan, scores)
    silent = (failures < 0) & (verdicts < 0) & np.isnan(scores)
    failures = np.where(silent, FAILURE_KINDS.index("missing"), failures)
    failures = np.where(off_scale | bad_score, FAILURE_KINDS.index("unreadable"), failures)
    return Answers(scale, verdicts, scores, failures, warnings)


def _positions(written: pd.Categorical, scale: Scale, words: Mapping[str, str]) -> NDArray[Any]:
    positions = np.full(len(written.categories) + 1, -1)
    used = np.flatnonzero(np.bincount(written.codes[written.codes >= 0]))
    for code, text in zip(used, written.categories[used].tolist(), strict=True):
        if label := read_label(text, scale, words):
            positions[code] = scale.labels.index(label)
    return positions.take(written.codes)


def _check_scores_can_decide(where: str, scores: Numbers, stated: Stated, dataset: Dataset) -> None:
    finite = scores[np.isfinite(scores)]
    if dataset.scale.task == "pairwise":
        raise InputError(
            f"{where}: it has only scores, which cannot say which answer of a pair is better. "
            "Give a 'verdict' column of a, b or tie."
        )
    if stated.score_threshold is None and _between_0_and_1(finite).mean() < _NEARLY_ALL:
        raise InputError(
            f"{where}: its numbers run from {finite.min():g} to {finite.max():g}, so they are "
            f"neither verdicts on the scale {stated.scale or dataset.scale} nor scores from 0 to "
            f"1. {_SCALE_OPTIONS}"
        )
    if dataset.scale.task == "graded" and dataset.pass_at is None:
        raise InputError(
            f"{where}: a score only says pass or fail, but the labels are grades on "
            f"{dataset.scale}. Give the grade from which an answer passes (`--pass-at`, or "
            "`pass_at` in a study file)."
        )
