"""CSV and TSV files, with any of the usual separators."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

import pandas as pd

from calibrate.core.errors import InputError
from calibrate.core.library_wording import recognized
from calibrate.core.messages import msg
from calibrate.core.text_files import open_text
from calibrate.data.formats.formulas import unguard
from calibrate.data.formats.grid import HEADER_WITHIN_ROWS, count_filled, find_header, grid_tables
from calibrate.data.formats.limits import MAX_LINE_CHARACTERS, bounded_lines
from calibrate.data.options import ReadOptions
from calibrate.data.places import place_in
from calibrate.data.table import Table

_SEPARATORS = ",\t;|，"
_QUOTED_CELL = re.compile(r'"(?:[^"]++|"")*+"')


def csv_tables(path: Path, options: ReadOptions, size: int | None) -> Iterator[Table]:
    """The file's rows, `size` at a time or all at once. Every cell stays text."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))
    with open_text(path, options.encoding) as file:
        lines = bounded_lines(path, file)
        top = list(islice(lines, HEADER_WITHIN_ROWS))
        separator, spaced = _layout(top, options)
        unquoted = separator == "\t" and _has_no_quoting(path, top, options)
        rows = _rows(path, chain(top, lines), separator, spaced, unquoted)
        for table in grid_tables(str(path), rows, options, size):
            if file.encoding == "cp1252" and not options.encoding:  # almost any bytes fit it
                table.warn(msg("read as Windows-1252. If letters look wrong, name its `encoding`."))
            headers = unguard(pd.Series(table.frame.columns, dtype="str"))
            columns = {
                header: unguard(column)
                for header, (_, column) in zip(headers, table.frame.items(), strict=True)
            }
            yield replace(table, frame=pd.DataFrame(columns, copy=False))


def _layout(lines: list[str], options: ReadOptions) -> tuple[str, bool]:
    """The separator that gives the best header, and whether a space follows it there."""
    headers = {}
    for separator in _SEPARATORS:
        with suppress(csv.Error):
            rows = list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
            position, known = find_header(rows, options)
            headers[separator] = (known, count_filled(rows[position]) if rows else 0, position)
    best = max(headers, key=lambda separator: headers[separator][:2], default=",")
    header_line = lines[headers[best][2]] if headers and lines else ""
    return best, 0 < header_line.count(best) == header_line.count(best + " ")


def _has_no_quoting(path: Path, top: list[str], options: ReadOptions) -> bool:
    """Whether a TSV file is plain: each line is a whole row, and some quote encloses no cell."""
    header, _ = find_header([line.split("\t") for line in top], options)
    tabs, stray_quote = top[header].count("\t"), False
    with open_text(path, options.encoding) as file:
        for line in islice(bounded_lines(path, file), header, None):
            if line.strip() and line.count("\t") != tabs:
                return False
            if not stray_quote and '"' in line:
                cells = line.rstrip("\r\n").split("\t")
                stray_quote = any(c[:1] == '"' and not _QUOTED_CELL.fullmatch(c) for c in cells)
    return stray_quote


def _rows(
    path: Path, lines: Iterable[str], separator: str, spaced: bool, unquoted: bool
) -> Iterator[list[str]]:
    # pandas' own parser lets a stray quote swallow the rows after it in silence; this one objects.
    reader = csv.reader(
        lines,
        delimiter=separator,
        skipinitialspace=spaced,
        strict=True,
        quoting=csv.QUOTE_NONE if unquoted else csv.QUOTE_MINIMAL,
    )
    number = 0
    try:
        for row in reader:
            number += 1
            yield row
    except csv.Error as error:
        raise InputError(
            msg(
                "{where}: a cell opens with a double quote and does not end with one ({cause}). "
                "Put the whole cell in double quotes, and double each one inside it.",
                where=place_in(path, "row", number + 1),
                cause=recognized(error),
            )
        ) from None
