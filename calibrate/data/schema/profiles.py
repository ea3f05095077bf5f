"""What a verdict table says about each judge in it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from calibrate.core.errors import InputError
from calibrate.core.messages import msg, quoting_data
from calibrate.core.records import VERDICT_COLUMNS, JudgeProfile
from calibrate.core.scales import Scale
from calibrate.data.cells import quoted, read_number
from calibrate.data.column_names import SAMPLES, column_key, keys_of
from calibrate.data.options import ReadOptions
from calibrate.data.schema.passages import read_passages
from calibrate.data.table import Table
from calibrate.data.words import plain

PROFILE_COLUMNS = (
    "scale",
    "pass_at",
    "score_threshold",
    "family",
    "own_names",
    "score_range",
    "lower_is_better",
)
_ABOUT_ITEMS = keys_of(SAMPLES) - {"prompt"}


@dataclass(frozen=True)
class Stated:
    """How a judge's verdicts are to be read, as far as anyone has said."""

    scale: Scale | None = None
    pass_at: int | None = None
    score_threshold: float | None = None
    score_range: tuple[float, float] | None = None
    lower_is_better: bool = False
    marks_failures: bool = False
    """Whether its table says which calls failed, so that no score needs to."""


def constant_columns(table: Table, judge_rows: Sequence[NDArray[Any]]) -> list[dict[str, str]]:
    """For each judge, its value in every extra column that is constant for all the judges."""
    constants: list[dict[str, str]] = [{} for _ in judge_rows]
    for name in table.frame.columns:
        if name in VERDICT_COLUMNS or column_key(name) in _ABOUT_ITEMS:
            continue
        values = table.values(name)
        codes = [values.codes[rows] for rows in judge_rows]
        if name in PROFILE_COLUMNS:  # It is enough to state these in one row.
            codes = [own[own >= 0] for own in codes]
        if all((own == own[:1]).all() for own in codes):
            for constant, own in zip(constants, codes, strict=True):
                if len(own) and own[0] >= 0:
                    constant[name] = values.categories[own[0]]
        elif name in PROFILE_COLUMNS:
            raise InputError(
                msg(
                    "{table}: '{name}' changes within one judge's rows. Give each configuration "
                    "its own name in a 'judge' column, or rename this column.",
                    table=table.name,
                    name=name,
                )
            )
    return constants


def stated_for(table: Table, judge: str, constants: dict[str, str], given: Stated) -> Stated:
    """What the judge's columns say, unless an argument says otherwise."""

    def number(name: str, whole: bool) -> float | None:
        if name not in constants:
            return None
        value = read_number(constants[name])
        if not math.isfinite(value) or (whole and not value.is_integer()):
            fix = (
                msg("Write a whole number, or leave it blank.")
                if whole
                else msg("Write a number, or leave it blank.")
            )
            raise InputError(
                msg(
                    "{table}: '{name}' of the judge '{judge}' is {value}. {fix}",
                    table=table.name,
                    name=name,
                    judge=judge,
                    value=quoted([constants[name]]),
                    fix=fix,
                )
            )
        return value

    scale = given.scale
    if scale is None and "scale" in constants:
        try:
            scale = Scale.parse(constants["scale"])
        except InputError as error:
            table.warn(
                msg(
                    "the judge '{judge}' is read on the labels' scale, since {error}",
                    judge=judge,
                    error=error,
                )
            )
    pass_at = number("pass_at", whole=True) if given.pass_at is None else given.pass_at
    threshold = given.score_threshold
    own = ReadOptions.parse(
        {name: constants[name] for name in ("score_range", "lower_is_better") if name in constants},
        table.name,
    )
    return Stated(
        scale,
        None if pass_at is None else int(pass_at),
        number("score_threshold", whole=False) if threshold is None else threshold,
        given.score_range or own.score_range,
        given.lower_is_better or own.lower_is_better,
        "failure" in table,
    )


def _factor(text: str) -> Any:
    if plain(text) in ("true", "false"):
        return plain(text) == "true"
    number = read_number(text)
    if math.isfinite(number) and text in (str(number), str(int(number))):
        return int(number) if number.is_integer() else number
    return text


def profile_of(
    name: str, scale: Scale, stated: Stated, constants: dict[str, str], models: pd.Categorical
) -> JudgeProfile:
    """A recorded judge. `models` is the model column of its rows."""
    counts = models.value_counts().sort_values(ascending=False, kind="stable")
    used = [str(model) for model in counts.index[counts > 0]]
    warnings = []
    if len(used) > 1:
        warnings.append(
            quoting_data(
                msg(
                    "The verdicts of '{name}' came from several models ({names}). The most "
                    "frequent, '{used}', is taken as its model.",
                    name=name,
                    names=quoted(used),
                    used=used[0],
                )
            )
        )
    factors = {
        "_".join(plain(column).split()): _factor(text)
        for column, text in constants.items()
        if column not in PROFILE_COLUMNS
    }
    profile = JudgeProfile(
        name,
        scale,
        stated.pass_at,
        model=used[0] if used else None,
        own_names=tuple(read_passages(constants.get("own_names"))),
        family=constants.get("family"),
        factors=factors,
        warnings=tuple(warnings),
        answered_by=tuple(sorted(used)),
    )
    if stated.score_threshold is not None:
        profile = replace(profile, score_threshold=stated.score_threshold)
    configuration = {
        "recorded": True,
        "model": profile.model,
        "scale": str(scale),
        "pass_at": profile.pass_at,
        "score_threshold": profile.score_threshold,
        "factors": factors,
    }
    if stated.score_range:
        configuration["score_range"] = "{:g}..{:g}".format(*stated.score_range)
    if stated.lower_is_better:
        configuration["lower_is_better"] = True
    return replace(profile, configuration=configuration)


def with_varying_axes(judges: Sequence[JudgeProfile]) -> tuple[JudgeProfile, ...]:
    """The judges, with their model and scale among the factors where these differ between them."""
    axes = [
        axis
        for axis in ("model", "scale")
        if len({judge.configuration[axis] for judge in judges}) > 1
    ]
    return tuple(
        replace(
            judge,
            factors={axis: value for axis in axes if (value := judge.configuration[axis])}
            | dict(judge.factors),
        )
        for judge in judges
    )


def rows_of_each(judges: pd.Categorical) -> list[NDArray[Any]]:
    """The positions of each judge's rows."""
    order = np.argsort(judges.codes, kind="stable")
    return np.split(order, np.cumsum(np.bincount(judges.codes))[:-1])
