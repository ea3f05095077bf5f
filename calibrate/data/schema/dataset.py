"""Samples and their human labels, read together."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from calibrate.core.errors import InputError
from calibrate.core.label_queue import BETWEEN_MARK, SKIP
from calibrate.core.messages import joined, msg, plural
from calibrate.core.records import Dataset
from calibrate.core.scales import Scale
from calibrate.data.cells import quoted
from calibrate.data.column_names import PERHAPS_GENERATOR, TEXTS, column_key
from calibrate.data.options import DEFAULT_OPTIONS, ReadOptions, TableSource
from calibrate.data.schema.blind_codes import unseal
from calibrate.data.schema.claims import label_sources
from calibrate.data.schema.criteria import criterion_of
from calibrate.data.schema.criterion_labels import no_labels, of_criterion, own_labels
from calibrate.data.schema.criterion_names import Among
from calibrate.data.schema.ids import positions_by_id, without_other_items
from calibrate.data.schema.judged_text import (
    JUDGED,
    fingerprints_for,
    recorded_fingerprints,
    refuse_other_text,
)
from calibrate.data.schema.label_notes import COMMENT, CRITERION, QUEUE
from calibrate.data.schema.label_rows import Labels, as_labels
from calibrate.data.schema.labels import labels_in, load_labels
from calibrate.data.schema.lengths import holds_pairs
from calibrate.data.schema.rater_columns import without_judges
from calibrate.data.schema.repeats import with_same_text_grouped, without_repeated_rows
from calibrate.data.schema.samples import load_samples, samples_frame, with_other_id
from calibrate.data.sources import NoRowsError, load_table, with_rows_for_each
from calibrate.data.table import Table


def read_dataset(
    samples: "TableSource | Sequence[TableSource]",
    labels: "TableSource | None" = None,
    *,
    scale: Scale | str | None = None,
    pass_at: int | None = None,
    options: ReadOptions = DEFAULT_OPTIONS,
    need_labels: bool = True,
    judges: Sequence[str] = (),
    among: Among | None = None,
    keep_repeats: bool = False,
) -> Dataset:
    """Samples with the labels in `labels`, or else those among their own columns.

    Without `scale`, the labels are binary or pairwise; grades need their scale. `judges` are
    the columns that the user named as verdicts. With `among`, the labels are one criterion's.
    With `keep_repeats`, repeated items count as independent, as they did in the first release.
    """
    declared = None if scale is None else Scale.parse(scale)
    options, pass_mark = (
        with_rows_for_each(options, samples=samples, labels=labels),
        pass_at is not None,
    )
    table = load_samples(samples, options, judges if labels is None else ())
    if labels is not None or not need_labels:
        table = with_other_id(table)
    frame = samples_frame(table)
    if not keep_repeats:
        table, frame = without_repeated_rows(table, frame)
    pairs = holds_pairs(frame)
    if unseal(frame["id"].iloc[0]):
        raise InputError(
            msg(
                "{table}: this was written for blind labelling. Give it as the labels, with the "
                "samples that it was made from.",
                table=table.name,
            )
        )
    _mention_model_column(table)
    if labels is not None and not need_labels and _is_empty(labels, options):
        labels = pd.DataFrame({"id": frame["id"][:1], "label": None})
    if labels is None:
        own = without_judges(_beside_samples(table, frame, need_labels), judges, options)
        own, reading = own_labels(own, among, options) if among else (own, options)
        judged = recorded_fingerprints(own)
        rows, found = labels_in(
            own, judged, declared, reading, pairs, only_labels=False, pass_mark=pass_mark
        )
    else:
        rows, found, dev_only = load_labels(
            labels, declared, options, frame, pass_mark=pass_mark, among=among
        )
        rows = without_other_items(rows, frame, table.sources)
        positions_by_id(rows, frame)
        frame = _kept_out_of_test(frame, dev_only, rows)
        if "label" in frame and table.name != rows.name:
            table.warn(
                msg(
                    "its 'label' column is not used; the labels come from {table}.", table=rows.name
                )
            )
    if need_labels and rows.frame.empty:
        none = (
            no_labels(rows.name, among)
            if among
            else msg("{table}: no item has a label yet.", table=rows.name)
        )
        raise InputError(joined(none, *rows.warnings, by="\n"))
    if pass_at is None and found.task == "graded" and len(found.labels) == 2:
        pass_at = int(found.labels[1])  # Of two grades, any verdict is within one of the label.
    found.check_pass_at(pass_at, rows.name)
    if need_labels and not keep_repeats:
        frame = with_same_text_grouped(table, frame, rows.frame["id"])
    read = as_labels(rows, found)
    read = replace(read, warnings=tuple(dict.fromkeys([*table.warnings, *rows.warnings])))
    dataset = dataset_of(frame, read, pass_at, options)
    dataset = of_criterion(dataset, among, judges) if among else dataset
    refuse_labels_of_other_text(dataset, rows.name, frame, table.name)
    return replace(dataset, sources=table.sources | label_sources(rows, options))


def _beside_samples(table: Table, frame: pd.DataFrame, need_labels: bool) -> Table:
    """The samples' own table as a table of labels."""
    _refuse_a_row_for_each_rater(table)
    # Here the answers stand beside the label, in the order that it refers to.
    own = table.frame.drop(columns="shown_order", errors="ignore").assign(id=frame["id"].array)
    return replace(table, frame=own if need_labels or "label" in own else own.assign(label=None))


