"""A table of labels that may answer several criteria, read as the labels of each."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from calibrate.core.each_criterion import read_each
from calibrate.core.errors import InputError
from calibrate.core.messages import msg
from calibrate.core.scales import Scale
from calibrate.data.cells import quoted, translate
from calibrate.data.column_names import LABELS, column_key
from calibrate.data.importers.joint_forms import for_each_criterion
from calibrate.data.options import ReadOptions, TableSource
from calibrate.data.schema.criterion_options import Scales, scale_hints, scale_of_each
from calibrate.data.schema.judged_text import recorded_fingerprints
from calibrate.data.schema.label_notes import (
    CRITERION,
    answers_several,
    distinct_criteria,
    note_column,
)
from calibrate.data.schema.label_rows import Labels, as_labels
from calibrate.data.schema.labels import labels_of, read_labels
from calibrate.data.sources import NoRowsError, load_table
from calibrate.data.table import Table, with_our_names


def read_by_criterion(source: TableSource, scale: Scales, options: ReadOptions) -> list[Labels]:
    try:
        table = load_table(source, "labels", options)
    except NoRowsError:
        return [read_labels(source, options=options)]
    return labels_by_criterion(table, scale, options)


def labels_by_criterion(table: Table, scale: Scales, options: ReadOptions) -> list[Labels]:
    tables = tables_by_criterion(table, options)
    scales = scale_of_each(scale, list(tables))
    # On a form of ours, each criterion's code holds its scale.
    hints = {} if for_each_criterion(table) else scale_hints(scales)
    parts = read_each([*tables], lambda name: settled(tables[name], scales[name], options), hints)
    return list(parts.values())


def tables_by_criterion(table: Table, options: ReadOptions) -> dict[str, Table]:
    """Rows that name no criterion are under the empty name."""
    if joint := for_each_criterion(table):
        return joint
    named = table.values(note_column(CRITERION, table.frame.columns))
    names = distinct_criteria(named.categories)
    if len(names) < 2:
        return {"".join(names): table}
    ours = with_our_names(replace(table, warnings=[]), LABELS, options)
    if not answers_several(ours, recorded_fingerprints(table)):
        return {"": table}
    keys = translate(named, column_key)
    tables = {name: table.only(keys == column_key(name)) for name in names}
    unnamed = named.isna() & ~ours.values("label").isna()
    return tables | ({"": table.only(unnamed)} if unnamed.any() else {})


def settled(table: Table, scale: Scale | str | None, options: ReadOptions) -> Labels:
    return as_labels(*labels_of(table, None if scale is None else Scale.parse(scale), options))


def name_of(labels: Labels) -> str | None:
    """The one criterion that they record, if any."""
    return next(iter(distinct_criteria(labels.table.get(CRITERION, []))), None)


def under_name(name: str | None, parts: list[Labels], where: str) -> list[Labels]:
    if not name or not name.strip():
        return parts
    if parts[1:]:
        raise InputError(
            msg(
                "{where}: --criterion names one question, but it answers several: {names}.",
                where=where,
                names=quoted(filter(None, map(name_of, parts))),
            )
        )
    return [replace(part, table=part.table.assign(**{CRITERION: name.strip()})) for part in parts]


def with_rater_names(labels: Labels, names: Mapping[Any, str]) -> Labels:
    """Label Studio's exports know a rater by number."""
    raters = labels.table["rater"].replace({str(user): name for user, name in names.items()})
    return replace(labels, table=labels.table.assign(rater=raters))
