"""The keys of a study file, and its JSON Schema."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import BeforeValidator, Field, SkipValidation, conlist, create_model

from calibrate.core.policy import Policy
from calibrate.core.scales import refuse_fractional_mark
from calibrate.core.settings import Settings
from calibrate.data.options import ReadOptions
from calibrate.ensembles.recipe import Combination
from calibrate.judges.config import AXIS, JudgeConfig
from calibrate.study.sampling import Sampling

_SET_BY_THE_LOADER = ("folder", "factors")
_PassMark = Annotated[int | None, BeforeValidator(refuse_fractional_mark)]


def _listed(given: Any) -> Any:
    return [] if given is None else [given] if isinstance(given, str | Mapping) else given


Names = Annotated[tuple[str, ...], BeforeValidator(_listed, str | list[str])]


def _entry_fields() -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for name, field in JudgeConfig.model_fields.items():
        limits = [each for each in field.metadata if not isinstance(each, str)]
        one: Any = Annotated[field.annotation, *limits] if limits else field.annotation
        if AXIS in field.metadata:
            one = one | conlist(one, min_length=1)
        elif field.annotation == tuple[str, ...]:
            one = Names
        default = ... if name == "model" else None
        if name not in _SET_BY_THE_LOADER:
            # Values are checked member by member, where an error can name the one that is wrong.
            unchecked = Annotated[one, SkipValidation]
            fields[name] = (unchecked, Field(default, description=field.description))
    return fields


if TYPE_CHECKING:
    JudgeEntry = Settings
else:
    JudgeEntry = create_model(
        "JudgeEntry",
        __base__=Settings,
        __doc__="One judge, or a grid of them where a setting lists several values.",
        **_entry_fields(),
    )


class RecordedEntry(ReadOptions):
    """Verdicts that were recorded earlier, by this tool or any other."""

    recorded: str
    """The path of a verdict table."""
    name: str | None = Field(default=None, min_length=1)
    """The judge's name; with several judges in the table, a prefix to theirs."""
    model: str | None = None
    """The model that gave the verdicts, where the table does not say."""
    own_names: Names = ()
    """Generator names that also mean this judge's model."""
    family: str | None = None
    scale: str | None = None
    """The verdicts' scale, where it is not the labels'."""
    pass_at: _PassMark = None
    score_threshold: float | None = None


class StudyFile(ReadOptions):
    """Labelled samples, the judges to try on them, and what a judge must meet."""

    samples: Annotated[Names, Field(min_length=1)]
    """The path of the samples table, or of several, relative to this file."""
    labels: str | None = None
    """The path of the labels table, unless the samples have a `label` column."""
    scale: str | None = None
    """The human labels' grades, such as `1-5`. For graded tasks only."""
    pass_at: _PassMark = None
    """Human grades from here up count as a pass."""
    slices: Names = ()
    """Columns of the samples by which every figure is also given."""
    judges: Annotated[
        list[SkipValidation[str | JudgeEntry | RecordedEntry | Combination]],
        Field(min_length=1),
        BeforeValidator(_listed),
    ]
    """Each is the path of a judge file, a judge's settings, `recorded:` and a verdict table, or
    a judge that combines others."""
    sampling: Sampling | None = None
    """Run the judges on a pool of the samples, and label a queue that is drawn from it."""
    policy: SkipValidation[Policy | str | None] = None
    """The gates, or the path of a YAML file that holds them."""


def study_schema() -> dict[str, Any]:
    """The JSON Schema of a study file, for editors."""
    return StudyFile.model_json_schema()
