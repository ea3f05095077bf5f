"""Divide samples into dev, to tune on, and test, to decide on."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from calibrate.core.errors import InputError
from calibrate.core.messages import msg
from calibrate.core.packed_lists import unpacked
from calibrate.data.formats.write import write_table
from calibrate.data.options import RowFilter, TableSource, read_options
from calibrate.data.schema.samples import load_samples, read_splits, samples_frame
from calibrate.design.splits import falls_in_dev


def split(
    samples: "TableSource | Sequence[TableSource]",
    *,
    dev: float = 0.3,
    seed: int = 0,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    rows: RowFilter | None = None,
    records: str | None = None,
    out: str | PathLike[str] | None = None,
) -> pd.DataFrame:
    """The samples with a `split` column that puts about the share `dev` of them in dev.

    A group stays whole; with no `group` column, so do the items that share a question. Splitting
    a longer file with the same seed leaves the earlier items where they were. Rows that have a
    split keep it, and a new row joins its group's side.

    Args:
        samples: The samples to divide, as a path or a DataFrame, or a list of them.
        dev: The share to tune on, between 0 and 1.
        seed: The same seed gives the same split.
        columns: Our name for a column, and yours, such as `{"answer": "reply"}`.
        encoding: The encoding of text files, such as `gbk`. Unset, it is detected.
        sheet: The sheet to read in an xlsx workbook.
        rows: Read only the rows with these values, such as `{"source": "EVAL"}`.
        records: Where a JSON file keeps its list of records, such as `results.results`.
        out: A new file for the samples with their split. Unset, nothing is written.

    Returns:
        The samples, with `dev` or `test` in each row's `split`.

    Raises:
        InputError: The samples cannot be read or all have a split already, or `out` exists.

    Examples:
        >>> table = calibrate.split("human_labels/starter/samples.jsonl", dev=0.3)
        >>> sorted(set(table["split"]))
        ['dev', 'test']
    """
    if not 0 < dev < 1:
        raise InputError(
            msg("The dev share is {dev:g}. Give a share between 0 and 1, such as 0.3.", dev=dev)
        )
    if out is not None and Path(out).expanduser().exists():
        raise InputError(
            msg("{out} already exists. Name a new file, so that nothing is lost.", out=out)
        )
    given = load_samples(
        samples,
        read_options(columns=columns, encoding=encoding, sheet=sheet, rows=rows, records=records),
    )
    old = ~given.values("split").isna()
    if old.all():
        raise InputError(
            msg(
                "The samples already have a split. Splitting again would move items that were "
                "tuned on into the test; remove the column if nobody has read their errors yet."
            )
        )
    table = unpacked(
        samples_frame(replace(given, frame=given.frame.drop(columns="split", errors="ignore")))
    )
    unit = next(name for name in ("group", "question", "id") if name in table)
    names = table[unit].str.strip().replace("", None).fillna(table["id"])
    is_dev = falls_in_dev(names, dev, seed)
    if old.any():
        was_dev = (read_splits(given.only(old)) == "dev").to_numpy()
        # Where a group is on both sides, some of it has been tuned on.
        is_dev = np.where(names.isin(names[old]), names.isin(names[old][was_dev]), is_dev)
        is_dev[old] = was_dev
    elif is_dev.all() or not is_dev.any():
        raise InputError(
            msg(
                "The samples have only {count:,} different values of '{unit}', and all fell on "
                "one side. Add samples, or try another share or seed.",
                count=names.nunique(),
                unit=unit,
            )
        )
    table = table.assign(split=np.where(is_dev, "dev", "test"))
    if out is not None:
        write_table(table, Path(out))
    return table
