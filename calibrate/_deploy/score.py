"""Score unlabelled samples with a certified judge, and queue for people what it must not decide.

A first pass over the samples checks them all before anything is paid for, and draws the spot
check. The second writes the output afresh from the reply store, which is all that resuming needs.
"""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any, cast

import numpy as np
import pandas as pd

from calibrate._certify.certificates import shown_columns
from calibrate._certify.generated_scope import real_question_warnings
from calibrate._certify.result import Result
from calibrate._check.earlier_rules import earlier_rule_cautions
from calibrate._deploy.data_shift import shares_differ, unlike_items
from calibrate._deploy.deployed_judge import DeployedJudge, ScoringRun, uniform_hash
from calibrate._deploy.load_judge import load_judge
from calibrate._deploy.score_files import SUMMARY_FILE, ScoreFiles, sole_writer
from calibrate.core.errors import InputError, StoppedError
from calibrate.core.messages import msg, quoting_data, sentences
from calibrate.core.text_files import write_text
from calibrate.data.options import RowFilter, TableSource, read_options
from calibrate.data.schema.samples import iter_samples
from calibrate.judges.interface import Sample
from calibrate.results.findings import Findings
from calibrate.results.result_file import to_json
from calibrate.results.score import ScoreSummary
from calibrate.results.sources import ResultSource, findings_of
from calibrate.results.study import StudyResult
from calibrate.runner.run_state import Progress, ProgressCallback, RunOptions
from calibrate.runner.runner import Runner
from calibrate.runner.session import RESUME
from calibrate.runner.store import STORE_NAME, Store

CHUNK = 2000

_MAX_COMPARED = 1000
UNLIKE = msg(
    "These items are unlike those that it was certified on, so its certificate may not hold."
)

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
    rows: RowFilter | None = None,
    records: str | None = None,
    progress: ProgressCallback | None = None,
    notify: Callable[[str], None] = _log.warning,
) -> dict[str, Any]:
    """Run a judge as it was certified, on samples that need no labels.

    Args:
        result: The study's result, or its folder.
        samples: The samples to score, as a path or a DataFrame.
        study: The study file that defines the judge.
        judge: The judge's name.
        out: The folder for `verdicts.csv`, `queue.csv` (the samples for people to label),
            `score.json` and the stored replies.
        spot_check: How many random samples join the escalated ones in the queue.
        allow_uncertified: Run an uncertified, expired or changed judge, and mark the output.
        budget: The most to spend on calls, in the currency of the judges' prices.
        batch: Ask through the provider's batch service.
        wait: With `batch`, wait for the replies. If false, call again to collect them.
        columns: Our name for a column and yours, such as `{"id": "qid"}`. Unset, the study's.
        encoding: The encoding of a text file, such as `"gbk"`. Unset, it is detected.
        sheet: The sheet to read in an xlsx workbook.
        rows: Read only the rows with these values, such as `{"source": "EVAL"}`.
        records: Where a JSON file keeps its list of records, such as `results.results`.
        progress: Called after each chunk of samples, with how many are done.
        notify: Called with each warning about the certificate or the samples, before any call.

    Returns:
        The content of `score.json`: counts of items, verdicts and failures, usage and warnings.

    Raises:
        NotCertifiedError: The judge may not run unattended.
        InputError: A file cannot be read, or the samples lack a column that the judge needs.
        StoppedError: The run could not finish. The same call resumes it.

    Examples:
        >>> summary = calibrate.score(
        ...     calibrate.run("judges/starter.yaml"),
        ...     "human_labels/starter/samples.jsonl",
        ...     study="judges/starter.yaml",
        ...     judge="word-overlap",
        ...     out="reports/scored",
        ...     spot_check=20,
        ...     allow_uncertified=True,  # No starter judge is good enough to certify.
        ... )
        >>> summary["certified"], summary["spot_check"]
        (False, 20)
    """
    if spot_check < 0:
        raise InputError(
            msg("--spot-check counts items, so it cannot be {count}.", count=spot_check)
        )
    options = RunOptions(budget=budget, batch=batch, wait=wait)
    options.check()
    findings, folder = findings_of(result), Path(out).expanduser()
    deployed = load_judge(
        Result(findings), study=study, judge=judge, allow_uncertified=allow_uncertified
    )
    columns_there = columns or deployed.options.columns
    reading = read_options(
        columns=columns_there, encoding=encoding, sheet=sheet, rows=rows, records=records
    )
    stream = _Stream(samples, replace(deployed, options=reading))
    try:
        first_pass = _first_pass(stream, spot_check)
        warnings = [
            *earlier_rule_cautions(findings.result.judge(judge)),
            *real_question_warnings(findings.result.judge(judge), first_pass.compared),
            *first_pass.warnings,
            *shift_warnings(findings, judge, first_pass.compared),
        ]
        for warning in warnings:
            notify(warning)
        report = progress or (lambda _: None)
        with (
            sole_writer(folder),
            pool_replies(findings, Path(study).expanduser()) as pool,
            Store(folder / STORE_NAME, pool) as store,
            Runner(deployed.running, store, options) as runner,
        ):
            run = ScoringRun(deployed, runner, deployed.always_asked(judge) if batch else ())
            if batch:
                # One submission for the whole file: a batch for each chunk could take a day each.
                runner.ask(cast(Sequence[Sample], stream), run.answered)
                runner.raise_if_stopped()
            shown = set().union(*map(shown_columns, deployed.profiles.values()))
            constants = _constant_columns(findings, deployed)
            files = ScoreFiles(folder, first_pass.columns, constants, shown)
            for chunk in stream.chunks():
                drawn = uniform_hash(chunk["id"], "spot check") <= first_pass.max_hash
                files.add(chunk, run.judge(chunk), drawn)
                report(Progress(judge, files.counts["items"], first_pass.items))
            summary = _summary(findings.result, run, files, warnings).to_dict()
            write_text(folder / SUMMARY_FILE, to_json(summary))
            return summary
    except KeyboardInterrupt:
        raise StoppedError(msg("interrupted. {resume}", resume=RESUME)) from None


