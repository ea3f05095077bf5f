"""The table of TruLens's `get_records_and_feedback()`. A metric `X` has `X_calls` beside it."""

import math
from collections.abc import Iterator

from calibrate.data.cells import read_number
from calibrate.data.importers.importer import Importer, RecordExport
from calibrate.data.importers.payloads import field, listed_in, passages_in
from calibrate.data.importers.traces import Case, Record, Score


def _metrics(row: Record) -> list[str]:
    return [name for name in row if f"{name}_calls" in row]


def _recognises(record: Record) -> bool:
    return {"input", "output", "record_id"} <= record.keys() and (
        "app_id" in record or bool(_metrics(record))
    )


def _score(row: Record, name: str) -> Score:
    """A score of -1 is a failed call. Where lower is better, it is turned round."""
    number = read_number(str(row[name]))
    if not math.isfinite(number):
        return Score(name, "verdict")
    lower_is_better = str(row.get(f"{name} direction")).lower() in ("false", "0", "0.0")
    return Score(
        name, "verdict", number=1 - number if lower_is_better else number, failed=number < 0
    )


def _read(row: Record) -> Iterator[Case]:
    calls = [call for name in _metrics(row) for call in listed_in(row, f"{name}_calls")]
    passages = [found for call in calls if (found := field(call, "args.source", "args.context"))]
    scores = [_score(row, name) for name in _metrics(row)]
    texts = (row["input"], row["output"], scores, list(dict.fromkeys(passages_in(passages))))
    yield Case(
        row["record_id"], *texts, conversation=row.get("conversation_id"), time=row.get("ts")
    )


IMPORTER = Importer(records=RecordExport("TruLens", _recognises, _read, has_cases=True))
