"""From a judge's settings to the judge, and to what a certificate says about it."""

from importlib import import_module

import pandas as pd

from calibrate.core.records import JudgeProfile
from calibrate.core.scales import Scale
from calibrate.judges import baselines
from calibrate.judges.config import CHAT_KINDS, CHAT_SETTINGS, JudgeConfig
from calibrate.judges.interface import Json, Judge
from calibrate.rubrics.probes import PROBE_FORMAT
from calibrate.rubrics.prompts import PROMPT_FORMAT
from calibrate.rubrics.rubric import Rubric, load_rubric
from calibrate.rubrics.samples import require_columns
from calibrate.runner.calls import check_probes

# Every other setting counts, so a new one is part of a certificate until it is listed here.
_CANNOT_CHANGE_A_VERDICT = frozenset(
    {
        "name",
        "own_names",
        "family",
        "api_key_env",
        "concurrency",
        "requests_per_minute",
        "retries",
        "timeout",
        "prices",
        "check_retirement",
        "folder",
        "factors",
    }
)


def build_judge(config: JudgeConfig, rubric: Rubric | None = None) -> Judge:
    """The judge for these settings. It needs no key, and loads no SDK or model, until it sends."""
    rubric = rubric or load_rubric(config.rubric, config.language)
    match config.kind:
        case "openai":
            from calibrate.judges.chat.openai_api import OpenAIJudge

            return OpenAIJudge(config, rubric)
        case "anthropic":
            from calibrate.judges.chat.anthropic_api import AnthropicJudge

            return AnthropicJudge(config, rubric)
        case "hf":
            from calibrate.judges.local import judge as local

            return local.build(config, rubric)
        case "builtin":
            return baselines.build(config, rubric)
        case _:
            from calibrate.judges import function

            return function.build(config, rubric, config.folder)


def profile_of(config: JudgeConfig, rubric: Rubric | None = None) -> JudgeProfile:
    """A judge's profile, from its settings alone: no network, no key, no model."""
    rubric = rubric or load_rubric(config.rubric, config.language)
    usual_axes: Json = {"model": config.model, "rubric": rubric.name, "scale": config.scale}
    if config.kind in CHAT_KINDS:
        usual_axes["reasoning_first"] = config.reasoning_first
    return JudgeProfile(
        name=config.name,
        scale=Scale.parse(config.scale),
        pass_at=config.pass_at,
        score_threshold=config.score_threshold,
        model=config.model,
        own_names=config.own_names,
        family=config.family,
        factors=usual_axes | config.factors,
        configuration=_configuration(config, rubric),
    )


def _configuration(config: JudgeConfig, rubric: Rubric) -> Json:
    left_out = {*_CANNOT_CHANGE_A_VERDICT, "base_url"}
    if config.kind not in CHAT_KINDS:
        left_out |= {*CHAT_SETTINGS, "reasoning_first"}
    elif "score_threshold" not in config.model_fields_set:
        left_out.add("score_threshold")
    if "attribution" in config.probes:
        left_out.remove("own_names")
    # What is unset stays out, so that a setting added in a later release voids no certificate.
    settings = config.model_dump(mode="json", exclude=left_out)
    configuration = {name: value for name, value in settings.items() if value not in (None, [], {})}
    judge = build_judge(config, rubric)
    configuration |= {"endpoint": judge.endpoint, "rubric": rubric.describe()}
    if config.probes:
        configuration |= {"probes": sorted(set(config.probes)), "probe_format": PROBE_FORMAT}
    if config.kind in CHAT_KINDS:
        return configuration | {"prompt_format": PROMPT_FORMAT}
    configuration["algorithm"] = import_module(type(judge).__module__).ALGORITHM
    if fingerprint := getattr(judge, "fingerprint", None):
        configuration["fingerprint"] = fingerprint
    return configuration


def check_samples(config: JudgeConfig, samples: pd.DataFrame) -> None:
    """Raise `InputError` if this judge cannot be built, or cannot judge these samples."""
    rubric = load_rubric(config.rubric, config.language)
    judge = build_judge(config, rubric)
    if isinstance(judge, baselines.Baseline):
        require_columns(samples, judge.columns, f"The judge '{config.name}'")
    elif config.kind != "python":
        rubric.check_samples(samples, Scale.parse(config.scale))
    check_probes(config, rubric, samples)
