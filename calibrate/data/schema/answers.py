"""One judge's cells to verdicts, scores and failures."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from calibrate.core.errors import InputError
from calibrate.core.messages import msg, plural, quoting_data
from calibrate.core.records import FAILURE_KINDS, Dataset
from calibrate.core.scales import BINARY, Scale
from calibrate.data.cells import Mask, Numbers, from_codes, quoted, read_number, translate
from calibrate.data.options import WORD_OPTION, column_option
from calibrate.data.schema.profiles import Stated
from calibrate.data.schema.score_ranges import (
    RANGE_OPTION,
    Range,
    check_threshold,
    is_placeholder,
    range_of,
    within,
    zero_warnings,
)
from calibrate.data.schema.unclear_verdicts import (
    SCALE_OPTIONS,
    check_fails_are_plain,
    check_understood,
)
from calibrate.data.sheet_cells import read_column

_NEARLY_ALL = 0.8


@dataclass(frozen=True)
class Answers:
    """For each row, positions in `scale.labels` and `FAILURE_KINDS`, or -1, and a score or NaN."""

    scale: Scale
    verdicts: NDArray[Any]
    scores: Numbers
    failures: NDArray[Any]
    warnings: list[str]
    stated: Stated
    """With the threshold and pass mark that hold for these rows."""


def _share_on(scale: Scale, values: Numbers) -> float:
    grades = [int(label) for label in scale.labels] if scale.task == "graded" else [0, 1]
    return float(np.isin(values, grades).mean())


def are_grades(values: Numbers, stated: Stated, dataset: Dataset) -> bool:
    """Whether numbers are whole grades on the judge's scale, rather than scores."""
    values = values[np.isfinite(values)]
    scale = stated.scale or dataset.scale
    if scale.task != "graded" or not len(values):
        return False
    ends = int(scale.labels[0]), int(scale.labels[-1])
    if stated.score_range not in (None, ends):
        return False
    if stated.score_threshold is None and within(values[values > 1], ends).sum() > len(values) / 5:
        return bool(within(values, ends).mean() > 0.5)  # with decimals, too
    if _share_on(scale, values) <= 0.5:
        return False
    beyond = values[~within(values, (0, 1))]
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
    if stated.score_range or stated.lower_is_better:
        return True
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
    warnings: list[str] = []
    ends: Range = (0, 1)
    scale = stated.scale or dataset.scale
    if (scale.task == "pairwise") != (dataset.scale.task == "pairwise"):
        raise InputError(
            msg(
                "{where}: verdicts on the scale {scale} cannot be compared with labels on the "
                "scale {human}. Check both scales, and that the files belong together.",
                where=where,
                scale=scale,
                human=dataset.scale,
            )
        )
    scores = np.where(failures < 0, scores, np.nan)
    if written.isna().all() and np.isfinite(scores).any():
        if stated.score_threshold is None and are_grades(scores, stated, dataset):
            warnings.append(
                msg(
                    "{where}: its scores are whole numbers, read as grades on {scale}.",
                    where=where,
                    scale=scale,
                )
            )
            codes, distinct = pd.factorize(scores)
            written = from_codes(codes, [repr(float(grade)) for grade in distinct])
            scores = np.full(len(scores), np.nan)
        else:
            ends = range_of(scores, stated, scale)
            _check_scores_can_decide(where, scores, ends, stated, dataset)
            stated = _with_threshold(where, stated, ends, warnings)
            warnings += zero_warnings(where, scores, ends, stated)
            scale = BINARY
    elif not written.isna().all():
        # Tools write a score of 0 beside the verdict that they failed to get.
        scores = np.where(written.isna(), np.nan, scores)

    pass_mark = stated.pass_at is not None or dataset.pass_at is not None
    if stated.lower_is_better and not written.isna().all():
        written, stated = _upright_grades(where, written, scale, stated)
    labels = read_column(written, scale, words, pass_mark=pass_mark)
    if scale == BINARY:
        check_fails_are_plain(where, written[failures < 0], labels[failures < 0], words)
    elif scale.task == "pairwise" and (written[labels == "tie"] == "0").any() and not words:
        warnings.append(
            msg(
                "{where}: 1 is read as a, 2 as b, and 0 as a tie. Give any other meaning with "
                "{option}.",
                where=where,
                option=WORD_OPTION,
            )
        )
    verdicts = np.where(failures < 0, labels.set_categories(scale.labels).codes, -1)
    off_scale = ~written.isna() & (verdicts < 0) & (failures < 0)
    bad_score = written.isna() & ~np.isnan(scores) & ~within(scores, ends)
    if off_scale.any():
        check_understood(where, written[off_scale], verdicts[verdicts >= 0], scale)
        warnings.append(
            plural(
                "{where}: {n:,} verdict off the scale {scale}, counted as unreadable: {names}.",
                "{where}: {n:,} verdicts off the scale {scale}, counted as unreadable: {names}.",
                off_scale.sum(),
                where=where,
                scale=scale,
                names=quoted(written[off_scale].unique()),
            )
        )
    if bad_score.any():
        bounded = np.isfinite(ends).all()
        wanted = (
            msg("a number from {low:g} to {high:g}", low=ends[0], high=ends[1])
            if bounded
            else msg("a number")
        )
        _check_mostly_usable(where, scores, bad_score, wanted)
        warnings.append(
            plural(
                "{where}: {n:,} score counted as unreadable, for not being {wanted}.",
                "{where}: {n:,} scores counted as unreadable, for not being {wanted}.",
                bad_score.sum(),
                where=where,
                wanted=wanted,
            )
        )
    scores = np.where(off_scale | bad_score | np.isinf(scores), np.nan, scores)
    silent = (failures < 0) & (verdicts < 0) & np.isnan(scores)
    failures = np.where(silent, FAILURE_KINDS.index("missing"), failures)
    failures = np.where(off_scale | bad_score, FAILURE_KINDS.index("unreadable"), failures)
    return Answers(scale, verdicts, scores, failures, [*map(quoting_data, warnings)], stated)


