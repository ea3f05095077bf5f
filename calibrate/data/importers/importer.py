"""What a reader of another tool's export provides. Each fills in only the parts that it needs."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from calibrate.core.scales import Scale
from calibrate.data.formats.json_files import JsonLayout
from calibrate.data.importers.traces import Case, Record, Score, Span
from calibrate.data.options import ReadOptions
from calibrate.data.table import Table


@dataclass(frozen=True)
class LabelExport:
    """A tool's own way to write human labels."""

    recognises: Callable[[Table], bool]
    read: Callable[[Table, Scale | None, ReadOptions, bool], tuple[Table, Scale, frozenset[str]]]
    """As `load_labels`. The last argument says whether the samples are pairs."""


@dataclass(frozen=True)
class RecordExport:
    """A tool's own way to write traces, scores or test cases, read a record at a time."""

    tool: str
    recognises: Callable[[Record], bool]
    read: Callable[[Record], Iterable[Span | Score | Case]]
    has_cases: bool = False
    """Whether a file of it is a verdict table too."""


@dataclass(frozen=True)
class Importer:
    json_layout: JsonLayout = field(default_factory=JsonLayout)
    labels: LabelExport | None = None
    records: RecordExport | None = None
