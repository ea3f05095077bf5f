"""Which columns of a table hold human labels, and whose they are."""

import re
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from calibrate.core.errors import InputError, suggest
from calibrate.core.messages import Message, msg
from calibrate.core.scales import Scale
from calibrate.data.cells import quoted, trimmed
from calibrate.data.column_names import KNOWN_KEYS, LABELS, column_key, keys_of
from calibrate.data.options import ReadOptions
from calibrate.data.schema.claims import (
    EITHER_SIDE,
    HUMAN_LABEL,
    PERHAPS_TRUTH,
    check_not_a_review,
    refuse_rival_labels,
    warn_of_bad_ones,
)
from calibrate.data.schema.label_rows import holds_labels
from calibrate.data.table import Table, check_named_columns, displaced, matching_column
from calibrate.data.words import plain

_ROLES = (
    "rater|annotator|labell?er|reviewer|human|expert|label|"
    "标注员|标注人|标注者|评分人|评审员|专家|人工|标注|标签"
)
_PERSON = rf"(?:{_ROLES})(?:[^a-z]|[a-d]$)"
_HUMAN = "human|expert|人工|专家"
_NOT_A_PERSONS_LABEL = (
    r"note|comment|reason|explan|confiden|count|agree|source|seconds|minutes|duration|flag|"
    r"(?<![a-z])(?:id|time|date|name|ai|auto|done|checked|reviewed|verified)(?![a-z])|"
    r"gpt|claude|gemini|llama|qwen|deepseek|glm|llm|judge|model|pred|"
    r"kimi|doubao|智能|自动|裁判|豆包|通义|千问|文心|智谱|混元|星火|预标|"
    r"^column \d|^unnamed|备注|说明|理由|时间|日期|模型|机器|置信"
)
_LIST_THEM = msg(
    "List the right ones with `--column label=FIRST,SECOND` (`columns` in a study or in Python)."
)
_ALSO_LABEL = ("verdict", "grade", "rating", "score", "winner", "preference", "评分")


def label_rows(
    table: Table, scale: Scale | None, options: ReadOptions, *, only_labels: bool
) -> Table:
    """A row of `id`, `rater` and `label` for each cell that may hold a label.

    Where the table holds `only_labels`, any column of labels is a rater's. Among samples it could
    be a judge's, so there its header must say that it is a person's.
    """
    raters = _listed(table, options) or _rater_columns(table, scale, options, only_labels)
    if options.columns.get("judge_correct") not in (None, options.columns.get("label")):
        raise InputError(msg("`judge_correct` is read only by `certify` and in a study."))
    for header in raters or [table.sources.get("label", "label")]:
        check_not_a_review(table, header, options)
        if "judge_correct" not in options.columns:
            warn_of_bad_ones(table, [header], table.values(header if raters else "label"), options)
    if not raters:
        return table
    table = replace(table, sources=table.sources | {"label": ", ".join(raters)})
    shared = table.frame[[name for name in ("id", "shown_order") if name in table]]
    if len(raters) == 1 and "rater" in table:
        return replace(table, frame=table.frame.assign(label=table.frame[raters[0]]))
    parts = [shared.assign(rater=name, label=trimmed(table.frame[name])) for name in raters]
    return replace(table, frame=pd.concat(parts).sort_index(kind="stable"))


def with_judges_label_displaced(table: Table, judges: Sequence[str], options: ReadOptions) -> Table:
    """A `label` that is named as a judge makes way, where people's labels have another column."""
    if "label" in options.columns:
        return table
    headers = list(table.frame.columns)
    named = _named_columns(table, judges)
    if not any(
        _is_sure(name) or re.match(_HUMAN, plain(name)) for name in headers if name not in named
    ):
        return table
    moved = {name: displaced(name) for name in named if column_key(name) in EITHER_SIDE}
    return replace(table, frame=table.frame.rename(columns=moved))


