"""Rows of text cells, as in a CSV file or a sheet, to a table with a header."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from calibrate.core.errors import InputError
from calibrate.core.messages import msg, msg_in, plural, quoting_data
from calibrate.data.cells import cell_text, trimmed
from calibrate.data.column_names import KNOWN_KEYS, column_key
from calibrate.data.formats.limits import MAX_COLUMNS, check_limit
from calibrate.data.formats.totals import without_totals
from calibrate.data.options import ReadOptions
from calibrate.data.places import place_in
from calibrate.data.table import Table

HEADER_WITHIN_ROWS = 30
_MAX_HEADER_LENGTH = 200
_ROWS_AT_ONCE = 500
"""Few enough that Python's garbage collector never has to look at them."""
_BLOCK_BYTES = 4_000_000


def find_header(rows: Sequence[Sequence[str]], options: ReadOptions) -> tuple[int, int]:
    """Which of the first rows is the header, and how many known column names it has."""
    named = chain.from_iterable(
        [theirs] if isinstance(theirs, str) else theirs for theirs in options.columns.values()
    )
    known = KNOWN_KEYS | set(map(column_key, named))
    widths = [count_filled(row) for row in rows]
    if not any(widths):
        return 0, 0
    typical = np.median([width for width in widths if width])

    def header_score(position: int) -> tuple[int, bool]:
        cells = rows[position][:MAX_COLUMNS]
        names = known & {column_key(cell) for cell in cells if len(cell) <= _MAX_HEADER_LENGTH}
        return len(names), widths[position] >= typical

    best = max(range(len(rows)), key=header_score)
    return best, header_score(best)[0]


def count_filled(row: Sequence[str]) -> int:
    return sum(1 for cell in row if cell.strip())


def unique_headers(name: str, headers: Iterable[object]) -> list[str]:
    """Headers without stray spaces. A blank one is named after its place."""
    names: dict[str, None] = {}
    for place, header in enumerate(headers, 1):
        check_limit(
            name,
            msg_in("after a number", "columns"),
            place,
            MAX_COLUMNS,
            msg("Keep only the columns that you need."),
        )
        text = " ".join((cell_text(header) or "").replace("\ufeff", "").split()) or _unnamed(place)
        if "\0" in text:
            raise InputError(
                msg(
                    "{name}: the header is not plain text. Check that the file's extension is "
                    "right; if it is UTF-16, give `utf-16-le` as the `encoding` option.",
                    name=name,
                )
            )
        if text in names:
            raise InputError(
                msg(
                    "{name}: two columns are named '{text}'. Rename or delete one.",
                    name=name,
                    text=text,
                )
            )
        names[text] = None
    return list(names)


def _unnamed(place: int) -> str:
    return f"column {place}"


def frame_table(name: str, frame: pd.DataFrame, first_row: int) -> Table:
    """A DataFrame under clean headers, without its blank rows."""
    levels = [level for level in frame.index.names if level is not None and level not in frame]
    if levels:
        frame = frame.reset_index(levels)
    frame = frame.set_axis(unique_headers(name, frame.columns), axis="columns")
    frame = frame.set_axis(pd.RangeIndex(first_row, first_row + len(frame)))
    empty = np.arange(len(frame))
    for _, column in frame.items():
        cells = column if len(empty) == len(frame) else column.iloc[empty]
        empty = empty[(trimmed(cells) if cells.dtype == "str" else cells).isna().to_numpy()]
        if not len(empty):
            return Table(name, frame)
    return Table(name, frame.drop(frame.index[empty]))


