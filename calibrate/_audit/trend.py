"""Each judge's figures over a series of results."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from calibrate.metrics.registry import is_bias


@dataclass(frozen=True)
class Point:
    """One result of the series."""

    name: str
    summary: Mapping[str, Any]


Trend = Mapping[str, list[dict[str, Any]]]


def trend(points: Sequence[Point], judges: Iterable[str]) -> Trend:
    """For each judge, its decision and figures in every result that has it, oldest first."""
    return {
        judge: [
            {
                "result": point.name,
                "items": entry["items"],
                "decision": entry["decision"],
                "metrics": {
                    name: {key: figure[key] for key in ("estimate", "low", "high", "n")}
                    for name, figure in entry["metrics"].items()
                    if (name in ("agreement", "kappa") or is_bias(name))
                    and figure["estimate"] is not None
                },
            }
            for point in points
            if (entry := point.summary["judges"].get(judge))
        ]
        for judge in judges
    }
