"""The verdicts table: what each judge said about each item."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from calibrate.core.errors import InputError
from calibrate.core.records import FAILURE_KINDS, ORDERS, VERDICT_COLUMNS, Dataset, Verdicts
from calibrate.core.scales import BINARY, Scale, refuse_fractional_mark
from calibrate.data.cells import (
    Numbers,
    as_typed,
    categories,
    from_codes,
    numbers,
    quoted,
    translate,
)
from calibrate.data.column_names import SAMPLES, VERDICTS, column_key
from calibrate.data.importers.cases import tool_verdicts
from calibrate.data.options import DEFAULT_OPTIONS, ReadOptions, TableSource, column_option
from calibrate.data.schema.answers import column_holds_scores, read_answers
from calibrate.data.schema.claims import check_not_the_labels, warn_of_bad_ones
from calibrate.data.schema.failed_calls import NO_FAILURE, failed_calls
from calibrate.data.schema.ids import matched_rows
from calibrate.data.schema.label_rows import is_reversed, without_blank_words
from calibrate.data.schema.profiles import (
    Stated,
    constant_columns,
    profile_of,
    rows_of_each,
    stated_for,
    with_varying_axes,
)
from calibrate.data.schema.samples import find_column
from calibrate.data.schema.stray_columns import refuse_stray_columns
from calibrate.data.sheet_cells import opening_score, read_column
from calibrate.data.sources import load_table
from calibrate.data.table import (
    Table,
    check_named_columns,
    displaced,
    matching_column,
    with_our_names,
)
from calibrate.data.words import own_word, plain

_JUDGES_LABEL = re.compile(
    r"(?:pred(?:icted)?|judge|llm|model|eval|auto|ai)label|(?:预测|模型|机器)(?:标签|判定)"
)


def read_verdicts(
    source: TableSource,
    dataset: Dataset,
    *,
    scale: Scale | str | None = None,
    pass_at: int | None = None,
    score_threshold: float | None = None,
    options: ReadOptions = DEFAULT_OPTIONS,
) -> Verdicts:
    """Verdicts that were recorded on the samples of `dataset`, by this tool or any other."""
    given = _given(scale, pass_at, score_threshold, options)
    table = load_table(source, "verdicts", options)
    table = tool_verdicts(table, source, dataset.samples, options, score_threshold is not None)
    table = with_our_names(table, VERDICTS, options)
    answer_columns = ["verdict", "score"]
    if not any(name in table for name in [*answer_columns, "failure"]):
        check_named_columns(table, answer_columns, options)
        usual = [name for name in table.frame.columns if _JUDGES_LABEL.fullmatch(column_key(name))]
        if len(usual) != 1:
            raise table.lacks("verdict", "For continuous scores, name it as 'score'.")
        table = with_our_names(table, {"verdict": ()}, ReadOptions(columns={"verdict": usual[0]}))
    if (answered := next((name for name in answer_columns if name in table), None)) is not None:
        check_not_the_labels(table, answered, dataset)
        if (failed := failed_calls(table, table.frame[answered], options)).any():
            failure = np.where(failed, "error", table.values("failure"))
            table = replace(table, frame=table.frame.assign(failure=failure))
    for name in VERDICTS:
        if name != "id" and options.columns.get(name) and name not in table:
            table.warn(f"no column '{options.columns[name]}', which is given for '{name}'.")
    refuse_stray_columns(table, dataset.samples, "group", "split", "queue")
    table, items = matched_rows(table, dataset, options)
    if "judge" in table:
        judges = categories(table.filled("judge"))
    else:
        name = "judge" if isinstance(source, pd.DataFrame) else Path(source).stem
        judges = from_codes(np.zeros(len(items), np.int8), [name])
    return _verdicts(table, items, judges, dataset, given, options)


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
    given = _given(scale, pass_at, score_threshold, options)
    parts: dict[str, pd.DataFrame] = {}
    warnings: list[str] = []
    sheet = Table("the samples", dataset.samples, warnings=warnings)
    for typed in columns:
        name, column, model = _judge_column(dataset, typed, options)
        if name in parts:
            raise InputError(f"The column '{name}' is named as a judge twice. Name it once.")
        cells = dataset.samples[column]
        own_words = any(
            own_word(text, options.label_words) for text in cells.dropna().unique()[:50]
        )
        if cells.isna().all():
            raise InputError(f"The column '{name}' is empty, so there is no verdict to measure.")
        check_not_the_labels(sheet, column, dataset)
        failed = failed_calls(sheet, cells, options, column, alone=len(columns) == 1)
        values = _score_numbers(cells, given, dataset)
        scores = not own_words and column_holds_scores(values[~failed], given, dataset)
        if scores and score_threshold is None and not given.score_range:
            warnings.append(
                f"The column '{name}' is read as scores, which pass from 0.5 "
                f"{'down' if given.lower_is_better else 'up'}. "
                "`--score-threshold` sets another mark."
            )
        parts[name] = pd.DataFrame({"score" if scores else "verdict": cells, "model": model})
        if failed.any():
            parts[name]["failure"] = np.where(failed, "error", "")
    if not parts:
        raise InputError("No judge is named. Name a column of verdicts, or give a verdicts file.")
    size = len(dataset.samples)
    table = Table("the samples", pd.concat(parts.values()), warnings=warnings)
    items = np.tile(np.arange(size), len(parts))
    judges = from_codes(np.repeat(np.arange(len(parts)), size), list(parts))
    return replace(
        _verdicts(table, items, judges, dataset, given, options),
        sources={"verdict": ", ".join(parts)},
    )


def _given(
    scale: Scale | str | None, pass_at: int | None, threshold: float | None, options: ReadOptions
) -> Stated:
    refuse_fractional_mark(pass_at)
    if threshold is not None and not math.isfinite(threshold):
        raise InputError(f"The score threshold is {threshold}. Give a number, such as 0.5.")
    return Stated(
        None if scale is None else Scale.parse(scale),
        pass_at,
        threshold,
        options.score_range,
        options.lower_is_better,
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
            f"The column '{name}' holds the human labels, so it cannot be a judge too. Name the "
            f"judge's column, or say which holds the labels with {column_option('label')}."
        )
    if column in SAMPLES:
        raise InputError(f"The column '{name}' is the samples' '{column}', not a judge's verdicts.")
    return name, column, model.strip() or None


def _verdicts(
    table: Table,
    items: NDArray[Any],
    judges: pd.Categorical,
    dataset: Dataset,
    given: Stated,
    options: ReadOptions,
) -> Verdicts:
    columns: dict[str, Any] = {
        "id": from_codes(items, pd.Index(dataset.samples["id"])),
        "judge": judges,
        "order": from_codes(is_reversed(table, "order").astype(np.int8), ORDERS),
        "repeat": _repeats(table),
        "confidence": _confidences(table),
        "model": table.values("model"),
        "explanation": _text(table, "explanation"),
        "details": _text(table, "details"),
        "probe": table.values("probe"),
        "probe_side": translate(table.values("probe_side"), plain),
    }
    _check_each_call_once(table, columns)
    written = without_blank_words(table.values("verdict"), options.label_words)
    scores, failures = _scores(table, given, dataset), _failures(table)
    verdicts = np.full(len(items), -1, np.int16)
    labels: dict[str, int] = {}
    profiles = []
    judge_rows = rows_of_each(judges)
    each = zip(judges.categories, judge_rows, constant_columns(table, judge_rows), strict=True)
    for name, rows, constants in each:
        where = f"{table.name}, judge '{name}'"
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


def _numbers(table: Table, name: str) -> Numbers:
    return numbers(table.frame[name]) if name in table else np.full(len(table.frame), np.nan)


def _score_numbers(cells: pd.Series, given: Stated, dataset: Dataset) -> Numbers:
    """`4/5` and `80%` are 4 and 80 where a scale, range or threshold says so, and else 0.8."""
    values = numbers(cells)
    if pd.api.types.is_numeric_dtype(cells):
        return values
    scale, top = given.scale or dataset.scale, (given.score_range or (0, 1))[1]
    highest_grade = int(scale.labels[-1]) if scale.task == "graded" else None
    unusual = np.isinf(values) | as_typed(cells).str.contains("[%％]").to_numpy(bool)
    texts = categories(cells[unusual])
    read = []
    for value, most in map(opening_score, texts.categories):
        as_written = math.isnan(most) or most in (top, highest_grade)
        as_written = as_written or (top == 1 and (given.score_threshold or 0) > 1)
        read.append(value if as_written else top * value / most if most else math.nan)
    found = np.array([*read, math.nan])[texts.codes]
    values[unusual] = np.where(np.isnan(found), values[unusual], found)
    return values


def _scores(table: Table, given: Stated, dataset: Dataset) -> Numbers:
    """A yes-or-no metric writes its scores as true and false."""
    if "score" not in table:
        return np.full(len(table.frame), np.nan)
    scores = _score_numbers(table.frame["score"], given, dataset)
    if (words := np.isinf(scores)).any():
        said = read_column(table.only(words).values("score"), BINARY, {})
        scores[words] = np.where(said.isna(), np.inf, said == "pass")
    return scores


def _text(table: Table, name: str) -> Any:
    if name not in table:
        return pd.array([], dtype="str").take(np.full(len(table.frame), -1), allow_fill=True)
    text = as_typed(table.frame[name])
    return text.mask(text == "").array


def _repeats(table: Table) -> NDArray[np.int64]:
    repeats = np.nan_to_num(_numbers(table, "repeat"), nan=0, posinf=-1, neginf=-1)
    if (wrong := (repeats < 0) | (repeats > 1e9) | (repeats != np.floor(repeats))).any():
        problem = f"'repeat' is {quoted(table.values('repeat')[wrong][:1])}"
        raise table.error(wrong, problem, "Number the repeats 0, 1, 2 and so on.")
    return repeats.astype(np.int64)


def _confidences(table: Table) -> Numbers:
    confidences = _numbers(table, "confidence")
    if (wrong := (confidences < 0) | (confidences > 1 + 1e-6)).any():
        problem = f"'confidence' is {quoted(table.values('confidence')[wrong][:1])}"
        fix = "Write a number from 0 to 1 or a percentage such as 85%, or rename the column."
        raise table.error(wrong, problem, fix)
    return np.minimum(confidences, 1)


def _failures(table: Table) -> NDArray[np.int8]:
    def kind(word: str) -> int:
        if word in NO_FAILURE:
            return -1
        return FAILURE_KINDS.index(word if word in FAILURE_KINDS else "error")

    written = table.values("failure")
    kinds = [kind(plain(text)) for text in written.categories.tolist()]
    return np.array([*kinds, -1], np.int8).take(written.codes)


def _check_each_call_once(table: Table, columns: dict[str, Any]) -> None:
    names = ("id", "judge", "order", "repeat", "probe", "probe_side")
    calls = pd.DataFrame({name: columns[name] for name in names}, copy=False)
    # A column that the table lacks is the same in every row, and only slows the search.
    varying = ["id", "judge", *(name for name in names[2:] if name in table)]
    if (repeated := calls.duplicated(varying).to_numpy()).any():
        call = calls.iloc[int(repeated.argmax())]
        raise table.error(
            repeated,
            f"a second verdict of '{call['judge']}' on the id {quoted([call['id']])}",
            "Delete one, or tell them apart in a 'judge', 'order' or 'repeat' column.",
        )
