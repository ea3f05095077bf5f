"""An export's records, one at a time, whatever the file's format."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from calibrate.core.errors import InputError
from calibrate.core.messages import listed, msg
from calibrate.core.text_files import open_text, reading
from calibrate.data.cells import quoted
from calibrate.data.formats.json_files import JSON_SUFFIXES, json_lines
from calibrate.data.formats.json_stream import records_within, streamed_records
from calibrate.data.importers.importer import RecordExport
from calibrate.data.importers.registry import IMPORTERS, RECORD_EXPORTS, record_export_of
from calibrate.data.importers.traces import Case, Record, Score, Span
from calibrate.data.options import ReadOptions
from calibrate.data.sources import load_tables
from calibrate.data.table import Table

_LISTS = [path for importer in IMPORTERS for path in importer.json_layout.lists]
_ROWS_AT_ONCE = 500


def table_records(table: Table) -> Iterator[Record]:
    """Each row, with None for a blank."""
    cells = table.frame.astype(object)
    for row in cells.where(cells.notna(), None).itertuples(index=False, name=None):
        yield dict(zip(table.frame.columns, row, strict=True))


def export_records(path: Path, options: ReadOptions) -> Iterator[Any]:
    if path.suffix.lower() not in JSON_SUFFIXES:
        for table in load_tables(path, "traces", options, _ROWS_AT_ONCE):
            yield from table_records(table)
        return
    lists = [options.records] if options.records else _LISTS
    with reading(path), open_text(path, options.encoding) as file:
        whole = path.suffix.lower() == ".json" or file.read(20).lstrip("\ufeff \r\n")[:1] == "["
        file.seek(0)
        try:
            for value in streamed_records(file, lists) if whole else json_lines(path, file):
                # A line or an entry may be a page of an API's reply.
                pages = [] if isinstance(value, dict) and record_export_of(value) else lists
                inner = [record for each in pages for record in records_within(value, each)]
                yield from inner or (value if isinstance(value, list) else [value])
        except (InputError, UnicodeError):
            raise
        except (ValueError, RecursionError) as error:
            raise InputError(
                msg("{path}: not valid JSON ({error}). Was it cut off?", path=path, error=error)
            ) from None


def read_record(record: Any, where: str) -> tuple[RecordExport, list[Span | Score | Case]]:
    """The tool that wrote a record, and what the record holds."""
    export = record_export_of(record) if isinstance(record, dict) else None
    if export is None:
        found = (
            msg("the fields {names}", names=quoted(record, 12))
            if isinstance(record, dict)
            else msg("no fields")
        )
        tools = listed(sorted((each.tool for each in RECORD_EXPORTS), key=str.lower))
        raise InputError(
            msg(
                "{where}: it has {found}, which is no export of {tools}. If the records lie "
                "deeper, name their list with `--records`. A table of your own needs no import.",
                where=where,
                found=found,
                tools=tools,
            )
        )
    try:
        return export, list(export.read(record))
    except (AttributeError, KeyError, TypeError, RecursionError) as error:
        raise InputError(
            msg(
                "{where}: not as {tool} writes it ({error}). Export it again.",
                where=where,
                tool=export.tool,
                error=repr(error),
            )
        ) from None
