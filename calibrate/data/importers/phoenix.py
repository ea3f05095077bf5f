"""Phoenix's spans and annotations, as DataFrames or from its API, and OpenInference attributes."""

from collections.abc import Iterator
from typing import Any

from calibrate.data.importers.importer import Importer, RecordExport
from calibrate.data.importers.payloads import field, listed_in, parsed
from calibrate.data.importers.traces import Record, Score, Span


def _recognises(record: Record) -> bool:
    return "span_kind" in record or "annotator_kind" in record


def _attributes(record: Record) -> dict[str, Any]:
    own = parsed(record.get("attributes"))
    flat = {key[11:]: value for key, value in record.items() if key.startswith("attributes.")}
    return flat | own if isinstance(own, dict) else flat


def _list(attributes: Record, name: str) -> list[Any]:
    """A list, whole or spread over keys such as `NAME.0.document.content`."""
    entries: dict[int, dict[str, Any]] = {}
    for key, value in attributes.items():
        if key.startswith(f"{name}."):
            place, _, rest = key[len(name) + 1 :].partition(".")
            if place.isdecimal():
                entries.setdefault(int(place), {})[rest] = value
    return listed_in(attributes, name) or [entries[place] for place in sorted(entries)]


def _messages(attributes: Record, side: str) -> list[Any]:
    return [
        message | {"parts": _list(message, "message.contents")}
        for message in _list(attributes, f"llm.{side}_messages")
    ]


def openinference_step(attributes: Record, kind: Any) -> dict[str, Any]:
    """The fields of a `Span` that OpenInference's attributes give."""
    kind = str(kind or "chain").lower()
    documents = _list(
        attributes, "reranker.output_documents" if kind == "reranker" else "retrieval.documents"
    )
    return {
        "kind": "chain" if kind in ("agent", "unknown") else kind,
        "input": _messages(attributes, "input") or field(attributes, "input.value"),
        "output": documents or _messages(attributes, "output") or field(attributes, "output.value"),
        "model": field(attributes, "llm.model_name"),
        "conversation": field(attributes, "session.id"),
    }


def _annotation(record: Record) -> Score:
    by_person = str(record["annotator_kind"]).upper() == "HUMAN"
    about_answer = field(record, "document_position") is None
    return Score(
        field(record, "annotation_name", "name"),
        "unused" if not about_answer else "label" if by_person else "verdict",
        field(record, "result.label", "label"),
        field(record, "result.score", "score"),
        field(record, "result.explanation", "explanation"),
        field(record, "user_id", "identifier") if by_person else None,
        trace=field(record, "trace_id"),
        span=field(record, "span_id", "context.span_id"),
        time=field(record, "updated_at", "created_at"),
        # An end user's rating is also logged as HUMAN, but never through Phoenix's own pages.
        sure=not by_person or record.get("source") == "APP",
    )


def _read(record: Record) -> Iterator[Span | Score]:
    if "annotator_kind" in record:
        yield _annotation(record)
    if "span_kind" in record:
        yield Span(
            field(record, "context.trace_id", "trace_id"),
            field(record, "context.span_id", "span_id"),
            field(record, "parent_id"),
            start=field(record, "start_time"),
            failed=record.get("status_code") == "ERROR",
            **openinference_step(_attributes(record), record["span_kind"]),
        )


IMPORTER = Importer(records=RecordExport("Phoenix", _recognises, _read))
