"""Parquet files, read and written in parts so that long passages are never held twice."""

import json
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from calibrate.core.errors import InputError, is_out_of_memory
from calibrate.core.messages import msg
from calibrate.core.packed_lists import unpacked
from calibrate.data.formats.grid import frame_table
from calibrate.data.formats.limits import MAX_FILE_BYTES, SPLIT_THE_FILE, check_limit
from calibrate.data.table import Table

_ROWS_AT_ONCE = 500
_PASSAGES = pa.list_(pa.string())


def parquet_tables(path: Path, size: int | None) -> Iterator[Table]:
    """The file's rows, `size` at a time or all at once."""
    try:
        with pq.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False) as file:
            if size is None:
                groups = map(file.metadata.row_group, range(file.num_row_groups))
                total = sum(group.total_byte_size for group in groups)
                check_limit(str(path), msg("bytes unpacked"), total, MAX_FILE_BYTES, SPLIT_THE_FILE)
            batches = file.iter_batches(size or _ROWS_AT_ONCE, use_threads=False)
            first_row = 1
            for part in ([batch] for batch in batches) if size else [batches]:
                columns = pa.Table.from_batches(part, file.schema_arrow).flatten()
                frame = columns.to_pandas(
                    integer_object_nulls=True, types_mapper=_kept_in_arrow, use_threads=False
                )
                yield frame_table(str(path), frame, first_row)
                first_row += len(frame)
    except pa.ArrowException as error:
        if is_out_of_memory(error):
            raise MemoryError from None
        raise InputError(
            msg(
                "{path}: not a readable Parquet file ({error}). Save it again.",
                path=path,
                error=error,
            )
        ) from None


def _kept_in_arrow(kind: pa.DataType) -> pd.ArrowDtype | None:
    is_list = pa.types.is_list(kind) or pa.types.is_large_list(kind)
    holds_text = is_list and kind.value_type in (pa.string(), pa.large_string())
    return pd.ArrowDtype(kind) if holds_text else None


def write_samples_parquet(samples: pd.DataFrame, path: Path) -> None:
    """Write `Dataset.samples` so that `pandas.read_parquet` gives them back, with their attrs."""
    lists = samples.columns[samples.dtypes == "object"]
    schema = pa.Schema.from_pandas(samples.iloc[:0], preserve_index=False)
    schema = pa.schema(
        [field.with_type(_PASSAGES) if field.name in lists else field for field in schema],
        schema.metadata | {b"PANDAS_ATTRS": json.dumps(samples.attrs)},
    )
    with pq.ParquetWriter(path, schema) as file:
        for start in range(0, len(samples), _ROWS_AT_ONCE):
            part = unpacked(samples.iloc[start : start + _ROWS_AT_ONCE])
            file.write_table(pa.Table.from_pandas(part, schema, preserve_index=False, nthreads=1))
