"""Verdicts that stand among the samples, a column for each judge."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from calibrate.core.errors import InputError
from calibrate.core.messages import msg, quoting_data
from calibrate.core.records import Dataset, Verdicts
from calibrate.core.scales import Scale
from calibrate.data.cells import (
    from_codes,
)
from calibrate.data.column_names import SAMPLES
from calibrate.data.options import DEFAULT_OPTIONS, ReadOptions, column_option
from calibrate.data.schema.answers import column_holds_scores
from calibrate.data.schema.claims import check_not_the_labels
from calibrate.data.schema.failed_calls import failed_calls
from calibrate.data.schema.samples import find_column
from calibrate.data.schema.verdict_cells import score_numbers
from calibrate.data.schema.verdict_rows import as_verdicts, stated_by_user
from calibrate.data.table import (
    Table,
    displaced,
    matching_column,
)
from calibrate.data.words import own_word


def verdicts_from_columns(
    dataset: Dataset,
    columns: Sequence[str],
    *,
    scale: Scale | str | None = None,
    pass_at: int | None = None,
    score_threshold: float | None = None,
    options: ReadOptions = DEFAULT_OPTIONS,
) -> Verdicts:
    """Verdicts or scores among the samples' own columns, each named `COLUMN` or `COLUMN=MODEL`."""
    given = stated_by_user(scale, pass_at, score_threshold, options)
    parts: dict[str, pd.DataFrame] = {}
    warnings: list[str] = []
    sheet = Table(msg("the samples"), dataset.samples, warnings=warnings)
    for typed in columns:
        name, column, model = _judge_column(dataset, typed, options)
        if name in parts:
            raise InputError(
                msg("The column '{name}' is named as a judge twice. Name it once.", name=name)
            )
        cells = dataset.samples[column]
        own_words = any(
            own_word(text, options.label_words) for text in cells.dropna().unique()[:50]
        )
        if cells.isna().all():
            raise InputError(
                msg("The column '{name}' is empty, so there is no verdict to measure.", name=name)
            )
        check_not_the_labels(sheet, column, dataset)
        failed = failed_calls(sheet, cells, options, column, alone=len(columns) == 1)
        values = score_numbers(cells, given, dataset)
        scores = not own_words and column_holds_scores(values[~failed], given, dataset)
        if scores and score_threshold is None and not given.score_range:
            warnings.append(
                quoting_data(
                    msg(
                        "The column '{name}' is read as scores, which pass from 0.5 down. "
                        "`--score-threshold` sets another mark.",
                        name=name,
                    )
                )
                if given.lower_is_better
                else quoting_data(
                    msg(
                        "The column '{name}' is read as scores, which pass from 0.5 up. "
                        "`--score-threshold` sets another mark.",
                        name=name,
                    )
                )
            )
        parts[name] = pd.DataFrame({"score" if scores else "verdict": cells, "model": model})
        if failed.any():
            parts[name]["failure"] = np.where(failed, "error", "")
    if not parts:
        raise InputError(
            msg("No judge is named. Name a column of verdicts, or give a verdicts file.")
        )
    size = len(dataset.samples)
    table = Table(msg("the samples"), pd.concat(parts.values()), warnings=warnings)
    items = np.tile(np.arange(size), len(parts))
    judges = from_codes(np.repeat(np.arange(len(parts)), size), list(parts))
    return replace(
        as_verdicts(table, items, judges, dataset, given, options),
        sources={"verdict": ", ".join(parts)},
    )


def _judge_column(
    dataset: Dataset, typed: str, options: ReadOptions
) -> tuple[str, str, str | None]:
    """The judge's name, its column and its model."""
    name, model = typed, ""
    if "=" in typed and matching_column(typed, dataset.samples.columns) is None:
        name, _, model = typed.rpartition("=")
    name = name.strip()
    column = matching_column(displaced(name), dataset.samples.columns) or find_column(
        dataset.samples, name, options
    )
    if column == "label" or (dataset.labels["rater"] == column).any():
        raise InputError(
            msg(
                "The column '{name}' holds the human labels, so it cannot be a judge too. Name "
                "the judge's column, or say which holds the labels with {option}.",
                name=name,
                option=column_option("label"),
            )
        )
    if column in SAMPLES:
        raise InputError(
            msg(
                "The column '{name}' is the samples' '{column}', not a judge's verdicts.",
                name=name,
                column=column,
            )
        )
    return name, column, model.strip() or None
