"""Any file or DataFrame as a `Table`."""

from collections.abc import Generator, Iterator, Sequence
from functools import cache
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from calibrate.core.errors import InputError
from calibrate.core.messages import either, joined, listed, msg, msg_in
from calibrate.core.text_files import reading
from calibrate.data.formats.csv_files import csv_tables
from calibrate.data.formats.grid import frame_table
from calibrate.data.formats.json_files import json_lines_tables, json_tables
from calibrate.data.formats.limits import MAX_FILE_BYTES, SPLIT_THE_FILE, check_limit
from calibrate.data.formats.parquet_files import parquet_tables
from calibrate.data.importers.registry import IMPORTERS
from calibrate.data.options import ReadOptions, TableSource, source_name
from calibrate.data.places import role_word
from calibrate.data.row_filter import rows_for_each, wanted_rows
from calibrate.data.table import Table

_JSON_LAYOUTS = [importer.json_layout for importer in IMPORTERS]


class NoRowsError(InputError):
    """The table is sound, but has nothing in it."""


def load_table(source: TableSource, role: str, options: ReadOptions) -> Table:
    """The whole of a table. `role` is `samples`, `labels` or `verdicts`."""
    _claim_blas_memory()
    [table] = load_tables(source, role, options, None)
    return table


def listed_sources(source: "TableSource | Sequence[TableSource]") -> Sequence[TableSource]:
    """One table or several, as a list."""
    return [source] if isinstance(source, str) or not isinstance(source, Sequence) else source


def with_rows_for_each(
    options: ReadOptions, **sources: "TableSource | Sequence[TableSource] | None"
) -> ReadOptions:
    """The options for reading several tables, of which only some have the columns of `rows`."""
    if not options.rows:
        return options
    whole = options.model_copy(update={"rows": {}})
    given = {role: listed_sources(one)[0] for role, one in sources.items() if one is not None}
    return rows_for_each(options, {role: load_table(given[role], role, whole) for role in given})


@cache
def _claim_blas_memory() -> None:
    """OpenBLAS ends the process with status 1 if its first product finds no memory for a buffer.

    So ask NumPy for that room, which raises MemoryError instead, and multiply before it is gone.
    """
    square = np.ones((256, 256))
    np.empty(64_000_000, np.uint8)
    np.matmul(square, square)


def load_tables(
    source: TableSource, role: str, options: ReadOptions, size: int | None
) -> Generator[Table, None, None]:
    """A table `size` rows at a time, or all at once."""
    name = source_name(source, role)
    if isinstance(source, pd.DataFrame):
        tables = iter([frame_table(name, source, 1)])
    elif isinstance(source, str | PathLike):
        tables = _file_tables(Path(source).expanduser(), role, options, size)
    else:
        raise InputError(
            msg(
                "{role}: expected a path or a DataFrame, got {kind}.",
                role=role,
                kind=type(source).__name__,
            )
        )
    empty = True
    for whole in tables:
        table = wanted_rows(whole, role, options)
        rows = len(table.frame)
        for start in range(0, rows, size or rows or 1):
            empty = False
            part = table.frame.iloc[start : start + (size or rows)]
            yield Table(
                table.name, part, table.unit, [] if start else table.warnings, table.sources
            )
    if empty and options.rows:
        asked = listed(joined(key, either(values), by="=") for key, values in options.rows.items())
        raise InputError(
            msg(
                "{name}: no row of {role} has {asked}. Check `--rows` or `rows`.",
                name=name,
                role=role_word(role),
                asked=asked,
            )
        )
    if empty:
        raise NoRowsError(
            msg("{name}: there are no rows of {role} in it.", name=name, role=role_word(role))
        )


def _file_tables(path: Path, role: str, options: ReadOptions, size: int | None) -> Iterator[Table]:
    suffix = path.suffix.lower()
    with reading(path):
        if path.is_dir():
            raise InputError(
                msg(
                    "{path}: this is a folder. Name the {role} file in it.",
                    path=path,
                    role=role_word(role),
                )
            )
        stored = path.stat().st_size
        if size is None:
            check_limit(
                str(path), msg_in("after a number", "bytes"), stored, MAX_FILE_BYTES, SPLIT_THE_FILE
            )
        if suffix in (".csv", ".tsv", ".tab", ".txt", ""):
            yield from csv_tables(path, options, size)
        elif suffix in (".jsonl", ".ndjson"):
            yield from json_lines_tables(path, options, size, _JSON_LAYOUTS)
        elif suffix == ".json":
            yield from json_tables(path, options, size, _JSON_LAYOUTS)
        elif suffix in (".parquet", ".pq"):
            yield from parquet_tables(path, size)
        elif suffix in (".xlsx", ".xlsm"):
            # openpyxl is slow to import.
            from calibrate.data.formats.workbooks import workbook_tables

            yield from workbook_tables(path, options, size, role)
        else:
            raise InputError(
                msg(
                    "{path}: '{suffix}' files cannot be read. Save it as .csv, .tsv, .xlsx, "
                    ".json, .jsonl or .parquet.",
                    path=path,
                    suffix=suffix,
                )
            )
