"""Score unlabelled samples with a certified judge, and queue for people what it must not decide.

A first pass over the samples checks them all before anything is paid for, and draws the spot
check. The second writes the output afresh from the reply store, which is all that resuming needs.
"""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any, cast

import numpy as np
import pandas as pd

from calibrate._certify.result import Result
from calibrate._deploy.data_shift import shares_differ, unlike_items
from calibrate._deploy.deployed_judge import DeployedJudge, Shift, lots
from calibrate._deploy.load_judge import load_judge
from calibrate._deploy.score_files import SUMMARY_FILE, ScoreFiles, sole_writer
from calibrate.core.errors import InputError, StoppedError
from calibrate.core.text_files import write_text
from calibrate.data.options import TableSource, read_options
from calibrate.data.schema.samples import iter_samples
from calibrate.judges.interface import Sample
from calibrate.metrics.items import decision_scale, labelled_items
from calibrate.results.findings import Findings
from calibrate.results.result_file import to_json
from calibrate.results.sources import ResultSource, findings_of
from calibrate.runner.run_state import Progress, ProgressCallback, RunOptions
from calibrate.runner.runner import Runner
from calibrate.runner.session import RESUME
from calibrate.runner.store import STORE_NAME, Store

SCORE_FORMAT = 1
CHUNK = 2000

_COMPARED = 1000
_UNLIKE = "These items are unlike those that it was certified on, so its certificate may not hold."

_log = logging.getLogger("calibrate")


def score(
    result: ResultSource,
    samples: TableSource,
    *,
    study: str | PathLike[str],
    judge: str,
    out: str | PathLike[str],
    spot_check: int = 200,
    allow_uncertified: bool = False,
    budget: float | None = None,
    batch: bool = False,
    wait: bool = True,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    progress: ProgressCallback | None = None,
    notify: Callable[[str], None] = _log.warning,
) -> dict[str, Any]:
    """Run a judge as it was certified, and return the content of the `score.json` that it writes.

    `out` gets `verdicts.csv`, and `queue.csv` with the escalated samples and `spot_check` random
    ones. The judge is checked as by `load_judge`; the other options are those of `run`. A run that
    cannot finish raises `StoppedError`, and the same call resumes it.
    """
    if spot_check < 0:
        raise InputError(f"--spot-check counts items, so it cannot be {spot_check}.")
    if budget is not None and not 0 <= budget < np.inf:
        raise InputError(f"--budget takes an amount of money, and got {budget}.")
    findings, folder = findings_of(result), Path(out)
    deployed = load_judge(
        Result(findings), study=study, judge=judge, allow_uncertified=allow_uncertified
    )
    columns_there = columns or deployed.options.columns
    reading = read_options(columns=columns_there, encoding=encoding, sheet=sheet)
    stream = _Stream(samples, replace(deployed, options=reading))
    try:
        survey = _survey(stream, spot_check)
        warnings = [*survey.warnings, *_drift(findings, judge, survey.compared)]
        for warning in warnings:
            notify(warning)
        report = progress or (lambda _: None)
        options = RunOptions(budget=budget, batch=batch, wait=wait)
        with (
            sole_writer(folder),
            Store(folder / STORE_NAME) as store,
            Runner(deployed.running, store, options) as runner,
        ):
            shift = Shift(deployed, runner, deployed.always_asked(judge) if batch else ())
            if batch:
                # One submission for the whole file: a batch for each chunk could take a day each.
                runner.ask(cast(Sequence[Sample], stream), shift.answered)
                runner.raise_if_stopped()
            files = ScoreFiles(folder, survey.columns, _about(findings, deployed))
            for chunk in stream.chunks():
                drawn = lots(chunk["id"], "spot check") <= survey.last_drawn
                files.add(chunk, shift.judge(chunk), drawn)
                report(Progress(judge, files.counts["items"], survey.items))
            summary = _summary(findings, shift, files, warnings)
            write_text(folder / SUMMARY_FILE, to_json(summary))
            return summary
    except KeyboardInterrupt:
        raise StoppedError(f"interrupted. {RESUME}") from None


@dataclass(frozen=True)
class _Stream:
    """Samples that are read again each time, and never held whole."""

    source: TableSource
    deployed: DeployedJudge

    def chunks(self) -> Iterator[pd.DataFrame]:
        return iter_samples(self.source, self.deployed.options, CHUNK)

    def __iter__(self) -> Iterator[Sample]:
        for chunk in self.chunks():
            yield from self.deployed.shown(chunk)


@dataclass(frozen=True)
class _Survey:
    items: int
    columns: list[str]
    last_drawn: float
    """The items whose lot is no higher make the spot check."""
    compared: pd.DataFrame
    warnings: list[str]


def _survey(stream: _Stream, spot_check: int) -> _Survey:
    items, columns, warnings = 0, dict[str, None](), list[str]()
    lowest, compared = np.empty(0), pd.DataFrame()
    for chunk in stream.chunks():
        stream.deployed.check(chunk)
        items += len(chunk)
        columns |= dict.fromkeys(chunk.columns)
        warnings = [*warnings, *chunk.attrs["warnings"]][:10]
        lot = lots(chunk["id"], "spot check")
        lowest = np.sort(np.append(lowest, lot))[:spot_check]
        compared = pd.concat([compared, chunk.set_axis(lot)]).sort_index()[:_COMPARED]
    return _Survey(items, list(columns), lowest.max(initial=-1), compared, warnings)


def _drift(findings: Findings, judge: str, compared: pd.DataFrame) -> list[str]:
    tested = findings.dataset.samples.iloc[labelled_items(findings.dataset).test.rows]
    tested = tested.iloc[np.argsort(lots(tested["id"], "compared"))[:_COMPARED]]
    signs = list(unlike_items(tested, compared, findings.summary["judges"][judge]["slices"]))
    return [" ".join([_UNLIKE, *signs])] if signs else []


def _about(findings: Findings, deployed: DeployedJudge) -> dict[str, str]:
    """The constant columns that let `calibrate estimate` read the verdicts as they stand."""
    rubrics = {profile.factors["rubric"] for profile in deployed.profiles.values()}
    return {"rubric": "+".join(sorted(rubrics)), "scale": str(decision_scale(findings.dataset))}


def _summary(
    findings: Findings, shift: Shift, files: ScoreFiles, warnings: list[str]
) -> dict[str, Any]:
    deployed, counts = shift.deployed, files.counts
    entry = findings.summary["judges"][deployed.name]
    profiles = [shift.runner.profile(name) for name in deployed.asked]
    later = [warning for profile in profiles for warning in profile.warnings]
    usual = 1 - entry["unattended"]["share"] if deployed.min_confidence else 0.0
    escalated = counts["escalated"] / counts["items"]
    if deployed.min_confidence and shares_differ(usual, entry["items"], escalated, counts["items"]):
        later.append(f"{_UNLIKE} It escalates {escalated:.0%} of them, and {usual:.0%} of those.")
    aside = files.finish()
    return {
        "format": SCORE_FORMAT,
        "judge": deployed.name,
        "certified": not shift.objections,
        "objections": shift.objections,
        "min_confidence": deployed.min_confidence,
        **counts,
        "verdicts": dict(sorted(files.verdicts.items())),
        "failures": dict(sorted(files.failures.items())),
        "usage": {p.name: p.usage.model_dump() for p in profiles if p.usage},
        "warnings": [*warnings, *later],
        "set_aside": aside and str(aside),
    }
