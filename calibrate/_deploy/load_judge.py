"""From a result and its study to the judge that may run, or the reasons why it may not."""

from collections.abc import Iterable, Iterator, Mapping
from os import PathLike
from typing import Any

import pandas as pd

from calibrate._certify.certificates import answering_models
from calibrate._check.changes import changes_since
from calibrate._check.validity import certificate_of, judge_entry, objections
from calibrate._deploy.deployed_judge import DeployedJudge, refusal
from calibrate.core.errors import InputError, suggest
from calibrate.core.records import ConfidenceSource
from calibrate.core.scales import Scale
from calibrate.data.options import ReadOptions
from calibrate.ensembles.recipe import Combination
from calibrate.judges.config import JudgeConfig
from calibrate.judges.registry import profile_of
from calibrate.metrics.calls import calls_by_judge
from calibrate.metrics.confidence import confidence_source
from calibrate.results.findings import Findings
from calibrate.results.sources import ResultSource, findings_of
from calibrate.rubrics.rubric import load_rubric
from calibrate.rubrics.samples import texts_of
from calibrate.study.load import Study, load_study


def load_judge(
    result: ResultSource,
    *,
    study: str | PathLike[str],
    judge: str,
    allow_uncertified: bool = False,
) -> DeployedJudge:
    """A certified judge as a picklable function from a DataFrame of samples to their verdicts.

    `result` is a result or its folder, and `study` the file that defines the judge. One that is
    uncertified, expired or changed raises `NotCertifiedError`; with `allow_uncertified` it runs,
    and every row says `certified` false.
    """
    findings = findings_of(result)
    summary, loaded = findings.summary, load_study(study)
    entry, certificate = judge_entry(summary, judge), certificate_of(summary, judge)
    recipes = {each.name: each for each in loaded.combined}
    parts = list(_parts(judge, recipes))
    _check_can_run(loaded, parts, recipes)
    asked = {config.name: config for config in loaded.judges if config.name in parts}
    combined = {name: recipe for name, recipe in recipes.items() if name in parts}
    profiles = {name: profile_of(config) for name, config in asked.items()}
    against = objections(findings.result.judge(judge), allow_escalation=True)
    if certificate:
        against += changes_since(certificate, loaded, judge, findings)
    if against and not allow_uncertified:
        raise refusal(judge, against)
    tested, shown = findings.dataset.labelled_samples, _shown_columns(asked.values())
    return DeployedJudge(
        name=judge,
        asked=asked,
        profiles=profiles,
        combined=combined,
        sources={
            name: each["combined"]["confidence_from"]
            for name, each in summary["judges"].items()
            if each["combined"]
        },
        source=_source(findings, judge),
        min_confidence=entry["unattended"]["min_confidence"] if entry["unattended"] else 0.0,
        always_shown=tuple(name for name in shown if name in tested and _is_full(tested[name])),
        never_shown=tuple(name for name in shown if name not in tested),
        scale=findings.dataset.scale,
        pass_at=findings.dataset.pass_at,
        options=ReadOptions(columns=loaded.options.columns),
        answered_by={name: answering_models(findings.verdicts.table, name) for name in asked},
        expires_on=certificate.expires_on if certificate else None,
        objections=tuple(against),
        allow_uncertified=allow_uncertified,
    )


def _shown_columns(configs: Iterable[JudgeConfig]) -> list[str]:
    """A function reads what it likes, whatever its rubric."""
    with_rubric = (config for config in configs if not config.kind.reads_any_column)
    columns = (
        load_rubric(c.rubric, c.language).shown_columns(Scale.parse(c.scale)) for c in with_rubric
    )
    return sorted(set().union(*columns))


def _is_full(cells: "pd.Series[Any]") -> bool:
    return all(texts_of({"cell": cell}, "cell") for cell in cells)


def _parts(judge: str, recipes: Mapping[str, Combination]) -> Iterator[str]:
    yield judge
    for member in recipes[judge].members if judge in recipes else ():
        yield from _parts(member, recipes)


def _check_can_run(study: Study, parts: list[str], recipes: Mapping[str, Combination]) -> None:
    runnable = [*(config.name for config in study.judges), *recipes]
    for name in parts:
        if name in study.names and name not in runnable:
            raise InputError(
                f"{study.path}: '{name}' is a table of recorded verdicts, which cannot judge new "
                "samples. Run the tool that recorded them, or certify it as a python/ judge."
            )
        if name not in runnable:
            raise InputError(f"{study.path} has no judge named '{name}'. {suggest(name, runnable)}")


def _source(findings: Findings, judge: str) -> ConfidenceSource:
    """Where it escalates, the source that was certified; otherwise it is only for show."""
    if unattended := findings.summary["judges"][judge]["unattended"]:
        source: ConfidenceSource = unattended["confidence_from"]
        return source
    laid_out = calls_by_judge(findings.dataset, findings.verdicts)
    return next(confidence_source(calls) for each, calls in laid_out if each.name == judge)
