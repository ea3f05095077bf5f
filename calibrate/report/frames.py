"""A result as DataFrames."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from calibrate.report.standings import Entry, standings

_FIGURE = ("estimate", "low", "high", "n")
_NUMBERS = dict.fromkeys(_FIGURE[:3], float)


def judge_frame(summary: Entry) -> pd.DataFrame:
    """A row for each judge, best first."""
    rows = [
        {
            "judge": judge.name,
            "decision": judge.entry["decision"],
            **{name: figure["estimate"] for name, figure in judge.entry["metrics"].items()},
            "failures": sum(judge.entry["failures"].values()),
            "labels_needed": judge.entry["labels_needed"],
            "unattended_share": (judge.entry["unattended"] or {}).get("share"),
            "cost_per_1000": judge.cost,
            "expires_on": (judge.certificate or {}).get("expires_on"),
        }
        for judge in standings(summary)
    ]
    frame = pd.DataFrame(rows).set_index("judge")
    kinds = {"decision": "str", "failures": "int64", "labels_needed": "Int64", "expires_on": "str"}
    return frame.astype(dict.fromkeys(frame.columns, "float64") | kinds)


def metric_frame(summary: Entry) -> pd.DataFrame:
    """A row for each judge and figure."""
    rows = [(judge.name, *row) for judge in standings(summary) for row in _figures(judge.entry)]
    return pd.DataFrame(rows, columns=["judge", "metric", *_FIGURE, "gate"]).astype(_NUMBERS)


def slice_frame(summary: Entry) -> pd.DataFrame:
    """A row for each judge, slice and figure."""
    rows = [
        (judge.name, column, value, *row)
        for judge in standings(summary)
        for column, parts in judge.entry["slices"].items()
        for value, part in parts.items()
        for row in _figures(part)
    ]
    columns = ["judge", "column", "value", "metric", *_FIGURE, "gate"]
    return pd.DataFrame(rows, columns=columns).astype(_NUMBERS)


def _figures(entry: Entry) -> Iterator[tuple[Any, ...]]:
    for metric, figure in entry["metrics"].items():
        yield metric, *(figure[key] for key in _FIGURE), entry["gates"].get(metric)
