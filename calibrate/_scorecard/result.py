"""The answer of `calibrate.scorecard`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from calibrate.core.intervals import Interval, Measured
from calibrate.report.scorecard.answer import headline
from calibrate.report.scorecard.shown import ShownCard
from calibrate.results.scorecard import Card


@dataclass(frozen=True, repr=False)
class Scorecard(ShownCard):
    """Versions of a system against criteria. In Jupyter it shows itself."""

    _card: Card
    folder: Path
    set_aside: Path | None
    """Where the folder's earlier files were put, if someone had edited any."""

    @property
    def passed(self) -> bool:
        """Whether every gate that was asked for passed."""
        return self._card.passed

    def card(self, *, text: bool = True) -> Card:
        return self._card if text else self._card.without_text()

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return self._card.to_dict()

    def to_frame(self) -> pd.DataFrame:
        """A row for each figure: a version on a criterion, or on one of its slices or measures."""
        return pd.DataFrame(
            {
                "version": version,
                **row.model_dump(exclude={"figures"}),
                **_ends(figure.value, ("estimate", "low", "high")),
                **figure.model_dump(exclude={"value", "change"}),
                **_ends(
                    figure.change.difference if figure.change else None,
                    ("difference", "difference_low", "difference_high"),
                ),
            }
            for row in self._card.rows
            for version, figure in row.figures.items()
        )

    def __repr__(self) -> str:
        return f"<Scorecard: {headline(self._card)[1]}>"


def _ends(value: Measured | None, names: tuple[str, str, str]) -> dict[str, float]:
    if not isinstance(value, Interval):
        return dict.fromkeys(names, float("nan"))
    return dict(zip(names, (value.estimate, value.low, value.high), strict=True))
