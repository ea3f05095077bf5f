"""A result as DataFrames."""

from collections.abc import Iterator

import pandas as pd

from calibrate.core.intervals import estimate_of
from calibrate.report.standings import standings
from calibrate.results.judge import JudgeResult, SliceResult
from calibrate.results.study import StudyResult

_INTERVAL = ("estimate", "low", "high", "n")
_NUMBERS = dict.fromkeys(_INTERVAL[:3], float)


def judge_frame(study: StudyResult) -> pd.DataFrame:
    """A row for each judge, best first."""
    rows = {judge.name: _judge_row(judge.result) for judge in standings(study)}
    frame = pd.DataFrame(list(rows.values()), pd.Index(rows, name="judge"))
    kinds = {"decision": "str", "failures": "int64", "labels_needed": "Int64", "expires_on": "str"}
    return frame.astype(dict.fromkeys(frame.columns, "float64") | kinds)


def metric_frame(study: StudyResult) -> pd.DataFrame:
    """A row for each judge and metric."""
    rows = [(judge.name, *row) for judge in standings(study) for row in _metric_rows(judge.result)]
    return pd.DataFrame(rows, columns=["judge", "metric", *_INTERVAL, "gate"]).astype(_NUMBERS)


def slice_frame(study: StudyResult) -> pd.DataFrame:
    """A row for each judge, slice and metric."""
    rows = [
        (judge.name, column, value, *row)
        for judge in standings(study)
        for column, parts in judge.result.slices.items()
        for value, part in parts.items()
        for row in _metric_rows(part)
    ]
    columns = ["judge", "column", "value", "metric", *_INTERVAL, "gate"]
    return pd.DataFrame(rows, columns=columns).astype(_NUMBERS)


def _judge_row(judge: JudgeResult) -> dict[str, object]:
    return {
        "decision": judge.decision,
        **{name: estimate_of(measured) for name, measured in judge.metrics.items()},
        "failures": sum(judge.failures.values()),
        "labels_needed": judge.labels_needed,
        "unattended_share": judge.unattended.share if judge.unattended else None,
        "cost_per_1000": judge.cost_per_1000,
        "expires_on": str(judge.certificate.expires_on) if judge.certificate else None,
    }


def _metric_rows(result: JudgeResult | SliceResult) -> Iterator[tuple[object, ...]]:
    for metric, measured in result.metrics.items():
        gate = result.gates.get(metric)
        yield metric, *map(measured.to_dict().get, _INTERVAL), gate.status if gate else None
