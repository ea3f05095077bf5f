"""Any file or DataFrame as a `Table`."""

from collections.abc import Iterator
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from calibrate.core.errors import InputError
from calibrate.core.text_files import reading
from calibrate.data.cells import trimmed
from calibrate.data.formats.csv_files import csv_tables
from calibrate.data.formats.grid import unique_headers
from calibrate.data.formats.json_files import json_lines_tables, json_tables
from calibrate.data.formats.limits import MAX_FILE_BYTES, check_limit
from calibrate.data.options import ReadOptions, TableSource
from calibrate.data.table import Table

_SPLIT = "Split it into smaller files."


class NoRowsError(InputError):
    """The table is sound, but has nothing in it."""


def load_table(source: TableSource, role: str, options: ReadOptions) -> Table:
    """The whole of a table. `role` is `samples`, `labels` or `verdicts`."""
    [table] = load_tables(source, role, options, None)
    return table


def load_tables(
    source: TableSource, role: str, options: ReadOptions, size: int | None
) -> Iterator[Table]:
    """A table `size` rows at a time, or all at once."""
    if isinstance(source, pd.DataFrame):
        name = f"the {role} DataFrame"
        tables = iter([_frame_table(name, source, 1)])
    elif isinstance(source, str | PathLike):
        name = str(source)
        tables = _file_tables(Path(source).expanduser(), role, options, size)
    else:
        raise InputError(f"{role}: expected a path or a DataFrame, got {type(source).__name__}.")
    empty = True
    for table in tables:
        rows = len(table.frame)
        for start in range(0, rows, size or rows or 1):
            empty = False
            part = table.frame.iloc[start : start + (size or rows)]
            yield Table(table.name, part, table.unit, [] if start else table.warnings)
    if empty:
        raise NoRowsError(f"{name}: there are no rows of {role} in it.")


def _file_tables(path: Path, role: str, options: ReadOptions, size: int | None) -> Iterator[Table]:
    suffix = path.suffix.lower()
    with reading(path):
        if path.is_dir():
            raise InputError(f"{path}: this is a folder. Name the {role} file in it.")
        stored = path.stat().st_size
        if size is None:
            check_limit(str(path), "bytes", stored, MAX_FILE_BYTES, _SPLIT)
        if suffix in (".csv", ".tsv", ".tab", ".txt", ""):
            yield from csv_tables(path, options, size)
        elif suffix in (".jsonl", ".ndjson"):
            yield from json_lines_tables(path, options, size)
        elif suffix == ".json":
            yield from json_tables(path, options, size)
        elif suffix in (".parquet", ".pq"):
            yield from _parquet_tables(path, size)
        elif suffix in (".xlsx", ".xlsm"):
            from calibrate.data.formats.workbooks import (
                workbook_tables,  # openpyxl is slow to import
            )

            yield from workbook_tables(path, options, size, role)
        else:
            raise InputError(
                f"{path}: '{suffix}' files cannot be read. "
                "Save it as .csv, .tsv, .xlsx, .json, .jsonl or .parquet."
            )


def _parquet_tables(path: Path, size: int | None) -> Iterator[Table]:
    import pyarrow.parquet as pq

    try:
        with pq.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False) as file:
            if size is None:
                groups = map(file.metadata.row_group, range(file.num_row_groups))
                unpacked = sum(group.total_byte_size for group in groups)
                check_limit(str(path), "bytes unpacked", unpacked, MAX_FILE_BYTES, _SPLIT)
            first_row = 1
            for batch in file.iter_batches(size, use_threads=False) if size else [file.read()]:
                frame = pa.table(batch).flatten().to_pandas(integer_object_nulls=True)
                yield _frame_table(str(path), frame, first_row)
                first_row += len(frame)
    except pa.ArrowException as error:
        raise InputError(f"{path}: not a readable Parquet file ({error}). Save it again.") from None


def _frame_table(name: str, frame: pd.DataFrame, first_row: int) -> Table:
    levels = [level for level in frame.index.names if level is not None and level not in frame]
    if levels:
        frame = frame.reset_index(levels)
    frame = frame.set_axis(unique_headers(name, frame.columns), axis="columns")
    frame = frame.set_axis(pd.RangeIndex(first_row, first_row + len(frame)))
    empty = np.arange(len(frame))
    for _, column in frame.items():
        cells = column if len(empty) == len(frame) else column.iloc[empty]
        empty = empty[(trimmed(cells) if cells.dtype == "str" else cells).isna().to_numpy()]
    return Table(name, frame.drop(frame.index[empty]) if len(empty) else frame)
