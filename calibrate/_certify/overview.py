"""What users hold of a study with several criteria."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, NoReturn

import pandas as pd

from calibrate._certify.result import Result, today
from calibrate.core.errors import CalibrateError, InputError, suggest
from calibrate.core.messages import listed, msg, parse_language
from calibrate.report.html.overview import render_overview
from calibrate.report.overview import Glance
from calibrate.report.page_file import write_page
from calibrate.report.subject import Subject
from calibrate.results.findings import Findings
from calibrate.results.folder import save_overview
from calibrate.results.result_file import criteria_in, to_json


class Overview(Mapping[str, Result]):
    """A `Result` for each criterion, by its name. In Jupyter it shows itself as a table.

    `run` and `certify` return one where there are `criteria`.

    Examples:
        >>> import pandas as pd
        >>> sheet = pd.DataFrame({"kind": ["pass", "fail"] * 100, "answer": "Five days."})
        >>> sheet["clear"] = ["pass"] * 100 + ["fail"] * 100
        >>> sheet = sheet.assign(gpt_kind=sheet["kind"], gpt_clear="pass")
        >>> overview = calibrate.certify(sheet, judge="gpt")
        >>> overview.recommended
        {'kind': 'gpt', 'clear': None}
        >>> overview["kind"].certified
        ['gpt']
    """

    def __init__(self, results: Mapping[str, Result], folder: Path | None = None) -> None:
        self._results = dict(results)
        self.folder = folder
        """Where it was last saved, or loaded from."""
        self.set_aside: Path | None = None
        """Where the last save put a single result that the folder held."""

    @classmethod
    def load(cls, folder: str | PathLike[str]) -> "Overview":
        """Open a folder that holds a result for each criterion.

        Args:
            folder: The folder that has overview.json in it.
        """
        path = Path(folder).expanduser()
        if not (names := criteria_in(path)):
            raise InputError(msg("{path} holds no overview of several criteria.", path=path))
        return cls({name: Result.load(path / name) for name in names}, path)

    @property
    def certified(self) -> dict[str, list[str]]:
        """The criteria on which some judge was certified on all items, with those judges."""
        return {name: result.certified for name, result in self.items() if result.certified}

    @property
    def recommended(self) -> dict[str, str | None]:
        """For each criterion, the judge that may decide all items; None where there is none."""
        summaries = self.glance.summary.criteria.items()
        return {name: each.use if each.share == 1 else None for name, each in summaries}

    @property
    def glance(self) -> Glance:
        """For the lab's own use; its shape may change."""
        return self._glance(text=True)

    def _glance(self, *, text: bool) -> Glance:
        return Glance(
            {name: Subject.of(today(one), one.folder, text=text) for name, one in self.items()}
        )

    @property
    def findings(self) -> NoReturn:
        """Calls that take one result ask for this."""
        raise InputError(
            msg(
                "This is an overview of several criteria: {names}. Give the result of one, such "
                "as overview['{name}'].",
                names=listed(self),
                name=next(iter(self)),
            )
        )

    def to_dict(self) -> dict[str, Any]:
        """The content of overview.json."""
        content: dict[str, Any] = json.loads(to_json(self.glance.summary.to_dict()))
        return content

    def to_frame(self) -> pd.DataFrame:
        """A row for each criterion and judge: its decision, and the estimate of each metric."""
        frames = {name: result.to_frame() for name, result in self.items()}
        return pd.concat(frames, names=["criterion"])

    def to_html(self, *, language: str = "en", text: bool = True) -> str:
        """The overview as one page. Its links lead to the reports in the folders beside it.

        Args:
            language: `en` or `zh`.
            text: With False, the page quotes no sample and no reply.
        """
        return render_overview(self._glance(text=text), parse_language(language), text=text)

    def save_html(
        self, path: str | PathLike[str], *, language: str = "en", text: bool = True
    ) -> None:
        """Write the overview's page, and each criterion's report in a folder named like the page.

        Args:
            path: The page's file, which may exist only if it is a page.
            language: `en` or `zh`.
            text: With False, no page quotes a sample or a reply, so that they can be shared.
        """
        file = Path(path).expanduser()
        beside = f"{file.stem}_files"
        page = render_overview(
            self._glance(text=text), parse_language(language), text=text, under=beside
        )
        write_page(file, page)
        for name, result in self.items():
            result.save_html(
                file.parent / beside / name / "report.html", language=language, text=text
            )

    def save(self, folder: str | PathLike[str], *, language: str = "en", text: bool = True) -> None:
        """Write report.html and overview.json, and each result in a folder of its name.

        Args:
            folder: Where to write. Different results that are there move to `earlier/`.
            language: `en` or `zh`.
            text: With False, no report.html quotes a sample or a reply. The other files still may.
        """
        path = Path(folder).expanduser()
        for name, result in self.items():
            result.save(path / name, language=language, text=text)
        self._save_own(path, language, text)

    def _save_own(self, folder: Path, language: str, text: bool) -> None:
        page = self.to_html(language=language, text=text)
        self.set_aside = save_overview(to_json(self.to_dict()), page, folder)
        self.folder = folder

    def __getitem__(self, criterion: str) -> Result:
        if criterion not in self._results:
            raise KeyError(f"{criterion}. {suggest(str(criterion), self)}")
        return self._results[criterion]

    def __iter__(self) -> Iterator[str]:
        return iter(self._results)

    def __len__(self) -> int:
        return len(self._results)

    def __repr__(self) -> str:
        return f"Overview(recommended={self.recommended})"

    def _repr_html_(self) -> str:
        summaries = self.glance.summary.criteria.items()
        rows = {
            name: {"use": each.use or "-"} | {n: judge.status for n, judge in each.judges.items()}
            for name, each in summaries
        }
        return pd.DataFrame.from_dict(rows, orient="index").to_html(na_rep="-")


def saved_overview(
    results: Mapping[str, Result], out: str | PathLike[str] | None, language: str, text: bool
) -> Overview:
    """The overview of results that are in their folders under `out` already."""
    overview = Overview(results)
    if out is not None:
        overview._save_own(Path(out).expanduser(), language, text)
    return overview


@contextmanager
def overview_kept_true(
    out: str | PathLike[str] | None, language: str, text: bool
) -> Iterator[None]:
    """Where work stops after some results were replaced, the old overview must not outlive them."""
    try:
        yield
    except CalibrateError:
        if out is not None:
            with suppress(InputError):
                saved_overview(Overview.load(out), out, language, text)
        raise


def folder_for(
    out: str | PathLike[str] | None, criterion: str | None
) -> str | PathLike[str] | None:
    return Path(out, criterion) if out is not None and criterion else out


def as_criterion(findings: Findings, criterion: str | None, twins: Sequence[str]) -> Findings:
    """`twins` are the other criteria that have the same labels."""
    if criterion is None:
        return findings
    notice = msg(
        "Its labels are all but the same as those of {names}, so these count as one question, and "
        "share one error budget.",
        names=listed(twins),
    )
    warnings = [*findings.result.warnings, *([notice] if twins else [])]
    named = findings.result.model_copy(update={"criterion": criterion, "warnings": warnings})
    return replace(findings, result=named)
