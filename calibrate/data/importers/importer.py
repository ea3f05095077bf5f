"""What a reader of another tool's export provides. Each fills in only the parts that it needs."""

from collections.abc import Callable
from dataclasses import dataclass, field

from calibrate.core.scales import Scale
from calibrate.data.formats.json_files import JsonLayout
from calibrate.data.options import ReadOptions
from calibrate.data.table import Table


@dataclass(frozen=True)
class LabelExport:
    """A tool's own way to write human labels."""

    recognises: Callable[[Table], bool]
    read: Callable[[Table, Scale | None, ReadOptions, bool], tuple[Table, Scale, frozenset[str]]]
    """As `load_labels`. The last argument says whether the samples are pairs."""


@dataclass(frozen=True)
class Importer:
    json_layout: JsonLayout = field(default_factory=JsonLayout)
    labels: LabelExport | None = None