def grid_tables(
    name: str, rows: Iterator[list[str]], options: ReadOptions, size: int | None
) -> Iterator[Table]:
    """The rows below the header, `size` at a time or all at once."""
    top = list(islice(rows, HEADER_WITHIN_ROWS))
    if not any(map(count_filled, top)):
        raise InputError(
            msg(
                "{name}: no header in the first {rows} rows; is it empty?",
                name=name,
                rows=HEADER_WITHIN_ROWS,
            )
        )
    position, _ = find_header(top, options)
    header = top[position]
    while not header[-1].strip():
        header = header[:-1]
    # Phoenix's spans have their id both as the index and as a column, and pandas writes both.
    twice = header[0] == "context.span_id" and header[0] in header[1:]
    headers = unique_headers(name, ["", *header[1:]] if twice else header)
    warnings: list[str] = [
        quoting_data(
            msg(
                "{name}: row {number} is above the header in row {header}, and is left out.",
                name=name,
                number=number,
                header=position + 1,
            )
        )
        for number, row in enumerate(top[:position], 1)
        if count_filled(row) >= max(count_filled(header), 3)
    ]
    body = chain(top[position + 1 :], rows)
    first_row = position + 2
    while blocks := [
        _columns(name, block, len(headers), first_row + offset)
        for offset, block in _blocks(islice(body, size))
    ]:
        frame = _frame(blocks, headers)
        short = np.concatenate([block.short_rows for block in blocks])
        table = Table(name, frame, warnings=warnings)
        if len(short):
            table.warn(
                plural(
                    "{n:,} row with fewer cells than the header, first row {first}. The last "
                    "cells are read as blank.",
                    "{n:,} rows with fewer cells than the header, first row {first}. The last "
                    "cells are read as blank.",
                    len(short),
                    first=short[0],
                )
            )
        yield without_totals(_without_repeated_header(table, header))
        first_row += size or 0
        warnings = []


class _Block(NamedTuple):
    columns: list[pa.Array]
    rows: NDArray[np.intp]
    """The numbers of the rows that hold anything."""
    short_rows: NDArray[np.intp]


def _blocks(rows: Iterator[list[str]]) -> Iterator[tuple[int, pa.ListArray]]:
    """A few megabytes of rows at a time, each with the count of rows before it."""
    batches, held, before = [], 0, 0
    while batch := list(islice(rows, _ROWS_AT_ONCE)):
        batches.append(pa.array(batch, pa.list_(pa.large_string())))
        held += batches[-1].nbytes
        if held > _BLOCK_BYTES:
            yield before, pa.concat_arrays(batches)
            batches, held, before = [], 0, before + sum(map(len, batches))
    if batches:
        yield before, pa.concat_arrays(batches)


def _columns(name: str, rows: pa.ListArray, width: int, first_row: int) -> _Block:
    cells, offsets = rows.values, rows.offsets.to_numpy()
    starts, ends = offsets[:-1], offsets[1:]
    blank = pc.or_(pc.equal(cells, ""), pc.utf8_is_space(cells)).to_numpy(zero_copy_only=False)
    filled_before = np.zeros(len(cells) + 1, np.int32)
    np.cumsum(~blank, out=filled_before[1:])
    overflowing = filled_before[ends] > filled_before[np.minimum(starts + width, ends)]
    if overflowing.any():
        raise InputError(
            msg(
                "{where}: more cells than the header's {width}. Give every column a name, and in "
                "a CSV file put double quotes around a cell that holds the separator.",
                where=place_in(name, "row", first_row + overflowing.argmax()),
                width=width,
            )
        )
    kept = np.flatnonzero(filled_before[ends] > filled_before[starts])
    starts, ends = starts[kept], ends[kept]
    columns = [
        cells.take(pa.array(starts + place, mask=starts + place >= ends)).fill_null("")
        for place in range(width)
    ]
    return _Block(columns, kept + first_row, kept[ends - starts < width] + first_row)


def _frame(blocks: list[_Block], headers: list[str]) -> pd.DataFrame:
    """The blocks end to end, with no copy. A column with neither name nor text is left out."""
    columns = {}
    for place, header in enumerate(headers):
        column = pa.chunked_array([block.columns[place] for block in blocks])
        if header != _unnamed(place + 1) or pc.any(pc.not_equal(column, "")).as_py():
            columns[header] = pd.array(column, dtype="str")
    return pd.DataFrame(columns, np.concatenate([block.rows for block in blocks]), copy=False)


def _without_repeated_header(table: Table, header: list[str]) -> Table:
    """Files that were joined end to end repeat their header."""
    named = [cell for cell in header if cell.strip() in table]
    repeats = np.full(len(table.frame), len(named) > 1)
    for cell in named:
        if repeats.any():
            repeats &= table.frame[cell.strip()].isin([cell, "\ufeff" + cell]).to_numpy()
    return table.only(~repeats)