def pool_replies(findings: Findings, study: Path) -> AbstractContextManager[Store | None]:
    """A queue's pool was judged already. After a fresh round, those replies are out of date."""
    path, result = study.parent / STORE_NAME, findings.result
    return Store(path) if result.queue and not result.round and path.exists() else nullcontext()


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
class _FirstPass:
    items: int
    columns: list[str]
    max_hash: float
    """The spot check is the items whose hash is at most this."""
    compared: pd.DataFrame
    """A random sample, to compare with the tested items."""
    warnings: list[str]


def _first_pass(stream: _Stream, spot_check: int) -> _FirstPass:
    items, columns, warnings = 0, dict[str, None](), list[str]()
    lowest, compared = np.empty(0), pd.DataFrame()
    for chunk in stream.chunks():
        stream.deployed.check(chunk)
        items += len(chunk)
        columns |= dict.fromkeys(chunk.columns)
        warnings = [*warnings, *chunk.attrs["warnings"]][:10]
        hashes = uniform_hash(chunk["id"], "spot check")
        lowest = np.sort(np.append(lowest, hashes))[:spot_check]
        compared = pd.concat([compared, chunk.set_axis(hashes)]).sort_index()[:_MAX_COMPARED]
    return _FirstPass(items, list(columns), lowest.max(initial=-1), compared, warnings)


def shift_warnings(findings: Findings, judge: str, compared: pd.DataFrame) -> list[str]:
    samples, look = findings.dataset.samples, findings.dataset.look
    # A queue's items are chosen for being hard; its pool is what stands for the traffic.
    tested = (
        samples[samples["id"].isin(look.queue.pool)]
        if look
        else samples.iloc[findings.labelled.test.rows]
    )
    tested, compared = (
        each.iloc[np.argsort(uniform_hash(each["id"], "compared"))[:_MAX_COMPARED]]
        for each in (tested, compared)
    )
    signs = list(unlike_items(tested, compared, list(findings.result.judge(judge).slices)))
    return [quoting_data(sentences(UNLIKE, *signs))] if signs else []


def _constant_columns(findings: Findings, deployed: DeployedJudge) -> dict[str, str]:
    """The constant columns that let `calibrate estimate` read the verdicts as they stand."""
    rubrics = {profile.factors["rubric"] for profile in deployed.profiles.values()}
    return {"rubric": "+".join(sorted(rubrics)), "scale": str(findings.result.decision_scale)}


def _summary(
    result: StudyResult, run: ScoringRun, files: ScoreFiles, warnings: list[str]
) -> ScoreSummary:
    deployed, counts = run.deployed, files.counts
    tested = result.judge(deployed.name)
    profiles = [run.runner.profile(name) for name in deployed.asked]
    warnings = [*warnings, *(warning for profile in profiles for warning in profile.warnings)]
    if tested.unattended and deployed.min_confidence:
        usual, now = 1 - tested.unattended.share, counts["escalated"] / counts["items"]
        if shares_differ(usual, tested.items, now, counts["items"]):
            warnings.append(
                sentences(
                    UNLIKE,
                    msg(
                        "It escalates {now:.0%} of them, and {usual:.0%} of those.",
                        now=now,
                        usual=usual,
                    ),
                )
            )
    aside = files.finish()
    return ScoreSummary(
        judge=deployed.name,
        certified=not run.objections,
        objections=run.objections,
        min_confidence=deployed.min_confidence,
        **counts,
        verdicts=dict(sorted(files.verdicts.items())),
        failures=dict(sorted(files.failures.items())),
        usage={profile.name: profile.usage for profile in profiles if profile.usage},
        warnings=warnings,
        set_aside=str(aside) if aside else None,
    )
