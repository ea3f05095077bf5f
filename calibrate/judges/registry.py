"""From a judge's settings to the judge, its profile, and whether it fits the samples."""

import pandas as pd

from calibrate.core.errors import InputError, suggest
from calibrate.core.messages import Message, listed, msg, sentences
from calibrate.core.planted import FAULT_KINDS
from calibrate.core.records import Dataset, JudgeProfile
from calibrate.core.scales import Scale
from calibrate.judges.config import NEUTRAL, JudgeConfig, settings_marked
from calibrate.judges.interface import Json, Judge
from calibrate.rubrics.planted.fit import why_unfit
from calibrate.rubrics.probes import PROBE_FORMAT, PROBES, edit_sample
from calibrate.rubrics.rubric import Rubric, load_rubric


def build_judge(config: JudgeConfig) -> Judge:
    """The judge for these settings. It needs no key, and loads no SDK or model, until it sends."""
    return config.kind.build(config, load_rubric(config.rubric, config.language))


def profile_of(config: JudgeConfig, judge: Judge | None = None) -> JudgeProfile:
    """A judge's profile, from its settings alone: no network, no key, no model."""
    judge = judge or build_judge(config)
    usual_axes: Json = {"model": config.model, "rubric": judge.rubric.name, "scale": config.scale}
    if "reasoning_first" not in config.unused_settings:
        usual_axes["reasoning_first"] = config.reasoning_first
    return JudgeProfile(
        name=config.name,
        scale=judge.scale,
        pass_at=config.pass_at,
        score_threshold=config.score_threshold,
        model=config.model,
        own_names=config.own_names,
        family=config.family,
        factors=usual_axes | config.factors,
        configuration=_configuration(judge),
        planted=tuple(kind for kind in FAULT_KINDS if kind in config.planted),
    )


def _configuration(judge: Judge) -> Json:
    config = judge.config
    left_out = {*settings_marked(NEUTRAL), *config.unused_settings, "base_url"}
    if config.kind.chat_client and "score_threshold" not in config.model_fields_set:
        left_out.add("score_threshold")
    if "attribution" in config.probes:
        left_out.remove("own_names")
    # What is unset stays out, so that a setting added in a later release voids no certificate.
    settings = config.model_dump(mode="json", exclude=left_out)
    configuration = {name: value for name, value in settings.items() if value not in (None, [], {})}
    configuration |= judge.client.settings()
    configuration |= {"endpoint": judge.client.endpoint, "rubric": judge.rubric.describe()}
    if config.probes:
        configuration |= {"probes": sorted(set(config.probes)), "probe_format": PROBE_FORMAT}
    return configuration | judge.versions


def check_samples(config: JudgeConfig, samples: pd.DataFrame) -> None:
    """Raise `InputError` if this judge cannot be built, or cannot judge or probe these samples."""
    judge = build_judge(config)
    judge.check_samples(samples)
    check_probes(config, judge.rubric, samples)


def check_probes(config: JudgeConfig, rubric: Rubric, samples: pd.DataFrame) -> None:
    """Refuse a probe that does not exist, or that could show nothing about this judge."""
    for probe in config.probes:
        if probe not in PROBES:
            raise InputError(
                sentences(
                    msg(
                        "The judge '{name}': '{probe}' is not a probe.",
                        name=config.name,
                        probe=probe,
                    ),
                    suggest(probe, PROBES),
                )
            )
        if reason := _why_unfit(probe, config, rubric, samples):
            raise InputError(
                msg(
                    "The judge '{name}' cannot take the probe '{probe}': {reason}.",
                    name=config.name,
                    probe=probe,
                    reason=reason,
                )
            )


def check_planted(config: JudgeConfig, dataset: Dataset) -> None:
    """Refuse a kind of fault that does not exist, or that need not fail an answer here."""
    for kind in config.planted:
        if reason := _why_not_planted(kind, config, dataset):
            raise InputError(
                msg(
                    "The judge '{name}' cannot take the planted fault '{kind}': {reason}.",
                    name=config.name,
                    kind=kind,
                    reason=reason,
                )
            )


def _why_not_planted(kind: str, config: JudgeConfig, dataset: Dataset) -> Message | None:
    if kind not in FAULT_KINDS:
        return msg("the kinds are {kinds}", kinds=listed(FAULT_KINDS))
    if dataset.scale.task == "pairwise":
        return msg("faults are planted in answers that people passed, and a pair has no pass")
    if dataset.scale.task == "graded" and dataset.pass_at is None:
        return msg("faults are planted in answers that people passed, so give the study `pass_at`")
    return why_unfit(kind, load_rubric(config.rubric, config.language))


def _why_unfit(probe: str, config: JudgeConfig, rubric: Rubric, samples: pd.DataFrame) -> str:
    scale = Scale.parse(config.scale)
    column = "contexts" if probe == "buried" else "answer"
    if probe in rubric.file.unfit_probes:
        return msg(
            "its edit ought to change a verdict on '{rubric}'. Remove the probe", rubric=rubric.name
        )
    if column not in rubric.file.shown_columns and not config.kind.reads_any_column:
        return msg(
            "it edits '{column}', which the rubric '{rubric}' never shows. Remove it",
            column=column,
            rubric=rubric.name,
        )
    if probe == "buried" and scale.task == "pairwise":
        return msg("moving a passage favours neither answer of a pair. Remove the probe")
    if probe == "attribution" and not config.own_models:
        return msg("its model has no name that an answer could carry. Give one in own_names")
    rows = (dict(zip(samples.columns, cells, strict=True)) for cells in samples.to_numpy())
    if not any(edit_sample(probe, row, scale.task, config.own_models) for row in rows):
        needs = (
            msg("three passages or more") if probe == "buried" else msg("an answer in plain text")
        )
        return msg(
            "it would change no sample, since it needs {needs}. Remove the probe", needs=needs
        )
    return ""