def _with_threshold(where: str, stated: Stated, ends: Range, warnings: list[str]) -> Stated:
    if stated.score_threshold is not None:
        check_threshold(where, stated.score_threshold, ends, stated.lower_is_better)
    elif ends != (0, 1):
        warnings.append(
            msg(
                "{where}: the threshold is the middle of its range, {middle:g}. "
                "`--score-threshold` sets another.",
                where=where,
                middle=sum(ends) / 2,
            )
        )
        return replace(stated, score_threshold=sum(ends) / 2)
    return stated


def _check_mostly_usable(where: str, scores: Numbers, unusable: Mask, wanted: str) -> None:
    if 2 * unusable.sum() > (~np.isnan(scores)).sum():
        raise InputError(
            msg(
                "{where}: most of its scores are not {wanted}. If they are words, name the column "
                "with {option}; otherwise give {range_option}.",
                where=where,
                wanted=wanted,
                option=column_option("verdict"),
                range_option=RANGE_OPTION,
            )
        )


def _upright_grades(
    where: str, written: pd.Categorical, scale: Scale, stated: Stated
) -> tuple[pd.Categorical, Stated]:
    """Numbers of which the lowest is the best, turned round with their pass mark."""
    numbered = ~translate(written, lambda t: t if math.isfinite(read_number(t)) else None).isna()
    if scale.task == "pairwise" or 2 * numbered.sum() <= (~written.isna()).sum():
        raise InputError(
            msg(
                "{where}: `lower_is_better` is about scores and grades, and it gives neither. Say "
                "what its words mean with {option}.",
                where=where,
                option=WORD_OPTION,
            )
        )
    both = int(scale.labels[0]) + int(scale.labels[-1]) if scale.task == "graded" else 1
    turned = translate(written, lambda text: f"{both - read_number(text):g}")
    return turned, replace(
        stated, pass_at=None if stated.pass_at is None else both - stated.pass_at
    )


def _check_scores_can_decide(
    where: str, scores: Numbers, ends: Range, stated: Stated, dataset: Dataset
) -> None:
    finite = scores[np.isfinite(scores)]
    if dataset.scale.task == "pairwise":
        raise InputError(
            msg(
                "{where}: it has only scores, which cannot say which answer of a pair is better. "
                "Give a 'verdict' column of a, b or tie.",
                where=where,
            )
        )
    outside = finite[~within(finite, ends)]
    one_placeholder = len(set(outside)) == 1 and len(set(finite)) > 2 and is_placeholder(outside[0])
    if len(outside) > (1 - _NEARLY_ALL + 1e-9) * len(finite) and not one_placeholder:
        raise InputError(
            msg(
                "{where}: its numbers run from {min:g} to {max:g}, so they are neither verdicts "
                "on the scale {scale} nor scores from {low:g} to {high:g}. {scale_options} Give "
                "their range with {option}.",
                where=where,
                min=finite.min(),
                max=finite.max(),
                scale=stated.scale or dataset.scale,
                low=ends[0],
                high=ends[1],
                scale_options=SCALE_OPTIONS,
                option=RANGE_OPTION,
            )
        )
    if dataset.scale.task == "graded" and dataset.pass_at is None:
        raise InputError(
            msg(
                "{where}: a score only says pass or fail, but the labels are grades on {scale}. "
                "Give the grade from which an answer passes (`--pass-at`, or `pass_at` in a study "
                "file).",
                where=where,
                scale=dataset.scale,
            )
        )
