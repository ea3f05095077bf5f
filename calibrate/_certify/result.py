"""The result that users hold."""

import json
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from calibrate._check.validity import judge_entry
from calibrate.core.messages import parse_language
from calibrate.core.text_files import write_text
from calibrate.metrics.items import labelled_items
from calibrate.report import frames
from calibrate.report.disagreements import disagreement_frame
from calibrate.report.html.overview import render_in_notebook, slice_columns
from calibrate.report.standings import standings
from calibrate.results.findings import Findings
from calibrate.results.folder import load_findings, save_findings
from calibrate.results.result_file import to_json

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Result:
    """Every judge's figures and decision. In Jupyter it shows itself as a table."""

    def __init__(self, findings: Findings, folder: Path | None = None) -> None:
        self.findings = findings
        """For the lab's own use; its shape may change."""
        self.folder = folder
        """Where the result was last saved, or loaded from."""
        self.set_aside: Path | None = None
        """Where the last save put an earlier result that differed."""

    @classmethod
    def load(cls, folder: str | PathLike[str]) -> "Result":
        """Open a folder that `save`, `calibrate run` or `calibrate certify` wrote."""
        return cls(load_findings(Path(folder)), Path(folder))

    @property
    def certified(self) -> list[str]:
        """The names of the judges that were certified on all items."""
        judges = self.findings.summary["judges"]
        return [name for name, entry in judges.items() if entry["decision"] == "certified"]

    def to_dict(self) -> dict[str, Any]:
        """The content of result.json."""
        content: dict[str, Any] = json.loads(to_json(self.findings.summary))
        return content

    def to_frame(self) -> pd.DataFrame:
        """A row for each judge, best first: its decision, and the estimate of each figure."""
        return frames.judge_frame(self.findings.summary)

    def metrics(self) -> pd.DataFrame:
        """A row for each judge and figure, with its range and the status of its gate."""
        return frames.metric_frame(self.findings.summary)

    def slices(self) -> pd.DataFrame:
        """As `metrics`, for each value of each slice column."""
        return frames.slice_frame(self.findings.summary)

    def disagreements(self, judge: str | None = None) -> pd.DataFrame:
        """A row for each verdict that differs from the label. With a split, `dev` items only."""
        summary = self.findings.summary
        if judge is not None:
            judge_entry(summary, judge)
        names = list(summary["judges"]) if judge is None else [judge]
        return disagreement_frame(self.findings, labelled_items(self.findings.dataset), names)

    def figures(self, *, language: str = "en") -> dict[str, "Figure"]:
        """The report's charts as Matplotlib figures, by name."""
        from calibrate.report.charts.sections import draw_charts  # Matplotlib is slow to load.

        judges, items = standings(self.findings.summary), labelled_items(self.findings.dataset).test
        columns = slice_columns(judges)
        return {
            **draw_charts(self.findings, judges, items, columns, parse_language(language)).by_name()
        }

    def to_html(self, *, language: str = "en", text: bool = True) -> str:
        """The report, in `en` or `zh`. With `text=False` it quotes no sample and no reply."""
        from calibrate.report.html.page import render_report  # Matplotlib is slow to load.

        return render_report(self.findings, parse_language(language), text=text)

    def save_html(
        self, path: str | PathLike[str], *, language: str = "en", text: bool = True
    ) -> None:
        """Write the report alone to a file."""
        write_text(Path(path).expanduser(), self.to_html(language=language, text=text))

    def save(self, folder: str | PathLike[str], *, language: str = "en", text: bool = True) -> None:
        """Write report.html, result.json and verdicts.csv. An earlier result is kept aside."""
        report = self.to_html(language=language, text=text)
        self.set_aside = save_findings(self.findings, report, Path(folder))
        self.folder = Path(folder)

    def __repr__(self) -> str:
        summary = self.findings.summary
        judges, items = len(summary["judges"]), summary["items"]
        return f"Result(judges={judges}, items={items}, certified={self.certified})"

    def _repr_html_(self) -> str:
        return render_in_notebook(self.findings)
