"""Inspect's JSON log: samples, each with its scorers' values."""

from collections.abc import Iterator

from calibrate.data.formats.json_files import JsonLayout
from calibrate.data.importers.importer import Importer, RecordExport
from calibrate.data.importers.payloads import field, parsed
from calibrate.data.importers.traces import Case, Record, Score

_LETTERS = {"C": "pass", "I": "fail", "P": "fail", "N": "fail"}
"""Correct, incorrect, partly correct and no answer."""


def _recognises(record: Record) -> bool:
    return "epoch" in record and "input" in record and "id" in record


def _scores(sample: Record) -> Iterator[Score]:
    for name, score in (parsed(sample.get("scores")) or {}).items():
        value = field(score, "value")
        parts = (
            {f"{name}/{key}": part for key, part in value.items()}
            if isinstance(value, dict)
            else {name: value}
        )
        for judge, part in parts.items():
            word = _LETTERS.get(part, part) if isinstance(part, str) else None
            yield Score(judge, "verdict", word, None if word else part, field(score, "explanation"))


def _read(sample: Record) -> Iterator[Case]:
    yield Case(
        sample["id"],
        sample["input"],
        field(sample, "output.completion", "output.choices"),
        list(_scores(sample)),
        field(sample, "metadata.contexts", "metadata.context"),
        field(sample, "target"),
        field(sample, "output.model"),
    )


IMPORTER = Importer(
    JsonLayout(("samples",), wrote=_recognises),
    records=RecordExport("Inspect", _recognises, _read, has_cases=True),
)
