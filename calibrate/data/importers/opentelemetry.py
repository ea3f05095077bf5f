"""OpenTelemetry spans, as OTLP JSON or the Python SDK prints them, with `gen_ai` attributes."""

from collections.abc import Iterator
from typing import Any

from calibrate.data.formats.json_files import JsonLayout
from calibrate.data.importers.importer import Importer, RecordExport
from calibrate.data.importers.payloads import field, listed_in
from calibrate.data.importers.phoenix import openinference_step
from calibrate.data.importers.traces import Record, Score, Span

_KINDS = {
    "execute_tool": "tool",
    "embeddings": "embedding",
    "invoke_agent": "chain",
    "invoke_workflow": "chain",
    "retrieval": "retriever",
}


def _recognises(record: Record) -> bool:
    return "spanId" in record or ("context" in record and "resource" in record)


def _value(typed: Record) -> Any:
    """OTLP wraps each value in an object that names its type."""
    if "arrayValue" in typed:
        return [_value(each) for each in listed_in(typed, "arrayValue.values")]
    if "kvlistValue" in typed:
        return _attributes(field(typed, "kvlistValue.values"))
    return next(iter(typed.values()), None)


def _attributes(given: Any) -> dict[str, Any]:
    if isinstance(given, list):
        return {each["key"]: _value(each.get("value", {})) for each in given}
    return dict(given or {})


def _step(attributes: Record) -> dict[str, Any]:
    if kind := attributes.get("openinference.span.kind"):
        return openinference_step(attributes, kind)
    own = {key.removeprefix("gen_ai."): value for key, value in attributes.items()}
    model = field(own, "response.model", "request.model")
    usual = "retriever" if "retrieval.documents" in own else "llm" if model else "chain"
    return {
        "kind": _KINDS.get(own.get("operation.name", ""), usual),
        "input": field(own, "input.messages", "retrieval.query.text"),
        "output": field(own, "output.messages", "retrieval.documents"),
        "model": model,
        "conversation": field(own, "conversation.id", "session.id"),
    }


def _read(record: Record) -> Iterator[Span | Score]:
    trace, span = (
        field(record, "traceId", "context.trace_id"),
        field(record, "spanId", "context.span_id"),
    )
    start = field(record, "startTimeUnixNano", "start_time", "timeUnixNano")
    own = _attributes(record.get("attributes"))
    if "timeUnixNano" not in record:  # A log record only adds a score to a span.
        failed = field(record, "status.code", "status.status_code") in (
            2,
            "STATUS_CODE_ERROR",
            "ERROR",
        )
        parent = field(record, "parentSpanId", "parent_id")
        yield Span(trace, span, parent, start=start, failed=failed, **_step(own))
    events = [_attributes(event.get("attributes")) for event in listed_in(record, "events")]
    for event in [own, *events]:
        if name := event.get("gen_ai.evaluation.name"):
            yield Score(
                name,
                "verdict",
                event.get("gen_ai.evaluation.score.label"),
                event.get("gen_ai.evaluation.score.value"),
                event.get("gen_ai.evaluation.explanation"),
                failed="error.type" in event,
                trace=trace,
                span=span,
                time=start,
                sure=False,
            )


_LISTS = (
    "resourceSpans.scopeSpans.spans",
    "batches.scopeSpans.spans",
    "resourceLogs.scopeLogs.logRecords",
)
IMPORTER = Importer(JsonLayout(_LISTS), records=RecordExport("OpenTelemetry", _recognises, _read))
