"""From a result and its study to the judge that may run, or the reasons why it may not."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from os import PathLike
from typing import Any

import pandas as pd

from calibrate._certify.certificates import answering_models
from calibrate._check.changes import changes_since
from calibrate._check.validity import objections, withdrawals
from calibrate._deploy.deployed_judge import DeployedJudge, refusal
from calibrate.core.errors import InputError
from calibrate.core.messages import msg
from calibrate.core.records import ConfidenceSource
from calibrate.core.scales import Scale
from calibrate.core.secrets import without_keys
from calibrate.data.options import ReadOptions
from calibrate.ensembles.recipe import Combination, parts_of
from calibrate.ensembles.voting import Trained, combination_of
from calibrate.judges.config import JudgeConfig
from calibrate.judges.registry import profile_of
from calibrate.metrics.calls import calls_by_judge
from calibrate.metrics.confidence import confidence_source
from calibrate.results.findings import Findings
from calibrate.results.sources import ResultSource, findings_of
from calibrate.rubrics.rubric import load_rubric
from calibrate.rubrics.samples import texts_of
from calibrate.study.every_criterion import study_of
from calibrate.study.load import Study


def load_judge(
    result: ResultSource,
    *,
    study: str | PathLike[str],
    judge: str,
    allow_uncertified: bool = False,
) -> DeployedJudge:
    """A certified judge as a picklable function from a DataFrame of samples to their verdicts.

    Args:
        result: The study's result, or its folder.
        study: The study file that defines the judge.
        judge: The judge's name.
        allow_uncertified: Load an uncertified, expired, withdrawn or changed judge. Its rows
            then have `certified` false.

    Returns:
        The function. It gives a row for each sample, with a `verdict` unless it is `escalated`.
        It holds no key, so it can be sent to the workers of a cluster.

    Raises:
        NotCertifiedError: The judge may not run unattended.
        InputError: There is no such judge, or it is only a table of recorded verdicts.

    Examples:
        >>> import pandas as pd
        >>> judge = calibrate.load_judge(
        ...     calibrate.run("judges/starter.yaml"),
        ...     study="judges/starter.yaml",
        ...     judge="word-overlap",
        ...     allow_uncertified=True,  # No starter judge is good enough to certify.
        ... )
        >>> samples = pd.read_json("human_labels/starter/samples.jsonl", lines=True)
        >>> judge(samples[:2])["certified"].tolist()
        [False, False]
    """
    findings = findings_of(result)
    loaded = _named_as_in(findings, study_of(findings.result, study, only=judge))
    judged = findings.result.judge(judge)
    certificate, unattended = judged.certificate, judged.unattended
    recipes = {each.name: _as_trained(each, findings) for each in loaded.combined}
    parts = list(parts_of(judge, list(recipes.values())))
    _check_can_run(loaded, parts, recipes)
    asked = {config.name: config for config in loaded.judges if config.name in parts}
    combined = {name: recipe for name, recipe in recipes.items() if name in parts}
    profiles = {name: profile_of(config) for name, config in asked.items()}
    reasons = objections(judged, allow_escalation=True)
    if certificate:
        reasons += withdrawals(result, findings.result, judge, study)
        reasons += changes_since(certificate, loaded, judge, findings)
    if reasons and not allow_uncertified:
        raise refusal(judge, reasons)
    tested, shown = findings.dataset.labelled_samples, _shown_columns(asked.values())
    return DeployedJudge(
        name=judge,
        asked=asked,
        profiles=profiles,
        combined=combined,
        sources={
            name: each.combined.confidence_from
            for name, each in findings.result.judges.items()
            if each.combined
        },
        source=unattended.confidence_from if unattended else _default_source(findings, judge),
        min_confidence=unattended.min_confidence if unattended else 0.0,
        always_shown=tuple(name for name in shown if name in tested and _all_filled(tested[name])),
        never_shown=tuple(name for name in shown if name not in tested),
        scale=findings.dataset.scale,
        pass_at=findings.dataset.pass_at,
        options=ReadOptions(columns=loaded.options.columns),
        answered_by={name: answering_models(findings.verdicts.table, name) for name in asked},
        expires_on=certificate.expires_on if certificate else None,
        objections=tuple(reasons),
        allow_uncertified=allow_uncertified,
    )


def _as_trained(recipe: Combination, findings: Findings) -> Combination:
    """A trained judge runs with the numbers in its result, and is never fitted again."""
    then = (combination_of(each) for each in findings.verdicts.judges if each.name == recipe.name)
    return next((each for each in then if recipe.trained and isinstance(each, Trained)), recipe)


def _named_as_in(findings: Findings, study: Study) -> Study:
    """In an older result, a name from a grid of addresses may hold a key that is now hidden."""
    then = {without_keys(name): name for name in findings.result.judges}
    judges = (c.model_copy(update={"name": then.get(c.name, c.name)}) for c in study.judges)
    return replace(study, judges=tuple(judges), names=tuple(then.get(n, n) for n in study.names))


def _shown_columns(configs: Iterable[JudgeConfig]) -> list[str]:
    """The columns in the judges' prompts. A Python function has none: it may read any column."""
    with_rubric = (config for config in configs if not config.kind.reads_any_column)
    columns = (
        load_rubric(c.rubric, c.language).shown_columns(Scale.parse(c.scale)) for c in with_rubric
    )
    return sorted(set().union(*columns))


def _all_filled(cells: "pd.Series[Any]") -> bool:
    return all(texts_of({"cell": cell}, "cell") for cell in cells)


def _check_can_run(study: Study, parts: list[str], recipes: Mapping[str, Combination]) -> None:
    runnable = [*(config.name for config in study.judges), *recipes]
    for name in parts:
        if name in study.names and name not in runnable:
            raise InputError(
                msg(
                    "{path}: '{name}' is a table of recorded verdicts, which cannot judge new "
                    "samples. Run the tool that recorded them, or certify it as a python/ judge.",
                    path=study.path,
                    name=name,
                )
            )
        if name in recipes and recipes[name].trained and not isinstance(recipes[name], Trained):
            raise InputError(
                msg("This result has no trained judge '{name}'. Run the study again.", name=name)
            )
        if name not in runnable:
            raise study.unknown_judge(name, runnable)


def _default_source(findings: Findings, judge: str) -> ConfidenceSource:
    """For a judge with no certified threshold, whose confidence is reported but decides nothing."""
    by_judge = calls_by_judge(findings.dataset, findings.verdicts)
    return next(confidence_source(calls) for each, calls in by_judge if each.name == judge)
