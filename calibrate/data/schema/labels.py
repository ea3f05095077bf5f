"""The labels table: what people said about each item."""

from dataclasses import replace

import pandas as pd

from calibrate.core.errors import InputError
from calibrate.core.messages import msg
from calibrate.core.scales import BINARY, Scale
from calibrate.data.cells import quoted
from calibrate.data.column_names import LABELS
from calibrate.data.importers.joint_forms import for_each_criterion
from calibrate.data.importers.registry import label_export_of
from calibrate.data.options import DEFAULT_OPTIONS, ReadOptions, TableSource
from calibrate.data.schema.blind_codes import dev_only_ids, open_codes
from calibrate.data.schema.criterion_labels import own_labels, with_control
from calibrate.data.schema.criterion_names import Among
from calibrate.data.schema.judged_text import fingerprints_in, recorded_fingerprints
from calibrate.data.schema.label_notes import notes_in, with_notes
from calibrate.data.schema.label_rows import Labels, as_labels, infer_scale, settle
from calibrate.data.schema.lengths import holds_pairs
from calibrate.data.schema.rater_columns import label_rows
from calibrate.data.schema.samples import with_other_id
from calibrate.data.schema.stray_columns import refuse_stray_columns
from calibrate.data.sources import NoRowsError, load_table
from calibrate.data.table import Table, with_our_names


def read_labels(
    source: TableSource,
    *,
    scale: Scale | str | None = None,
    options: ReadOptions = DEFAULT_OPTIONS,
    pass_mark: bool = False,
) -> Labels:
    """Labels with no samples: a row for each label, a column for each rater, or an export."""
    declared = None if scale is None else Scale.parse(scale)
    try:
        return as_labels(*load_labels(source, declared, options, pass_mark=pass_mark))
    except NoRowsError as error:
        empty = pd.DataFrame(columns=["id", "rater", "label"], dtype="str")
        return Labels(empty, declared or BINARY, (str(error),))


def load_labels(
    source: TableSource,
    scale: Scale | None,
    options: ReadOptions,
    samples: pd.DataFrame | None = None,
    *,
    pass_mark: bool = False,
    among: Among | None = None,
) -> tuple[Table, Scale, frozenset[str]]:
    """Settled labels that still know their rows, their scale, and `Labels.dev_only`."""
    table = load_table(source, "labels", options)
    if joint := for_each_criterion(table):
        table, among = _own_part(table, joint, among), None
    return labels_of(table, scale, options, samples, pass_mark=pass_mark, among=among)


def _own_part(table: Table, joint: dict[str, Table], among: Among | None) -> Table:
    """One criterion's part of a sheet or an export on which raters answered several."""
    if among is None:
        raise InputError(
            msg(
                "{table}: raters answered several criteria here: {names}. List them under "
                "'criteria' in a study.",
                table=table.name,
                names=quoted(joint),
            )
        )
    for name, part in joint.items():
        if among.named(name) == among.own:
            return part
    table.warn(msg("raters were asked only about {names}.", names=quoted(joint)))
    return replace(table, frame=pd.DataFrame(columns=["id", "label"], dtype="str"))


def labels_of(
    table: Table,
    scale: Scale | None,
    options: ReadOptions,
    samples: pd.DataFrame | None = None,
    *,
    pass_mark: bool = False,
    among: Among | None = None,
) -> tuple[Table, Scale, frozenset[str]]:
    """As `load_labels`, of a table that is loaded."""
    pairs = samples is not None and holds_pairs(samples)
    if export := label_export_of(table):
        return export.read(table, scale, with_control(options, among) if among else options, pairs)
    table = with_other_id(with_our_names(table, LABELS, options), unique=False)
    if "id" not in table:
        raise table.lacks("id")
    if samples is not None:
        refuse_stray_columns(table, samples, "group")
    if among:
        table, options = own_labels(table, among, options)
    pairs = pairs or ("answer_a" in table and "answer_b" in table)
    opened, scale = open_codes(table, "id", scale)
    # A blind sheet's own text is rearranged for the rater.
    judged = fingerprints_in(table, options) if opened is table else recorded_fingerprints(table)
    rows, scale = labels_in(
        opened, judged, scale, options, pairs, only_labels=True, pass_mark=pass_mark
    )
    return rows, scale, dev_only_ids(opened, "id")


def labels_in(
    table: Table,
    judged: "pd.Series[str]",
    scale: Scale | None,
    options: ReadOptions,
    pairs: bool,
    *,
    only_labels: bool,
    pass_mark: bool,
) -> tuple[Table, Scale]:
    """The settled labels, with their notes, in a table that has our column names."""
    notes = notes_in(table, judged)
    rows = label_rows(table, scale, options, only_labels=only_labels)
    scale = scale or infer_scale(rows, options.label_words, pairs)
    return with_notes(settle(rows, scale, options.label_words, pass_mark), notes), scale
