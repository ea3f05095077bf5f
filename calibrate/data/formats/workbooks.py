"""Excel workbooks."""

import re
import warnings
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile
from zlib import error as unzip_error

import openpyxl
from openpyxl.utils.cell import range_boundaries

from calibrate.core.errors import InputError, suggest
from calibrate.core.messages import msg
from calibrate.data.cells import cell_text, quoted
from calibrate.data.formats.grid import HEADER_WITHIN_ROWS, count_filled, find_header, grid_tables
from calibrate.data.formats.limits import MAX_WORKBOOK_BYTES, check_limit
from calibrate.data.options import ReadOptions
from calibrate.data.table import Table, matching_column

# How the format spells a control character, or an underscore that would look like such a spelling.
_ESCAPED = re.compile(r"_x(00[01][0-9A-F]|005F|FFF[EF])_", re.IGNORECASE)
_MERGED = re.compile(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_UNCALCULATED = re.compile(
    rb'<c r="([A-Z]+\d+)"(?![^>]*t="str")[^>]*><f[^>]*>[^<]*</f>(?:<v ?/>|<v></v>)?</c>'
)
_DAMAGED = (BadZipFile, unzip_error, EOFError, LookupError, SyntaxError, TypeError, ValueError)


def workbook_tables(
    path: Path, options: ReadOptions, size: int | None, role: str
) -> Iterator[Table]:
    """The sheet that is named, or the one that holds a table, or the one named after `role`."""
    try:
        with warnings.catch_warnings(), ZipFile(path) as archive, path.open("rb") as file:
            warnings.simplefilter("ignore", UserWarning)  # about styles, which are not read
            unpacked = sum(part.file_size for part in archive.infolist())
            check_limit(
                str(path), msg("bytes unpacked"), unpacked, MAX_WORKBOOK_BYTES, msg("Save as CSV.")
            )
            with closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as book:
                sheet = _choose_sheet(path, book.worksheets, options, role)
                name = (
                    msg("{path}, sheet '{title}'", path=path, title=sheet.title)
                    if len(book.worksheets) > 1
                    else str(path)
                )
                # openpyxl's streaming reader tells of neither merged cells nor formulas.
                source = archive.read(sheet._worksheet_path)
                rows = list(_rows(sheet))
    except InputError:
        raise
    except _DAMAGED:
        raise InputError(
            msg(
                "{path}: not a readable xlsx workbook. Save it again as xlsx, with no password.",
                path=path,
            )
        ) from None
    if formula := _UNCALCULATED.search(source):
        raise InputError(
            msg(
                "{name}: the formula in cell {cell} has never been calculated. Open the workbook "
                "in a spreadsheet program and save it.",
                name=name,
                cell=formula[1].decode(),
            )
        )
    header, _ = find_header(rows[:HEADER_WITHIN_ROWS], options)
    for merged in _MERGED.findall(source):
        _fill_down(rows, merged.decode(), header)
    yield from grid_tables(name, _padded(rows), options, size)


def _choose_sheet(path: Path, sheets: list[Any], options: ReadOptions, role: str) -> Any:
    by_title = {sheet.title: sheet for sheet in sheets}
    if options.sheet is not None:
        title = matching_column(options.sheet, by_title)
        if title is None:
            raise InputError(
                msg(
                    "{path}: no sheet '{sheet}'. {fix}",
                    path=path,
                    sheet=options.sheet,
                    fix=suggest(options.sheet, by_title),
                )
            )
        return by_title[title]
    scores = {}
    for title, sheet in by_title.items():
        top = list(islice(_rows(sheet), HEADER_WITHIN_ROWS))
        if sheet.sheet_state == "visible" and any(map(count_filled, top)):
            scores[title] = min(find_header(top, options)[1], 2)
    tables = [title for title, score in scores.items() if score == max(scores.values())]
    if title := matching_column(role, scores):
        return by_title[title]
    if len(tables) > 1:
        raise InputError(
            msg(
                "{path}: the sheets {names} each hold a table. Name one with the `sheet` option, "
                "or call it '{role}'.",
                path=path,
                names=quoted(tables),
                role=role,
            )
        )
    return by_title[tables[0]] if tables else sheets[0]


def _rows(sheet: Any) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # Some programs state a wrong size, which would cut rows off.
    for cells in sheet.iter_rows():
        row = ["" if cell.value is None else _shown(cell) for cell in cells]
        while row and not row[-1]:
            row.pop()
        yield row


def _shown(cell: Any) -> str:
    if isinstance(cell.value, str):
        return _ESCAPED.sub(lambda code: chr(int(code[1], 16)), cell.value)
    text = cell_text(cell.value) or ""
    if text.isdecimal() and re.fullmatch("00+", cell.number_format):
        return text.zfill(len(cell.number_format))
    return text


def _fill_down(rows: list[list[str]], merged: str, header: int) -> None:
    """A cell merged down several rows, such as a shared question, belongs to each of them."""
    column, first, _, last = (int(edge or 1) for edge in range_boundaries(merged))
    if header + 1 < first <= len(rows) and column <= len(rows[first - 1]):
        for row in filter(None, rows[first:last]):
            row.extend([""] * (column - len(row)))
            row[column - 1] = rows[first - 1][column - 1]


def _padded(rows: list[list[str]]) -> Iterator[list[str]]:
    width = max(map(len, rows[:HEADER_WITHIN_ROWS]), default=0)
    return (row and row + [""] * (width - len(row)) for row in rows)
