"""LangSmith's runs and feedback."""

from collections.abc import Iterator

from calibrate.data.formats.json_files import JsonLayout
from calibrate.data.importers.importer import Importer, RecordExport
from calibrate.data.importers.payloads import field, listed_in
from calibrate.data.importers.traces import Record, Role, Score, Span

_ROLES: dict[str, Role] = {"app": "label", "model": "verdict", "auto_eval": "verdict"}
_THREADS = [
    f"{place}metadata.{key}"
    for key in ("thread_id", "session_id", "conversation_id")
    for place in ("extra.", "")
]


def _recognises(record: Record) -> bool:
    return "run_type" in record or {"run_id", "key"} <= record.keys()


def _feedback(record: Record) -> Score:
    source = str(field(record, "feedback_source.type")).lower()
    return Score(
        record["key"],
        _ROLES.get(source, "verdict"),
        field(record, "value"),
        field(record, "score"),
        field(record, "comment"),
        field(record, "feedback_source.user_name", "feedback_source.user_id")
        if source not in ("model", "auto_eval")
        else None,
        failed=bool(field(record, "extra.error")),
        trace=field(record, "trace_id"),
        span=record["run_id"],
        time=field(record, "modified_at", "created_at"),
        sure=source in _ROLES,
    )


def _read(record: Record) -> Iterator[Span | Score]:
    if "run_type" not in record:
        yield _feedback(record)
        return
    yield Span(
        field(record, "trace_id", "id"),
        field(record, "id"),
        field(record, "parent_run_id"),
        str(record["run_type"]).lower(),
        field(record, "start_time"),
        field(record, "inputs"),
        field(record, "outputs"),
        field(record, "extra.metadata.ls_model_name", "extra.invocation_params.model"),
        field(record, *_THREADS),  # The run's own `session_id` is its project.
        failed=bool(field(record, "error")),
    )
    for child in listed_in(record, "child_runs"):
        yield from _read(child)


IMPORTER = Importer(JsonLayout(("runs",)), records=RecordExport("LangSmith", _recognises, _read))
