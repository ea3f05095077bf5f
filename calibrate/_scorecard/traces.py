"""Answers that come as another tool's export, read as `calibrate import` reads them."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from calibrate._import.api import import_answers
from calibrate.core.errors import InputError
from calibrate.data.importers.export_files import export_records
from calibrate.data.importers.registry import record_export_of
from calibrate.data.options import DEFAULT_OPTIONS, ReadOptions, TableSource
from calibrate.data.schema.samples import load_samples
from calibrate.data.table import Table

_TABLES_ALREADY = ("Ragas", "DeepEval")
"""These are read as they stand, which keeps the user's own columns for slices."""


def load_answers(source: TableSource, options: ReadOptions) -> tuple[Table, list[str]]:
    """The samples, and a warning for each kind of trace that was left out."""
    if isinstance(source, pd.DataFrame) or not _is_export(Path(source).expanduser(), options):
        return load_samples(source, options), []
    with TemporaryDirectory() as folder:
        samples = Path(folder, "samples.jsonl")
        left_out = import_answers(Path(source).expanduser(), options, samples)
        table = load_samples(samples, DEFAULT_OPTIONS.model_copy(update={"rows": options.rows}))
    return replace(table, name=str(source)), left_out


def _is_export(path: Path, options: ReadOptions) -> bool:
    with suppress(InputError):  # The table reader will say what is wrong.
        first = next(export_records(path, options), None)
        export = record_export_of(first) if isinstance(first, dict) else None
        return export is not None and export.tool not in _TABLES_ALREADY
    return False
