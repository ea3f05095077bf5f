"""What a judge must meet to be certified."""

from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import ConfigDict, Field, ValidationInfo, field_validator, model_validator

from calibrate.core.errors import InputError, suggest
from calibrate.core.messages import msg
from calibrate.core.planted import FaultKind
from calibrate.core.settings import Settings
from calibrate.core.yaml_traps import refuse_boolean_limit

Share = Annotated[float, Field(ge=0, le=1)]

FLOORS = ("min_agreement", "min_kappa", "min_recall")
"""The keys that `max_gap_to_raters` stands in for."""
MIN_RATER_ALPHA = 0.4
"""Under this Krippendorff's alpha, raters agree too little beyond chance to be a standard."""


def _first_line_only(schema: dict[str, Any]) -> None:
    """An editor of study files has no use for the Python example."""
    schema["description"] = schema["description"].partition("\n")[0]


class Policy(Settings):
    """The gates and their limits. `None` waives a gate, and the certificate says so.

    Each key is described below, and in `Policy.model_fields`.

    Examples:
        >>> policy = calibrate.Policy(min_agreement=0.85, max_length_bias=None)
        >>> policy.min_kappa
        0.6
    """

    model_config = ConfigDict(json_schema_extra=_first_line_only)

    # Not attribute docstrings: pydantic would read this file's source at every `calibrate check`.
    confidence: float = Field(
        default=0.95,
        gt=0.5,
        le=0.9999,
        description="A study certifies a judge that misses the policy "
        "at most 1 - confidence of the time.",
    )
    min_agreement: Share | None = Field(
        default=0.90, description="Agreement with people; on grades, agreement within one grade."
    )
    min_kappa: Annotated[float, Field(ge=-1, le=1)] | None = Field(
        default=0.60, description="Cohen's kappa; on grades, quadratic weighted kappa."
    )
    min_recall: Share | None = Field(
        default=0.70, description="Recall of each class, when the decision is pass or fail."
    )
    max_gap_to_raters: Share | None = Field(
        default=None,
        description="Hold judges to one rater's level: agreement within this margin of it, and "
        "kappa and each recall within twice that. A floor then holds only if it is given too.",
    )
    max_position_bias: Share | None = 0.10
    max_length_bias: Share | None = 0.10
    max_self_preference: Share | None = Field(
        default=0.10, description="Holds preference for the judge's own model and for its family."
    )
    max_leniency: Share | None = Field(
        default=0.10,
        description="How far the judge's mean grade may lie from people's, either way, on 0..1.",
    )
    max_probe_bias: dict[str, Share | None] = Field(
        default_factory=dict, description="A limit for each named probe, such as `injection: 0.05`."
    )
    min_caught: dict[FaultKind, Share | None] = Field(
        default_factory=dict,
        description="The share of each kind of planted fault to be caught, such as `number: 0.8`.",
    )
    decide_by_probe: list[Literal["length_bias", "self_preference"]] = Field(
        default_factory=list,
        description="Gates that their probe alone holds. "
        "The bias seen on the labels is then outside the certificate's scope.",
    )
    required_slices: dict[str, list[str | int | bool] | None] = Field(
        default_factory=dict,
        description="Slices that must pass too: a column and its values, "
        "or null for all of its values.",
    )
    valid_days: int = Field(default=90, ge=1, le=36500, description="How long a certificate lasts.")
    looks: int = Field(
        default=1,
        ge=1,
        le=100,
        description="How many times these judges will be tested as labels are added.",
    )
    candidates: list[str] = Field(
        default_factory=list,
        description="The judges that may be certified, in the order in which they are tested. "
        "Each gets the whole error rate, and counts only if all before it are certified.",
    )
    alt_test_epsilon: Share = Field(
        default=0.1,
        description="The lead that a rater is allowed in the alt-test, "
        "which is reported and is no gate.",
    )
    escalate: bool = Field(
        default=False, description="Also certify each judge on just the items that it is sure of."
    )

    @model_validator(mode="before")
    @classmethod
    def _raters_replace_floors(cls, given: Any) -> Any:
        """A floor that someone typed is never dropped in silence."""
        if isinstance(given, Mapping) and given.get("max_gap_to_raters") is not None:
            return {**dict.fromkeys(FLOORS), **given}
        return given

    @model_validator(mode="after")
    def _planted_faults_stand_in_for_no_label(self) -> Self:
        on_labels = (getattr(self, key) for key in (*FLOORS, "max_gap_to_raters"))
        if set(self.min_caught.values()) - {None} and set(on_labels) == {None}:
            raise ValueError(
                msg(
                    "planted faults cannot stand in for people's labels. With `min_caught`, keep "
                    "`min_agreement`, `min_kappa`, `min_recall` or `max_gap_to_raters`."
                )
            )
        return self

    @field_validator("min_caught", mode="before")
    @classmethod
    def _a_limit_for_each_kind(cls, given: Any) -> Any:
        if not isinstance(given, Mapping):
            example = "{number: 0.8, negation: 0.8}"
            raise ValueError(msg("give a share for each kind, as in {example}.", example=example))
        return given

    @property
    def agreement_to_stratify_for(self) -> float | None:
        """None gives a plain random queue, which the gaps to raters need."""
        return self.min_agreement if self.max_gap_to_raters is None else None

    @field_validator("*", mode="before")
    @classmethod
    def _refuse_yes_or_no(cls, given: Any, field: ValidationInfo) -> Any:
        if field.field_name != "escalate":
            refuse_boolean_limit(given)
        return given

    @field_validator("candidates", mode="wrap")
    @classmethod
    def _each_once(cls, given: Any, check: Callable[[Any], list[str]]) -> list[str]:
        names = check([given] if isinstance(given, str) else [] if given is None else given)
        if len(set(names)) < len(names):
            raise ValueError(msg("a judge is listed twice"))
        return names

    @field_validator("decide_by_probe", mode="wrap")
    @classmethod
    def _in_one_order(cls, given: Any, check: Callable[[Any], list[str]]) -> list[str]:
        """The same gates, however they are typed, must not look like a changed policy."""
        return sorted(set(check([given] if isinstance(given, str) else given)))


PolicySource = Policy | Mapping[str, Any] | str | PathLike[str] | None


def check_candidates(policy: Policy, judges: Sequence[str]) -> None:
    for name in policy.candidates:
        if name not in judges:
            raise InputError(
                msg(
                    "The policy's candidates name '{name}', and there is no such judge. {fix}",
                    name=name,
                    fix=suggest(name, judges),
                )
            )


def with_gap_to_raters(source: PolicySource, margin: float | None) -> Policy:
    """The policy, with `max_gap_to_raters` as a flag gives it."""
    policy = load_policy(source)
    if margin is None:
        return policy
    given = policy.model_dump(exclude_unset=True)
    return Policy.parse(given | {"max_gap_to_raters": margin}, "--max-gap-to-raters")


def load_policy(source: PolicySource) -> Policy:
    """A policy from a YAML file, a mapping of its keys, or the defaults."""
    if isinstance(source, str | PathLike):
        from calibrate.core.yaml_files import read_yaml

        return Policy.parse(read_yaml(Path(source).expanduser()), str(source))
    return Policy.parse({} if source is None else source, "policy")
