"""What is known of a combined judge before any call: its settings, and its members'."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from calibrate.core.fingerprints import fingerprint, member_rows
from calibrate.core.records import Dataset, JudgeProfile
from calibrate.ensembles.model import Model
from calibrate.ensembles.recipe import Combination
from calibrate.ensembles.text_features import ALGORITHM
from calibrate.metrics.items import decision_scale

_TEXT_ALONE = "builtin/text-features"
"""Stands for the model of a judge that needs no member, and so has no answers of its own."""


def combined_profiles(
    combinations: Sequence[Combination],
    judges: Sequence[JudgeProfile],
    dataset: Dataset,
    recorded: Sequence[pd.DataFrame],
    models: Mapping[str, Model] | None = None,
) -> list[JudgeProfile]:
    """`recorded` holds recorded verdicts, and `models` the numbers of the trained judges."""
    known = {judge.name: judge for judge in judges}
    for combination in combinations:
        known[combination.name] = _profile(combination, known, dataset, recorded)
        if combination.trained and (model := (models or {}).get(combination.name)):
            known[combination.name] = with_model(known[combination.name], model, known)
    return [known[combination.name] for combination in combinations]


def with_model(
    judge: JudgeProfile, model: Model, judges: Mapping[str, JudgeProfile]
) -> JudgeProfile:
    """Its numbers are among its settings, so that other numbers make another judge."""
    fitted = {"fitted": model.model_dump(exclude_defaults=True), "algorithm": ALGORITHM}
    needed = [judges[name] for name in model.needed if name in judges]
    return replace(
        judge,
        own_names=own_names_of(needed) if needed else (_TEXT_ALONE,),
        configuration={**judge.configuration, **fitted},
    )


def models_in(name: str, configuration: Mapping[str, Any]) -> dict[str, Model]:
    """The numbers of a stored judge, and of any trained judge within it."""
    models: dict[str, Model] = {}
    for member, settings in configuration.get("members", {}).items():
        models |= models_in(member, settings)
    if "fitted" in configuration:
        models[name] = Model.parse(configuration["fitted"], name)
    return models


def _profile(
    combination: Combination,
    judges: Mapping[str, JudgeProfile],
    dataset: Dataset,
    recorded: Sequence[pd.DataFrame],
) -> JudgeProfile:
    members = [judges[name] for name in combination.members]
    settings = {member.name: dict(member.configuration) for member in members}
    for table in recorded:
        # A recorded member is known by its verdicts alone.
        for name in settings.keys() & set(table["judge"].unique()):
            settings[name]["verdicts"] = fingerprint(member_rows(table, name, dataset))
    return JudgeProfile(
        combination.name,
        decision_scale(dataset),
        own_names=own_names_of(members),
        configuration={
            "combined": combination.model_dump(exclude={"name"}, exclude_none=True),
            "members": settings,
        },
        planted=tuple(k for k in members[0].planted if all(k in m.planted for m in members)),
    )


def own_names_of(members: Sequence[JudgeProfile]) -> tuple[str, ...]:
    """All the members' models. None if one is unnamed: self-preference is then not measurable."""
    if not all(member.model_names for member in members):
        return ()
    return tuple(
        dict.fromkeys(n for each in members for n in (*each.model_names, each.family) if n)
    )
