"""Which columns of a table hold human labels, and whose they are."""

import re
from dataclasses import replace

import pandas as pd

from calibrate.errors import InputError, suggest
from calibrate.scales import Scale
from calibrate.tables.cells import quoted, trimmed
from calibrate.tables.column_names import KNOWN_KEYS, column_key
from calibrate.tables.label_rows import holds_labels
from calibrate.tables.options import ReadOptions
from calibrate.tables.table import Table, check_named_columns, matching_column
from calibrate.tables.words import plain

_PERSON = (
    r"(?:rater|annotator|labell?er|reviewer|human|expert|label)(?:[\W_]+\w|\d|[a-d]$)"
    r"|(?:标注员|标注人|标注者|评分人|评审员|专家|人工|标注|标签)\W*\w"
)
_NOT_A_PERSONS_LABEL = (
    r"note|comment|reason|explan|confiden|count|agree|source|second|minute|duration|flag|"
    r"(?<![a-z])(?:id|time|date|name|ai|auto|done|checked|reviewed|verified)(?![a-z])|"
    r"gpt|claude|gemini|llama|qwen|deepseek|glm|llm|judge|model|pred|"
    r"备注|说明|理由|时间|日期|模型|机器|置信"
)
_LABEL_IN_A_LABELS_TABLE = ("verdict", "grade", "rating", "score", "winner", "preference", "评分")


def label_rows(
    table: Table, scale: Scale | None, options: ReadOptions, *, only_labels: bool
) -> Table:
    """A row of `id`, `rater` and `label` for each cell that may hold a label.

    Where the table holds `only_labels`, any column of labels is a rater's. Among samples it could
    be a judge's, so there its header must say that it is a person's.
    """
    raters = _listed(table, options)
    if not raters:
        check_named_columns(table, ["label", "rater"], options)
        by_header = _found(table, scale, options, any_header=False)
        if "label" in table and (not by_header or table.values("label").notna().any()):
            if by_header:
                table.warn(
                    f"the labels are in 'label', so {quoted(by_header)} are not used. To use "
                    "them, list them in the `columns` option (label: [FIRST, SECOND])."
                )
            return table
        if only_labels and (renamed := _under_another_name(table)):
            return renamed
        raters = _found(table, scale, options, any_header=True) if only_labels else by_header
        if not raters:
            raise table.lacks("label", "" if only_labels else "Or give a labels file.")
        if set(raters) - set(by_header):
            table.warn(f"{quoted(raters, 20)} are read as a column of labels for each rater.")
    shared = table.frame[[name for name in ("id", "shown_order") if name in table]]
    parts = [shared.assign(rater=name, label=trimmed(table.frame[name])) for name in raters]
    if len(raters) == 1 and "rater" in table:
        parts = [parts[0].assign(rater=table.frame["rater"])]
    return replace(table, frame=pd.concat(parts).sort_index(kind="stable"))


def _listed(table: Table, options: ReadOptions) -> list[str]:
    """The columns that the user lists for `label`. On the command line, commas part them."""
    listed = options.columns.get("label", [])
    if isinstance(listed, str):
        listed = listed.split(",") if "," in listed and "label" not in table else []
    columns = []
    for typed in listed:
        column = matching_column(typed, table.frame.columns)
        if column is None:
            raise InputError(
                f"{table.name}: no column '{typed}', which the `columns` option gives for "
                f"'label'. {suggest(typed, table.frame.columns)}"
            )
        columns.append(column)
    return columns


def _under_another_name(table: Table) -> Table | None:
    names = [name for name in table.frame.columns if column_key(name) in _LABEL_IN_A_LABELS_TABLE]
    if len(names) > 1:
        raise table.lacks("label", f"It could be any of {quoted(names)}.")
    if not names:
        return None
    return replace(table, frame=table.frame.assign(label=table.frame[names[0]]))


def _found(table: Table, scale: Scale | None, options: ReadOptions, any_header: bool) -> list[str]:
    found = []
    for name in table.frame.columns:
        header = plain(name)
        if column_key(name) in KNOWN_KEYS or re.search(_NOT_A_PERSONS_LABEL, header):
            continue
        if not any_header and not re.match(_PERSON, header):
            continue
        values = table.values(name)
        # One rater who wrote in other words must raise an error, not be passed over.
        numbered = re.match(_PERSON, header) and re.search(r"(\d|[\W_][a-z])$", header)
        if numbered or holds_labels(values, scale, options.label_words):
            found.append(name)
        elif values.notna().any() and (any_header or "label" not in table):
            table.warn(f"the column '{name}' does not hold labels, and is not used as a rater's.")
    return found