def without_judges(table: Table, judges: Sequence[str], options: ReadOptions) -> Table:
    """The table without the judges' columns that could pass for a person's: `human_like`."""
    if "label" in options.columns:
        return table
    named = _named_columns(table, [*judges, *map(displaced, judges)])
    theirs = [n for n in named if column_key(n) not in keys_of(LABELS) and not _is_numbered(n)]
    rivals = [n for n in theirs if _may_be_peoples(n)]
    return replace(table, frame=table.frame.drop(columns=rivals))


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
                msg(
                    "{table}: no column '{typed}', which --column or `columns` gives for 'label'. "
                    "{fix}",
                    table=table.name,
                    typed=typed,
                    fix=suggest(typed, table.frame.columns),
                )
            )
        columns.append(column)
    return columns


def _rater_columns(
    table: Table, scale: Scale | None, options: ReadOptions, only_labels: bool
) -> list[str]:
    """The columns that hold labels; none if the `label` column does."""
    check_named_columns(table, ["label", "rater"], options)
    others = [name for name in table.frame.columns if column_key(name) not in KNOWN_KEYS]
    people = [name for name in others if re.match(_PERSON, plain(name)) or _is_sure(name)]
    if "label" in table and table.values("label").notna().any():
        rivals = [
            name
            for name in table.frame.columns.drop("label")
            if _is_sure(name)
            or (
                re.match(_HUMAN, plain(name))
                and not _is_numbered(name)
                and _is_rater(table, name, scale, options)
            )
        ]
        refuse_rival_labels(table, rivals, options)
        if unused := [name for name in people if _is_rater(table, name, scale, options)]:
            table.warn(
                msg(
                    "the labels are in 'label', so {columns} are not used. {fix}",
                    columns=quoted(unused),
                    fix=_LIST_THEM,
                )
            )
        return []
    candidates = others if only_labels else people
    raters = [name for name in candidates if _is_rater(table, name, scale, options)]
    if only_labels and not set(raters) & set(people):
        raters = [name for name in table.frame.columns if column_key(name) in _ALSO_LABEL] or raters
    if not raters and "label" in table:
        return []
    if not raters:
        raise table.lacks("label", "" if only_labels else msg("Or give a labels file."))
    if len(raters) > 1 and ("rater" in table or column_key(raters[0]) in _ALSO_LABEL):
        raise table.lacks("label", msg("It could be any of {names}.", names=quoted(raters)))
    if raters[1:] and not all(re.match(_PERSON, plain(name)) for name in filter(_is_sure, raters)):
        raise table.lacks("label", msg("It could be any of {names}.", names=quoted(raters)))
    passed_over = [n for n in candidates if n not in raters and table.values(n).notna().any()]
    if passed_over or not all(map(_is_numbered, raters)):
        table.warn(_where_labels_are(raters, passed_over))
    return raters


def _where_labels_are(raters: list[str], passed_over: list[str]) -> Message:
    return msg(
        "the human labels are read from {columns}{each}{unused}. {fix}",
        columns=quoted(raters, 20),
        each=msg(", a column for each rater") if len(raters) > 1 else "",
        unused=msg(", and not from {columns}", columns=quoted(passed_over)) if passed_over else "",
        fix=_LIST_THEM,
    )


def _named_columns(table: Table, typed: Sequence[str]) -> set[str]:
    return {column for name in typed if (column := matching_column(name, table.frame.columns))}


def _is_sure(header: str) -> bool:
    return HUMAN_LABEL.fullmatch(column_key(header)) is not None


def _may_be_peoples(header: str) -> bool:
    by_name = re.match(f"{_PERSON}|{_HUMAN}", plain(header))
    return bool(by_name or _is_sure(header) or PERHAPS_TRUTH.fullmatch(column_key(header)))


def _is_numbered(header: str) -> bool:
    """Such as `rater_1`, which can be nothing else; `human_relevance` may be another question."""
    return (
        re.fullmatch(rf"(?:{_ROLES})(?:label)?(?:\d+|[a-d])(?:label)?", column_key(header))
        is not None
    )


def _is_rater(table: Table, name: str, scale: Scale | None, options: ReadOptions) -> bool:
    # One rater who wrote in other words must raise an error, not be passed over.
    return (
        _is_numbered(name)
        or _is_sure(name)
        or (
            not re.search(_NOT_A_PERSONS_LABEL, plain(name))
            and holds_labels(table.values(name), scale, options.label_words)
        )
    )
