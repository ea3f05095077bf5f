"""Langfuse's traces, observations and scores, in the spelling of its API or of its SDK."""

import re
from collections.abc import Iterator
from functools import cache

from calibrate.data.formats.json_files import JsonLayout
from calibrate.data.importers.importer import Importer, RecordExport
from calibrate.data.importers.payloads import field, listed_in
from calibrate.data.importers.traces import Record, Role, Score, Span

_KINDS = {"GENERATION": "llm", "SPAN": "chain", "AGENT": "chain"}
_ROLES: dict[str, Role] = {"ANNOTATION": "label", "EVAL": "verdict"}


@cache
def _camel(key: str) -> str:
    return re.sub(r"_(\w)", lambda match: match[1].upper(), key)


def _recognises(record: Record) -> bool:
    keys = set(map(_camel, record))
    score = {"name", "source"} <= keys and not keys.isdisjoint(["traceId", "subject"])
    return (
        score or {"traceId", "type", "id"} <= keys or {"id", "timestamp", "input", "output"} <= keys
    )


def _score(record: Record) -> Score:
    source, subject = str(record["source"]).upper(), str(field(record, "subject.kind")).lower()
    word = field(record, "stringValue")
    return Score(
        record["name"],
        _ROLES.get(source, "verdict"),
        word,
        None if word else field(record, "value"),  # Beside a word, it only numbers the category.
        field(record, "comment"),
        field(record, "authorUserId"),
        trace=field(record, "traceId", "subject.traceId", "subject.id"),
        span=field(record, "subject.id" if subject == "observation" else "observationId"),
        time=field(record, "updatedAt", "timestamp"),
        sure=source in _ROLES,
    )


def _read(given: Record) -> Iterator[Span | Score]:
    record = {_camel(key): value for key, value in given.items()}
    if str(record.get("environment")).startswith("langfuse-llm-as-a-judge"):
        return  # the calls of Langfuse's own judges
    if "source" in record and "input" not in record:
        yield _score(record)
        return
    kind = str(record.get("type") or "SPAN").upper()
    # Applications that predate the type RETRIEVER only say so in a span's name.
    retrieves = (
        kind == "SPAN"
        and "traceId" in record
        and re.search("retriev", str(record.get("name")), re.I)
    )
    is_root = str(record.get("isRootObservation")).lower() == "true"
    parent = None if is_root else field(record, "parentObservationId")
    yield Span(
        field(record, "traceId", "id"),
        record["id"],
        parent,
        "retriever" if retrieves and parent else _KINDS.get(kind, kind.lower()),
        field(record, "startTime", "timestamp"),
        field(record, "input"),
        field(record, "output"),
        field(record, "model", "providedModelName"),
        field(record, "sessionId"),
        failed=record.get("level") == "ERROR",
    )
    for part in (*listed_in(record, "observations"), *listed_in(record, "scores")):
        if isinstance(part, dict):
            yield from _read(part)


IMPORTER = Importer(JsonLayout(("data",)), records=RecordExport("Langfuse", _recognises, _read))
