"""The verdicts table: what each judge said about each item."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from calibrate.core.messages import msg
from calibrate.core.records import Dataset, Verdicts
from calibrate.core.scales import Scale
from calibrate.data.cells import categories, from_codes
from calibrate.data.column_names import VERDICTS, column_key
from calibrate.data.importers.cases import tool_verdicts
from calibrate.data.options import DEFAULT_OPTIONS, ReadOptions, TableSource
from calibrate.data.schema.claims import check_not_the_labels
from calibrate.data.schema.criterion_names import Among
from calibrate.data.schema.criterion_verdicts import is_plain_sheet, own_verdicts
from calibrate.data.schema.failed_calls import failed_calls
from calibrate.data.schema.ids import matched_rows
from calibrate.data.schema.judged_text import refuse_verdicts_on_other_text
from calibrate.data.schema.stray_columns import refuse_stray_columns
from calibrate.data.schema.verdict_rows import as_verdicts, stated_by_user
from calibrate.data.sources import load_table
from calibrate.data.table import Table, check_named_columns, with_our_names

_ANSWER_COLUMNS = ("verdict", "score")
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
    among: Among | None = None,
    only_own: bool = False,
) -> Verdicts:
    """Verdicts that were recorded on the samples of `dataset`, by this tool or any other.

    With `among`, those on one criterion. A table that is `only_own` need not say which they are.
    """
    given = stated_by_user(scale, pass_at, score_threshold, options)
    table = load_table(source, "verdicts", options)
    beside = table.name == dataset.sources.get("file")
    if not (among and is_plain_sheet(table, among, beside)):
        table = tool_verdicts(table, source, dataset.samples, options, score_threshold is not None)
    table = with_our_names(table, VERDICTS, options)
    unnamed = "judge" if isinstance(source, pd.DataFrame) else Path(source).stem
    if among:
        table = own_verdicts(table, among, only_own=only_own, unnamed=unnamed, beside_labels=beside)
    table = _with_answer_column(table, options)
    if (answered := next((name for name in _ANSWER_COLUMNS if name in table), None)) is not None:
        check_not_the_labels(table, answered, dataset)
        if (failed := failed_calls(table, table.frame[answered], options)).any():
            failure = np.where(failed, "error", table.values("failure"))
            table = replace(table, frame=table.frame.assign(failure=failure))
    for name in VERDICTS:
        if name != "id" and options.columns.get(name) and name not in table:
            table.warn(
                msg(
                    "no column '{column}', which is given for '{name}'.",
                    column=options.columns[name],
                    name=name,
                )
            )
    refuse_stray_columns(table, dataset.samples, "group", "split", "queue")
    table, items = matched_rows(table, dataset, options)
    if "id" in table:
        refuse_verdicts_on_other_text(table, dataset, options)
    if "judge" in table:
        judges = categories(table.filled("judge"))
    else:
        judges = from_codes(np.zeros(len(items), np.int8), [unnamed])
    return as_verdicts(table, items, judges, dataset, given, options)


def _with_answer_column(table: Table, options: ReadOptions) -> Table:
    if not any(name in table for name in [*_ANSWER_COLUMNS, "failure"]):
        check_named_columns(table, _ANSWER_COLUMNS, options)
        usual = [name for name in table.frame.columns if _JUDGES_LABEL.fullmatch(column_key(name))]
        if len(usual) != 1:
            raise table.lacks("verdict", msg("For continuous scores, name it as 'score'."))
        table = with_our_names(table, {"verdict": ()}, ReadOptions(columns={"verdict": usual[0]}))
    return table
