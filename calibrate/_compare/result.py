"""The answers of `calibrate.compare`."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from calibrate.report.sheets.compare import compare_sheet
from calibrate.report.sheets.factors import factor_sheet
from calibrate.report.sheets.sheet import Sheet
from calibrate.report.shown import Shown
from calibrate.results.comparison import ComparisonResult, FactorsResult


@dataclass(frozen=True, repr=False, eq=False)
class Comparison(Shown):
    """Judge A against judge B."""

    _found: ComparisonResult

    @property
    def winner(self) -> str | None:
        """The judge that clearly agrees more with people (on grades, within one), or None."""
        return self._found.winner

    @property
    def labels_needed(self) -> int | None:
        """With no winner, how many more labelled items would settle it at these rates."""
        return self._found.labels_needed

    @property
    def fixed(self) -> pd.DataFrame:
        """The items on which B does better than A. `in_part`: B is still wrong in some call."""
        return self._found.fixed.copy()

    @property
    def broken(self) -> pd.DataFrame:
        """The items on which B does worse than A. `in_part`: A too was wrong in some call."""
        return self._found.broken.copy()

    def sheet(self, *, text: bool = True) -> Sheet:
        return compare_sheet(self._found, text=text)

    def _content(self) -> dict[str, Any]:
        return self._found.to_dict()


@dataclass(frozen=True, repr=False)
class FactorComparison(Shown):
    """What each factor of a grid does to agreement."""

    _found: FactorsResult

    def sheet(self, *, text: bool = True) -> Sheet:
        return factor_sheet(self._found)

    def _content(self) -> dict[str, Any]:
        return self._found.to_dict()