def dataset_of(
    samples: pd.DataFrame, labels: Labels, pass_at: int | None, options: ReadOptions
) -> Dataset:
    """Samples with labels, and with what the labels' notes say of them."""
    table = labels.table
    is_skip = table["label"] == SKIP
    given = table[~is_skip].reset_index(drop=True)
    return Dataset(
        samples,
        given[["id", "rater", "label"]],
        labels.scale,
        pass_at,
        labels.warnings,
        criterion=criterion_of(table, options),
        criterion_recorded=CRITERION in table,
        judged=table[["id", JUDGED]].dropna() if JUDGED in table else None,
        queues=frozenset(table[QUEUE].dropna() if QUEUE in table else ()),
        comments=given[["id", "label", COMMENT]].dropna() if COMMENT in given else None,
        between_ids=_between_ids(table),
        skipped=frozenset(table["id"][is_skip]).difference(given["id"] if is_skip.any() else ()),
    )


def _between_ids(labels: pd.DataFrame) -> frozenset[str]:
    if QUEUE not in labels:
        return frozenset()
    marked = labels[QUEUE].astype("str").str.startswith(BETWEEN_MARK, na=False)
    return frozenset(labels["id"][marked])


def refuse_labels_of_other_text(
    dataset: Dataset, labels_name: str, samples: pd.DataFrame, samples_name: str
) -> None:
    """The same ids often serve for several versions of the answers."""
    if dataset.judged is not None:
        refuse_other_text(
            dataset.judged,
            fingerprints_for(dataset.judged, samples),
            what=msg("{table}: these labels", table=labels_name),
            where=msg("{table} holds", table=samples_name),
            fix=msg(
                "Give the samples that the raters saw, or delete these labels and label the new "
                "text. If the change cannot matter to a label, clear its 'judged' cell and any "
                "answer beside it."
            ),
        )


def _is_empty(labels: TableSource, options: ReadOptions) -> bool:
    try:
        return load_table(labels, "labels", options).frame.empty
    except NoRowsError:
        return True


def _mention_model_column(table: Table) -> None:
    """It may as well be the judge's model, so it is not taken for the generator unasked."""
    found = [name for name in table.frame.columns if column_key(name) in PERHAPS_GENERATOR]
    if found and "generator" not in table and "generator_a" not in table:
        table.warn(
            msg(
                "if '{column}' names the models that wrote the answers, say so with "
                "`--column generator={column}` (`columns` in a study or in Python). Until then, "
                "self-preference is not checked.",
                column=found[0],
            )
        )


def _refuse_a_row_for_each_rater(table: Table) -> None:
    """With no ids, each rater's row would count as an item, and every interval be too narrow."""
    texts = [name for name in TEXTS if name in table]
    if "id" in table or "rater" not in table or not texts:
        return
    rows = pd.DataFrame({name: table.values(name) for name in [*texts, "rater"]})
    if (again := (rows.duplicated(texts) & ~rows.duplicated()).to_numpy()).any():
        raise table.error(
            again,
            msg("this item is in an earlier row too, under another rater"),
            msg("Give each item one row, and several raters' labels a column each."),
        )


def _kept_out_of_test(samples: pd.DataFrame, dev_only: frozenset[str], rows: Table) -> pd.DataFrame:
    """An item picked for being hard stays in dev, even beside samples that do not say so."""
    if not dev_only:
        return samples
    was_dev = samples["split"] == "dev" if "split" in samples else np.zeros(len(samples), bool)
    moved = samples["id"].isin(dev_only) & ~was_dev
    if not moved.any():
        return samples
    rows.warn(
        plural(
            "{n:,} item labelled as dev, and so kept out of the test split: {names}.",
            "{n:,} items labelled as dev, and so kept out of the test split: {names}.",
            moved.sum(),
            names=quoted(samples["id"][moved]),
        )
    )
    return samples.assign(split=np.where(was_dev | moved, "dev", "test"))
