"""The keys of a study file, and its JSON Schema."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import (
    BeforeValidator,
    Field,
    SkipValidation,
    ValidationError,
    ValidationInfo,
    conlist,
    create_model,
    field_validator,
    model_validator,
)

from calibrate.core.errors import InputError
from calibrate.core.messages import msg
from calibrate.core.policy import Policy
from calibrate.core.scales import refuse_fractional_mark
from calibrate.core.settings import Settings, wording_of
from calibrate.core.yaml_files import read_yaml
from calibrate.core.yaml_traps import refuse_retyped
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


Judges = Annotated[
    list[SkipValidation[str | JudgeEntry | RecordedEntry | Combination]], BeforeValidator(_listed)
]


class CriterionEntry(Settings, use_attribute_docstrings=True):
    """One question about the samples. What it leaves unset is the study's."""

    rubric: str | None = None
    """A built-in rubric, or the path of a YAML file. Unset, the built-in one of its name."""
    labels: str | None = None
    """The path of its own labels table."""
    scale: str | None = None
    pass_at: _PassMark = None
    columns: dict[str, str | list[str]] = Field(default_factory=dict)
    """`label` names its column, or one for each rater, where that is not its own name."""
    label_words: dict[str, str] = Field(default_factory=dict)
    sheet: str | None = Field(default=None, coerce_numbers_to_str=True)
    judges: Judges = Field(default_factory=list)
    """Judges of this criterion alone. One takes the place of the study's judge of its name."""
    policy: SkipValidation[Policy | str | None] = None
    """The keys in which its policy differs from the study's."""

    @field_validator("columns", "label_words", mode="before")
    @classmethod
    def _as_reading_options(cls, given: Any, field: ValidationInfo) -> Any:
        name = str(field.field_name)
        try:
            return getattr(ReadOptions.model_validate({name: given}), name)
        except ValidationError as error:
            raise ValueError(wording_of(error.errors()[0])) from None


def _by_name(given: Any) -> Any:
    """A list of names is those built-in rubrics."""
    names = [given] if isinstance(given, str) else [] if given is None else given
    if isinstance(names, list | Mapping) and not all(isinstance(name, str) for name in names):
        raise ValueError(
            msg(
                "write each as 'NAME: {{rubric: RUBRIC}}', with no dash before it. Put a name in "
                "quotes if it is a number, or yes or no."
            )
        )
    return dict.fromkeys(names) if isinstance(names, list) else names


Criteria = dict[str, SkipValidation[CriterionEntry | str | None]]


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
    criteria: Annotated[Criteria, BeforeValidator(_by_name, Criteria | list[str])] = Field(
        default_factory=dict
    )
    """Several questions about the same samples, by name. Each gets a result of its own."""
    judges: Judges = Field(default_factory=list)
    """Each is the path of a judge file, a judge's settings, `recorded:` and a verdict table, or
    a judge that combines others."""
    sampling: Sampling | None = None
    """Run the judges on a pool of the samples, and label a queue that is drawn from it."""
    policy: SkipValidation[Policy | str | None] = None
    """The gates, or the path of a YAML file that holds them."""

    @model_validator(mode="after")
    def _have_judges(self) -> Self:
        if not self.judges and not self.criteria:
            raise ValueError(msg("judges: list at least 1."))
        return self


def read_study_file(path: Path) -> StudyFile:
    content = read_yaml(path)
    if isinstance(content, Mapping) and "model" in content and "judges" not in content:
        raise InputError(
            msg("{path} is one judge's file. Run a study that lists it under 'judges'.", path=path)
        )
    refuse_retyped(content, str(path))
    return StudyFile.parse(content, str(path))


def study_schema() -> dict[str, Any]:
    """The JSON Schema of a study file, for editors."""
    return StudyFile.model_json_schema()
