"""The columns in which other tools say that a judge's call failed."""

import re

import numpy as np
import pandas as pd

from calibrate.data.cells import Mask, categories, quoted, translate
from calibrate.data.column_names import column_key
from calibrate.data.options import ReadOptions, column_option
from calibrate.data.questions import about_columns
from calibrate.data.sheet_cells import CALL_FAILED
from calibrate.data.table import Table, matching_column
from calibrate.data.words import plain

NO_FAILURE = frozenset(
    [
        "false",
        "no",
        "0",
        "0.0",
        "none",
        "null",
        "nan",
        "na",
        "n/a",
        "ok",
        "-",
        "[]",
        "{}",
        "success",
        "无",
        "否",
        "正常",
    ]
)

_ERROR = (
    r"(?:judge|eval|api|llm|is|has|调用)?(?:errors?|err|exceptions?|failure|错误|异常|报错)"
    r"(?:message|msg|type|code|reason|信息|原因)?|失败原因"
)
_STATUS = r"(?:execution|call|eval)?status|(?:调用)?状态"
_VALUE = re.compile(r"(?:score|verdict|label|value|得分|评分|判定)$")


def failed_calls(
    table: Table, cells: pd.Series, options: ReadOptions, judge: str = "", alone: bool = True
) -> Mask:
    """The rows that a column such as `error` or `JUDGE_error` marks. `cells` are the judge's."""
    failed = np.zeros(len(cells), bool)
    named = options.columns.get("failure")
    if named is not None:
        column = matching_column(str(named), table.frame.columns) if judge else None
        return failed if column is None else _marked(table.values(column))
    key = column_key(judge)
    own = "|".join(re.escape(name) for name in (key, _VALUE.sub("", key).rstrip(".")))
    for name in table.frame.columns:
        header = column_key(name)
        rest = re.sub(rf"^(?:{own})\.?|(?:{own})$", "", header, count=1)
        is_status = re.fullmatch(_STATUS, rest)
        if name == (judge or "failure") or not (is_status or re.fullmatch(_ERROR, rest)):
            continue
        said = table.values(name)
        of_a_call = ~translate(said, lambda t: t if CALL_FAILED.search(plain(t)) else None).isna()
        marked = of_a_call if is_status else _marked(said)
        if not marked.any() or all(re.fullmatch(r"-?\d*\.\d+", t) for t in said[marked].unique()):
            continue
        given = categories(cells)
        placeholders = given[marked].dropna().unique()
        if rest == header and not alone and len(placeholders) > 1:
            continue  # It is about another judge of the sheet.
        explains_fails = len(placeholders) and marked[given.isin(placeholders)].all()
        if explains_fails and not of_a_call.any() and rest != "failure":
            raise about_columns(
                f"{table.name}: '{name}' may mark calls that failed, or say what is wrong with an "
                f"answer: {quoted(said[marked].unique(), 2)}. For the first, give "
                f"{column_option('failure', name)}; for the second, `--column failure=`.",
                failure=name,
            )
        table.warn(
            f"'{name}' marks {marked.sum():,} of the calls as failed, so their values are no "
            "verdicts. If it means something else, give `--column failure=`."
        )
        failed |= marked
    return failed


def _marked(said: pd.Categorical) -> Mask:
    return ~translate(said, lambda text: None if plain(text) in NO_FAILURE else text).isna()
