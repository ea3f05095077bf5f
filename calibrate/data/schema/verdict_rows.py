"""Rows that know their item and judge, to `Verdicts`."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from calibrate.core.errors import InputError
from calibrate.core.messages import msg
from calibrate.core.records import FAILURE_KINDS, ORDERS, VERDICT_COLUMNS, Dataset, Verdicts
from calibrate.core.scales import BINARY, Scale, refuse_fractional_mark
from calibrate.data.cells import (
    from_codes,
    quoted,
    translate,
)
from calibrate.data.options import ReadOptions
from calibrate.data.schema.answers import read_answers
from calibrate.data.schema.claims import warn_of_bad_ones
from calibrate.data.schema.label_rows import is_reversed, without_blank_words
from calibrate.data.schema.profiles import (
    Stated,
    constant_columns,
    profile_of,
    rows_of_each,
    stated_for,
    with_varying_axes,
)
from calibrate.data.schema.verdict_cells import (
    confidences_in,
    failures_in,
    repeats_in,
    scores_in,
    text_in,
)
from calibrate.data.table import (
    Table,
)
from calibrate.data.words import plain


def stated_by_user(
    scale: Scale | str | None, pass_at: int | None, threshold: float | None, options: ReadOptions
) -> Stated:
    """What the arguments say of every judge."""
    refuse_fractional_mark(pass_at)
    if threshold is not None and not math.isfinite(threshold):
        raise InputError(
            msg(
                "The score threshold is {threshold}. Give a number, such as 0.5.",
                threshold=threshold,
            )
        )
    return Stated(
        None if scale is None else Scale.parse(scale),
        pass_at,
        threshold,
        options.score_range,
        options.lower_is_better,
    )


def as_verdicts(
    table: Table,
    items: NDArray[Any],
    judges: pd.Categorical,
    dataset: Dataset,
    given: Stated,
    options: ReadOptions,
) -> Verdicts:
    """`items` has the position of each row's sample."""
    columns: dict[str, Any] = {
        "id": from_codes(items, pd.Index(dataset.samples["id"])),
        "judge": judges,
        "order": from_codes(is_reversed(table, "order").astype(np.int8), ORDERS),
        "repeat": repeats_in(table),
        "confidence": confidences_in(table),
        "model": table.values("model"),
        "explanation": text_in(table, "explanation"),
        "details": text_in(table, "details"),
        "probe": table.values("probe"),
        "probe_side": translate(table.values("probe_side"), plain),
    }
    _check_each_call_once(table, columns)
    written = without_blank_words(table.values("verdict"), options.label_words)
    scores, failures = scores_in(table, given, dataset), failures_in(table)
    verdicts = np.full(len(items), -1, np.int16)
    labels: dict[str, int] = {}
    profiles = []
    judge_rows = rows_of_each(judges)
    each = zip(judges.categories, judge_rows, constant_columns(table, judge_rows), strict=True)
    for name, rows, constants in each:
        where = msg("{table}, judge '{name}'", table=table.name, name=name)
        stated = stated_for(table, name, constants, given)
        answers = read_answers(
            where, written[rows], scores[rows], failures[rows], stated, dataset, options.label_words
        )
        stated = answers.stated
        header = table.sources.get("verdict") or table.sources.get("score") or ""
        said = written[rows] if "verdict" in table else table.values("score")[rows[:100]]
        if not stated.lower_is_better and answers.scale == BINARY:
            scored = not np.isnan(answers.scores).all()
            warn_of_bad_ones(table, [name, header], None if scored else said, options)
        # One pass mark may be given for a table in which only some judges grade.
        if answers.scale.task != "graded" and given.pass_at is not None:
            stated = replace(stated, pass_at=None)
        answers.scale.check_pass_at(stated.pass_at, where)
        codes = [labels.setdefault(label, len(labels)) for label in answers.scale.labels]
        verdicts[rows] = np.array([*codes, -1])[answers.verdicts]
        scores[rows], failures[rows] = answers.scores, answers.failures
        table.warnings.extend(answers.warnings)
        profiles.append(profile_of(name, answers.scale, stated, constants, columns["model"][rows]))
    if all(profile.pass_at is None for profile in profiles):
        profiles[0].scale.check_pass_at(given.pass_at, table.name)
    columns |= {
        "verdict": from_codes(verdicts, list(labels)),
        "score": scores,
        "failure": from_codes(failures, FAILURE_KINDS),
    }
    frame = pd.DataFrame({name: columns[name] for name in VERDICT_COLUMNS}, copy=False)
    return Verdicts(frame, with_varying_axes(profiles), tuple(table.warnings), table.sources)


def _check_each_call_once(table: Table, columns: dict[str, Any]) -> None:
    names = ("id", "judge", "order", "repeat", "probe", "probe_side")
    calls = pd.DataFrame({name: columns[name] for name in names}, copy=False)
    # A column that the table lacks is the same in every row, and only slows the search.
    varying = ["id", "judge", *(name for name in names[2:] if name in table)]
    if (repeated := calls.duplicated(varying).to_numpy()).any():
        call = calls.iloc[int(repeated.argmax())]
        raise table.error(
            repeated,
            msg(
                "a second verdict of '{judge}' on the id {id}",
                judge=call["judge"],
                id=quoted([call["id"]]),
            ),
            msg("Delete one, or tell them apart in a 'judge', 'order' or 'repeat' column."),
        )
