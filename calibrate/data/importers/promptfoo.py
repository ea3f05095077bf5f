"""promptfoo's results: a record for each test, prompt and provider."""

from collections.abc import Iterator

from calibrate.data.formats.json_files import JsonLayout
from calibrate.data.importers.importer import Importer, RecordExport
from calibrate.data.importers.payloads import field, listed_in
from calibrate.data.importers.traces import Case, Record, Score

_CALL_FAILED = 2


def _recognises(record: Record) -> bool:
    return "success" in record and ("vars" in record or "gradingResult" in record)


def _failed(result: Record) -> bool:
    ungraded = field(result, "error") and not field(result, "gradingResult", "failureReason")
    return bool(ungraded or result.get("failureReason") == _CALL_FAILED)


def _tidied(result: Record) -> Record:
    """Its `error` also holds the reason for an ordinary fail, which is no failed call."""
    if not _recognises(result):
        return result
    kept = {key: value for key, value in result.items() if key not in ("error", "failureReason")}
    checks = listed_in(result, "gradingResult.componentResults")
    return kept | {
        "failure": "error" if _failed(result) or any(map(_grader_failed, checks)) else None
    }


def _grader_failed(check: Record) -> bool:
    return bool(field(check, "metadata.graderError"))


def _scores(result: Record) -> Iterator[Score]:
    """A judge for each metric or type of assertion. Several of one name must all pass."""
    named: dict[str, list[Record]] = {}
    for check in listed_in(result, "gradingResult.componentResults"):
        if name := field(check, "assertion.metric", "assertion.type"):
            named.setdefault(name, []).append(check)
    for name, checks in named.items():
        worst = min(checks, key=lambda check: (bool(check.get("pass")), check.get("score") or 0))
        said = (worst.get("pass"), worst.get("score"), worst.get("reason"))
        if name == "human":  # a rating given in promptfoo's viewer
            yield Score(name, "label", *said)
        else:
            yield Score(name, "verdict", *said, failed=any(map(_grader_failed, checks)))
    if not named and (field(result, "gradingResult") or not field(result, "testCase")):
        yield Score(
            "promptfoo", "verdict", result["success"], result.get("score"), failed=_failed(result)
        )


def _read(result: Record) -> Iterator[Case]:
    variables = field(result, "vars", "testCase.vars")
    yield Case(
        field(variables, "id"),
        variables,
        field(result, "response.output"),
        list(_scores(result)),
        reference=field(variables, "reference", "expected", "ground_truth"),
        model=field(result, "provider.id"),
    )


IMPORTER = Importer(
    JsonLayout(("results.results",), tidied=_tidied, wrote=_recognises),
    records=RecordExport("promptfoo", _recognises, _read, has_cases=True),
)
