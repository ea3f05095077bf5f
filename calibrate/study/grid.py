"""One entry under `judges`, expanded into the judges of its grid."""

from collections.abc import Mapping
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

from calibrate.core.errors import InputError
from calibrate.core.messages import all_of, msg
from calibrate.core.scales import Scale
from calibrate.core.secrets import without_keys
from calibrate.judges.chat.endpoints import find_endpoint
from calibrate.judges.config import AXIS, JudgeConfig, settings_marked
from calibrate.judges.kinds import KINDS, load_kind
from calibrate.study.study_file import JudgeEntry

MAX_JUDGES = 1000

_LISTS = ("probes", "planted", "own_names")


def expand_grid(
    entry: Mapping[str, Any], where: str, *, pairwise: bool, folder: Path
) -> list[JudgeConfig]:
    """The entry's judges, the first axis that was written changing slowest."""
    JudgeEntry.parse(entry, where)
    given = {
        key: [value] if key in _LISTS and isinstance(value, str) else value
        for key, value in entry.items()
        if value is not None
    }
    axes = {key: values for key, values in given.items() if isinstance(values, list)}
    axes = {key: values for key, values in axes.items() if key not in _LISTS}
    _check_axes(axes, where)
    defaults = {"scale": "pairwise", "rubric": "pairwise", "swap": True} if pairwise else {}
    stem = given.get("name", "judge" if "model" in axes else given.get("model"))
    judges: dict[str, JudgeConfig] = {}
    for values in product(*axes.values()):
        point = dict(zip(axes, values, strict=True))
        settings = defaults | given | point | {"name": stem, "folder": folder}
        judge = _member(settings, list(axes), where)
        judges.setdefault(judge.name, judge)
    _check_nothing_is_ignored(given, list(judges.values()), where)
    return list(judges.values())


def _check_axes(axes: Mapping[str, list[Any]], where: str) -> None:
    for key, values in axes.items():
        if key not in settings_marked(AXIS):
            raise InputError(
                msg(
                    "{where}: {key} takes one value, since it is no axis of a grid.",
                    where=where,
                    key=key,
                )
            )
        if not values:
            raise InputError(
                msg(
                    "{where}: {key} is an empty list. Give it a value, or remove it.",
                    where=where,
                    key=key,
                )
            )
        if any(value in values[:place] for place, value in enumerate(values)):
            raise InputError(
                msg("{where}: {key} lists a value twice. List each once.", where=where, key=key)
            )
    if (size := prod(map(len, axes.values()))) > MAX_JUDGES:
        raise InputError(
            msg(
                "{where}: this grid has {size:,} judges; the most is {most:,}.",
                where=where,
                size=size,
                most=MAX_JUDGES,
            )
        )


def _member(settings: Mapping[str, Any], axes: list[str], where: str) -> JudgeConfig:
    """One judge, without the settings that belong to other members of its grid."""
    given = {key: value for key, value in settings.items() if value is not None}
    judge = JudgeConfig.parse(given, where)
    unused = _unused_settings(judge)
    Scale.parse(judge.scale).check_pass_at(None if "pass_at" in unused else judge.pass_at, where)
    factors = {axis: getattr(judge, axis) for axis in axes if axis not in unused}
    if factors.get("base_url") and (client := judge.kind.chat_client):
        factors["base_url"] = without_keys(find_endpoint(judge, client.provider).address)
    point = ",".join(f"{axis}={_as_yaml(value)}" for axis, value in factors.items())
    own = {key: value for key, value in given.items() if key not in unused}
    name = f"{judge.name}[{point}]" if point else judge.name
    return JudgeConfig.parse(own | {"name": name, "factors": factors}, where)


def _unused_settings(judge: JudgeConfig) -> set[str]:
    unused = judge.unused_settings
    return unused if Scale.parse(judge.scale).task == "graded" else unused | {"pass_at"}


def _check_nothing_is_ignored(
    given: Mapping[str, Any], judges: list[JudgeConfig], where: str
) -> None:
    for key in sorted(set(given).intersection(*map(_unused_settings, judges))):
        if key == "pass_at":
            raise InputError(
                msg(
                    "{where}: pass_at needs a judge that grades. Give it a scale such as 1-5, or "
                    "remove pass_at. The pass mark of the human labels goes at the top of the "
                    "study.",
                    where=where,
                )
            )
        if key != "reasoning_first" or isinstance(given[key], list):
            kinds = [
                f"{each}/" for each in KINDS if key in settings_marked(*load_kind(each).settings)
            ]
            raise InputError(
                msg(
                    "{where}: {key} is for {names} judges, and would do nothing for {model}. "
                    "Remove it.",
                    where=where,
                    key=key,
                    names=all_of(kinds),
                    model=judges[0].model,
                )
            )


def _as_yaml(value: Any) -> str:
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
