"""The columns in which other tools say that a judge's call failed."""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd

from calibrate.core.messages import msg
from calibrate.data.cells import Mask, as_typed, categories, quoted, translate
from calibrate.data.column_names import column_key
from calibrate.data.options import ReadOptions, column_option
from calibrate.data.questions import about_columns
from calibrate.data.sheet_cells import CALL_FAILED
from calibrate.data.table import Table, matching_column
from calibrate.data.words import plain

_NO_FAILURE = (
    "false, no, 0, 0.0, none, null, nan, na, n/a, ok, -, —, /, [], {}, success, succeeded, "
    "no error, no errors, 无, 否, 正常, 成功, 无错误, 无异常"
)
NO_FAILURE = frozenset(_NO_FAILURE.split(", "))

_ERROR = (
    r"(?:judge|eval|api|llm|is|has|parse|parsing|request|call|调用|解析)?"
    r"(?:errors?|err|exceptions?|failure|错误|异常|报错)"
    r"(?:message|msg|type|code|reason|信息|原因)?|失败原因|(?:parse|call|api)failed|(?:调用|解析)失败"
)
_STATUS = r"(?:execution|call|eval|api|http|run)?status(?:code)?|(?:调用|执行|请求)?状态码?"
_WENT_WELL = r"(?:parse|parsing|call|api)(?:ok|success)|parsed|(?:调用|解析)成功"
_REASON = r"(?:judge|eval)?(?:reason|reasoning|explanation|rationale|comment)|理由|解释|原因"
_REASON_IS_AN_ERROR = (
    r"\s*(?:(?:error|exception|错误|异常)\s*[:：]\s*)?(?:error code:? \d|(?:openai|litellm)\.|"
    r"(?:api\w*|ratelimit|timeout|jsondecode|connection)error|rate limit (?:exceeded|reached)|"
    r"(?:request |call )?(?:timed out|timeout)\.?$|(?:(?:api|llm|judge) call|evaluation) failed|"
    r"(?:failed to|could not|unable to) (?:parse|evaluate)|"
    r"(?:api|模型|接口)? ?(?:调用|请求|解析|评估|评测)(?:失败|超时|异常))"
)
_KIND_OF_FAULT = ("type", "reason", "原因")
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
    for name in table.frame.columns.drop(judge or "failure", errors="ignore"):
        header = column_key(name)
        rest = re.sub(rf"^(?:{own})\.?|(?:{own})$", "", header, count=1)
        if re.fullmatch(_ERROR, rest):
            marked = _by_error(table, name, rest, cells, shared=rest == header and not alone)
        else:
            marked = _by_other_column(table, name, rest, cells)
        if marked.any():
            table.warn(
                msg(
                    "'{name}' marks {count:,} of the calls as failed, so their values are no "
                    "verdicts. If it means something else, give `--column failure=`.",
                    name=name,
                    count=marked.sum(),
                )
            )
            failed |= marked
    return failed


def _by_error(table: Table, name: str, key: str, cells: pd.Series, *, shared: bool) -> Mask:
    said = table.values(name)
    marked, none = _marked(said), np.zeros(len(cells), bool)
    if all(re.fullmatch(r"-?\d*\.\d+", text) for text in said[marked].unique()):
        return none
    given = categories(cells)
    placeholders = given[marked].dropna().unique()
    if shared and len(placeholders) > 1:
        return none  # It is about another judge of the sheet.
    explains_fails = len(placeholders) and (
        marked[given.isin(placeholders)].all() or key.endswith(_KIND_OF_FAULT)
    )
    if explains_fails and not _saying(said, CALL_FAILED.search).any() and key != "failure":
        raise about_columns(
            msg(
                "{table}: '{name}' may mark calls that failed, or say what is wrong with an "
                "answer: {names}. For the first, give {option}; for the second, `--column "
                "failure=`.",
                table=table.name,
                name=name,
                names=quoted(said[marked].unique(), 2),
                option=column_option("failure", name),
            ),
            failure=name,
        )
    return marked


def _by_other_column(table: Table, name: str, key: str, cells: pd.Series) -> Mask:
    """A status or a reason may as well be about the answer, so it needs more evidence."""
    none = np.zeros(len(cells), bool)
    if re.fullmatch(_WENT_WELL, key):
        return _saying(table.values(name), re.compile("false|no|0|否").fullmatch)
    if re.fullmatch(_REASON, key):
        text = as_typed(table.frame[name])
        marked = text.str.match(_REASON_IS_AN_ERROR, case=False).to_numpy(bool)
        return marked if marked.any() and cells[marked].astype("str").nunique() == 1 else none
    if not re.fullmatch(_STATUS, key):
        return none
    said, given = table.values(name), categories(cells)
    marked = _saying(said, re.compile(r"fail(?:ed|ure)?|失败|[45]\d\d").fullmatch)
    placeholders = given[marked].dropna().unique()
    is_the_verdict = len(given.categories) <= 2 and marked[given.isin(placeholders)].all()
    of_calls = not _saying(said, re.compile("pass(?:ed)?|通过").fullmatch).any()
    sure = _saying(said, CALL_FAILED.search)
    return sure | marked if len(placeholders) == 1 and of_calls and not is_the_verdict else sure


def _saying(said: pd.Categorical, test: Callable[[str], object]) -> Mask:
    return ~translate(said, lambda text: text if test(plain(text)) else None).isna()


def _marked(said: pd.Categorical) -> Mask:
    return _saying(said, lambda text: text not in NO_FAILURE)
