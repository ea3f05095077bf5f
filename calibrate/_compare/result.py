"""The answers of `calibrate.compare`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from calibrate._compare.head_to_head import HeadToHead
from calibrate.report.sheets.compare import compare_sheet, setting_differences
from calibrate.report.sheets.factors import by_factor, factor_sheet
from calibrate.report.sheets.sheet import Sheet
from calibrate.report.shown import Shown
from calibrate.results.changes import rubric_diff
from calibrate.results.factors import FactorEffect


@dataclass(frozen=True, repr=False, eq=False)
class Comparison(Shown):
    """Judge A against judge B."""

    _found: HeadToHead
    _summary: Mapping[str, Any]

    @property
    def winner(self) -> str | None:
        """The judge that clearly agrees more with people, or None."""
        return self._found.winner

    @property
    def labels_needed(self) -> int | None:
        """With no winner, how many more labelled items would settle it at these rates."""
        return self._found.labels_needed

    @property
    def fixed(self) -> pd.DataFrame:
        """The items that B gets right and A wrong, with both explanations."""
        return self._found.fixed.copy()

    @property
    def broken(self) -> pd.DataFrame:
        """The items that A gets right and B wrong, with both explanations."""
        return self._found.broken.copy()

    def sheet(self, *, text: bool = True) -> Sheet:
        return compare_sheet(self._found, self._summary, text=text)

    def _content(self) -> dict[str, Any]:
        found = self._found
        a, b = found.a.judge, found.b.judge
        return {
            "a": a.name,
            "b": b.name,
            "items": len(found.a.items),
            "confidence": self._summary["policy"]["confidence"],
            "winner": found.winner,
            "labels_needed": found.labels_needed,
            "differences": {name: c.difference.to_dict() for name, c in found.changes.items()},
            "estimates": {name: {"a": c.first, "b": c.second} for name, c in found.changes.items()},
            "clearly_worse": found.clearly_worse(),
            "cost_per_1000": found.cost(),
            "settings": {name: {"a": x, "b": y} for name, x, y in setting_differences(found)},
            "rubric_diff": rubric_diff(a.configuration, b.configuration),
            "listed_from": found.listed_from,
            "fixed": _records(found.fixed),
            "broken": _records(found.broken),
            "warnings": found.warnings,
        }


@dataclass(frozen=True, repr=False)
class FactorComparison(Shown):
    """What each factor of a grid does to agreement."""

    _effects: tuple[FactorEffect, ...]
    _unmatched: tuple[str, ...]
    _confidence: float

    def sheet(self, *, text: bool = True) -> Sheet:
        return factor_sheet(self._effects, self._unmatched, self._confidence)

    def _content(self) -> dict[str, Any]:
        return {
            "confidence": self._confidence,
            "comparisons": self._effects[0].comparisons,
            "factors": {
                factor: [effect.to_dict() for effect in effects]
                for factor, effects in by_factor(self._effects).items()
            },
            "unmatched": self._unmatched,
        }


def _records(items: pd.DataFrame) -> list[dict[Any, Any]]:
    said = [f"{name}_{side}" for side in "ab" for name in ("verdict", "order", "explanation")]
    listed = items[["id", "label", *said]].astype(object)
    return listed.where(listed.notna(), None).to_dict("records")
