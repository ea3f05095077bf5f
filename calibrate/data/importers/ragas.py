"""The table of Ragas's `to_pandas()`: each sample's texts, and a column for each metric."""

import re
from collections.abc import Iterator

from calibrate.data.column_names import KNOWN_KEYS, LABELS, column_key
from calibrate.data.importers.importer import Importer, RecordExport
from calibrate.data.importers.payloads import field
from calibrate.data.importers.traces import Case, Record, Score
from calibrate.data.schema.generated import QUESTION_BY_MODEL, RAGAS_SYNTHESIZER, no_answers_yet

_METRIC = re.compile(
    r"(?!.*human)(faithful|(answer|context|nv|factual|semantic|summary|noise|response)_"
    r"|(non_)?llm_|id_based_|(bleu|rouge|chrf)_score|exact_match|string_present|\w*rubrics)"
)


def _respelled(row: Record) -> Record:
    """A spreadsheet's `User Input` is `user_input`."""
    return {"_".join(name.lower().split()): cell for name, cell in row.items()}


def _recognises(record: Record) -> bool:
    record = _respelled(record)
    if _is_test_set(record):
        return True
    texts = {"user_input", "response"} <= record.keys() or {
        "question",
        "answer",
        "contexts",
    } <= record.keys()
    return texts and any(map(_is_metric, record))


def _is_test_set(row: Record) -> bool:
    """Whether it holds only what Ragas's test set generator writes, and so no answer."""
    return {"user_input", RAGAS_SYNTHESIZER} <= row.keys() and row.keys().isdisjoint(
        {"response", "answer"}
    )


def _is_metric(name: str) -> bool:
    return (
        bool(_METRIC.match(name))
        and not re.search(r"[_\d](ids?|length|count|time|\d+)$", name)
        and column_key(name) not in KNOWN_KEYS
    )


def _scores(row: Record) -> Iterator[Score]:
    for name, value in row.items():
        key = column_key(name)
        if _is_metric(name):
            yield Score(name, "verdict", number=value)
        elif key in LABELS["label"][1]:
            yield Score(name, "label", value)
        elif key == "label" or (key not in KNOWN_KEYS and re.fullmatch(r"[\d.]+", str(value))):
            yield Score(name, "unused", number=value, sure=False)


def _read(row: Record) -> Iterator[Case]:
    row = _respelled(row)
    if _is_test_set(row):
        raise no_answers_yet()
    synthesizer = field(row, RAGAS_SYNTHESIZER)
    yield Case(
        field(row, "id", "sample_id", "item_id"),
        field(row, "user_input", "question"),
        field(row, "response", "answer"),
        list(_scores(row)),
        field(row, "retrieved_contexts", "contexts"),
        field(row, "reference", "ground_truth"),
        question_by_model=field(row, QUESTION_BY_MODEL) or (synthesizer and "ragas"),
    )


IMPORTER = Importer(records=RecordExport("Ragas", _recognises, _read, has_cases=True))
