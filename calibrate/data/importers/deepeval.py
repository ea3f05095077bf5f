"""DeepEval's saved run: test cases, each with its metrics."""

from collections.abc import Iterator

from calibrate.data.formats.json_files import JsonLayout
from calibrate.data.importers.importer import Importer, RecordExport
from calibrate.data.importers.payloads import field, listed_in
from calibrate.data.importers.traces import Case, Record, Score

_METRICS = ("metricsData", "metrics_data")


def _recognises(record: Record) -> bool:
    return any(key in record for key in (*_METRICS, "actualOutput"))


def _tidied(case: Record) -> Record:
    """Its `order` is the case's place in the run, not that of a pair."""
    if not _recognises(case):
        return case
    return {"position" if key == "order" else key: value for key, value in case.items()}


def _read(case: Record) -> Iterator[Case]:
    scores = [
        Score(
            field(metric, "name"),
            "verdict",
            field(metric, "success"),  # It knows the metric's threshold and direction.
            field(metric, "score"),
            field(metric, "error", "reason"),
            field(metric, "evaluationModel", "evaluation_model"),
            failed=bool(field(metric, "error")),
        )
        for metric in listed_in(case, *_METRICS)
    ]
    name, turns = str(case.get("name") or ""), field(case, "turns")
    yield Case(
        None if name.rstrip("0123456789").endswith("test_case_") else name,
        field(case, "input") or turns,
        turns or case.get("actualOutput", case.get("actual_output")),
        scores,
        field(case, "retrievalContext", "retrieval_context", "context"),
        field(case, "expectedOutput", "expected_output"),
    )


_LISTS = (
    "testCases",
    "testRunData.testCases",
    "conversationalTestCases",
    "testRunData.conversationalTestCases",
)
IMPORTER = Importer(
    JsonLayout(_LISTS, _METRICS, _tidied, wrote=lambda case: True),
    records=RecordExport("DeepEval", _recognises, _read, has_cases=True),
)
