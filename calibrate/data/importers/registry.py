"""Every importer. A new one is a module that defines `IMPORTER`, and its name here."""

from importlib import import_module

from calibrate.data.importers.importer import Importer, LabelExport, RecordExport
from calibrate.data.importers.traces import Record
from calibrate.data.table import Table

_MODULES = (
    "deepeval",
    "inspect_ai",
    "promptfoo",
    "trulens",
    "ragas",
    "phoenix",
    "opentelemetry",
    "langsmith",
    "langfuse",
    "label_studio",
)

IMPORTERS: list[Importer] = [import_module(f"{__package__}.{name}").IMPORTER for name in _MODULES]


def label_export_of(table: Table) -> LabelExport | None:
    """How to read the table's labels, if another tool wrote it."""
    exports = (importer.labels for importer in IMPORTERS if importer.labels)
    return next((export for export in exports if export.recognises(table)), None)


RECORD_EXPORTS = [importer.records for importer in IMPORTERS if importer.records]


def record_export_of(record: Record) -> RecordExport | None:
    """How to read the record, if a known tool wrote it."""
    return next((export for export in RECORD_EXPORTS if export.recognises(record)), None)
