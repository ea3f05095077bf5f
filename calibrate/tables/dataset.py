"""Samples and their human labels, read together."""

from dataclasses import replace

from calibrate.errors import InputError
from calibrate.records import Dataset
from calibrate.scales import Scale
from calibrate.tables.ids import positions_by_id
from calibrate.tables.label_rows import as_labels
from calibrate.tables.labels import labels_in, load_labels
from calibrate.tables.options import DEFAULT_OPTIONS, ReadOptions, TableSource
from calibrate.tables.samples import load_samples, samples_frame


def read_dataset(
    samples: TableSource,
    labels: "TableSource | None" = None,
    *,
    scale: Scale | str | None = None,
    pass_at: int | None = None,
    options: ReadOptions = DEFAULT_OPTIONS,
) -> Dataset:
    """Samples with the labels in `labels`, or else those among their own columns.

    Without `scale`, the labels are binary or pairwise; grades need their scale.
    """
    declared = None if scale is None else Scale.parse(scale)
    table = load_samples(samples, options)
    frame = samples_frame(table)
    pairs = "answer_a" in frame and "answer_b" in frame
    if labels is None:
        # Here the answers stand beside the label, in the order that it refers to.
        own = table.frame.drop(columns="shown_order", errors="ignore").assign(id=frame["id"].array)
        rows, found = labels_in(
            replace(table, frame=own), declared, options, pairs, only_labels=False
        )
    else:
        rows, found = load_labels(labels, declared, options, pairs)
        positions_by_id(rows, frame)
        if "label" in frame and table.name != rows.name:
            table.warn(f"its 'label' column is not used; the labels come from {rows.name}.")
    if rows.frame.empty:
        raise InputError("\n".join([f"{rows.name}: no item has a label yet.", *rows.warnings]))
    found.check_pass_at(pass_at, rows.name)
    warnings = tuple(dict.fromkeys([*table.warnings, *rows.warnings]))
    return Dataset(frame, as_labels(rows, found).table, found, pass_at, warnings)
