"""The result that users hold."""

import json
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from calibrate._certify.factors import factor_effects
from calibrate._certify.planted import without_planted_text
from calibrate.core.messages import parse_language
from calibrate.ledger.file import read_ledger
from calibrate.ledger.links import linked_ledger, own_ledger
from calibrate.ledger.withdrawal import with_notices
from calibrate.report import frames
from calibrate.report.disagreements import disagreement_frame
from calibrate.report.html.page import (
    render_in_notebook,
    render_report,
    render_waiting,
    slice_columns,
)
from calibrate.report.page_file import write_page
from calibrate.report.standings import standings
from calibrate.report.subject import Subject
from calibrate.results.findings import Findings
from calibrate.results.folder import load_findings, save_findings
from calibrate.results.result_file import result_folder, to_json

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Result:
    """Every judge's metrics and decision. In Jupyter it shows itself as a table.

    `run` and `certify` return one, and `Result.load` opens one that was saved.

    Examples:
        >>> result = calibrate.run("judges/starter.yaml")
        >>> list(result.metrics().columns)
        ['judge', 'metric', 'estimate', 'low', 'high', 'n', 'gate']
        >>> result.save("for-review", text=False)
        >>> calibrate.Result.load("for-review").certified == result.certified
        True
    """

    def __init__(self, findings: Findings, folder: Path | None = None) -> None:
        self.findings = findings
        """For the lab's own use; its shape may change."""
        self.folder = folder
        """Where the result was last saved, or loaded from."""
        self.set_aside: Path | None = None
        """Where the last save put an earlier result that differed."""

    @classmethod
    def load(cls, folder: str | PathLike[str]) -> "Result":
        """Open a folder that `save`, `calibrate run` or `calibrate certify` wrote.

        Args:
            folder: The result's folder, or the result.json in it.
        """
        path = Path(folder).expanduser()
        return cls(load_findings(path), result_folder(path))

    @property
    def certified(self) -> list[str]:
        """The names of the judges that were certified on all items."""
        return [name for name, judge in self.findings.result.judges.items() if judge.certified]

    def to_dict(self) -> dict[str, Any]:
        """The content of result.json."""
        content: dict[str, Any] = json.loads(to_json(self.findings.result.to_dict()))
        return content

    def to_frame(self) -> pd.DataFrame:
        """A row for each judge, best first: its decision, and the estimate of each metric."""
        return frames.judge_frame(self.findings.result)

    def metrics(self) -> pd.DataFrame:
        """A row for each judge and metric, with its interval and the status of its gate."""
        return frames.metric_frame(self.findings.result)

    def slices(self) -> pd.DataFrame:
        """As `metrics`, for each value of each slice column."""
        return frames.slice_frame(self.findings.result)

    def disagreements(self, judge: str | None = None) -> pd.DataFrame:
        """A row for each verdict that differs from the label.

        Where `dev` items have labels, only those are listed. Otherwise these are test items: if you
        change a judge after reading them, certify it on other items.

        Args:
            judge: The name of the one judge to list. By default, all are listed.
        """
        study = self.findings.result
        if judge is not None:
            study.judge(judge)  # It refuses an unknown name.
        return disagreement_frame(self.findings, list(study.judges) if judge is None else [judge])

    def figures(self, *, language: str = "en") -> dict[str, "Figure"]:
        """The report's charts as Matplotlib figures, by name.

        Args:
            language: `en` or `zh`.
        """
        from calibrate.report.charts.sections import draw_charts  # Matplotlib is slow to load.

        findings, spoken = self.findings, parse_language(language)
        judges, effects = standings(findings.result), factor_effects(findings)
        return {**draw_charts(findings, judges, effects, slice_columns(judges), spoken).by_name()}

    def to_html(self, *, language: str = "en", text: bool = True) -> str:
        """The report, as one page that loads nothing from outside.

        Args:
            language: `en` or `zh`.
            text: With False, the report quotes no sample and no reply, so that it can be shared.
        """
        return Result(today(self))._page(self.folder, language, text)

    def _page(self, folder: Path | None, language: str, text: bool) -> str:
        findings, spoken = self.findings, parse_language(language)
        subject = Subject.of(findings, folder, text=text)
        if findings.result.waiting:
            return render_waiting(subject, spoken, text=text)
        return render_report(findings, subject, factor_effects(findings), spoken, text=text)

    def save_html(
        self, path: str | PathLike[str], *, language: str = "en", text: bool = True
    ) -> None:
        """Write the report alone to a file.

        Args:
            path: The file, which may exist only if it is a page.
            language: `en` or `zh`.
            text: With False, the report quotes no sample and no reply, so that it can be shared.
        """
        write_page(Path(path).expanduser(), self.to_html(language=language, text=text))

    def save(self, folder: str | PathLike[str], *, language: str = "en", text: bool = True) -> None:
        """Write report.html, result.json and verdicts.csv.

        Args:
            folder: Where to write. A different result that is there moves to `earlier/` in it.
            language: `en` or `zh`.
            text: With False, report.html quotes no sample and no reply. The other files still may.
        """
        path = Path(folder).expanduser()
        report = self._page(path, language, text)
        findings = self.findings if text else without_planted_text(self.findings)
        self.set_aside = save_findings(findings, report, path)
        self.folder = path

    def __repr__(self) -> str:
        judges, items = len(self.findings.result.judges), self.findings.result.items
        return f"Result(judges={judges}, items={items}, certified={self.certified})"

    def _repr_html_(self) -> str:
        return render_in_notebook(Subject.of(today(self), self.folder))


def today(result: Result) -> Findings:
    """With any withdrawal since it was saved: whatever is shown says which judge may run."""
    ledger = read_ledger(*filter(None, {own_ledger(result), linked_ledger(result)}))
    return replace(result.findings, result=with_notices(result.findings.result, ledger))


def saved_result(
    findings: Findings, out: str | PathLike[str] | None, language: str, text: bool
) -> Result:
    """The result, saved in `out` if that is given."""
    result = Result(findings if text else without_planted_text(findings))
    if out is not None:
        result.save(out, language=language, text=text)
    return result
