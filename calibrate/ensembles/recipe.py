"""A judge that is made of other judges, as a study file gives it."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Literal, Self, get_args

from pydantic import Field, model_validator

from calibrate.core.messages import listed, msg
from calibrate.core.settings import Settings

Kind = Literal["both_orders", "panel", "cascade", "trained"]
KINDS: tuple[Kind, ...] = get_args(Kind)

Members = Annotated[list[str], Field(min_length=2)]
Confidence = Annotated[float, Field(gt=0)]


class Combination(Settings, use_attribute_docstrings=True):
    """A judge built from the verdicts of judges that are listed before it, at no new cost."""

    name: str = Field(min_length=1)
    both_orders: str | None = None
    """A judge that is asked in both orders. Where it flips, this one is unsure."""
    panel: Members | None = None
    """Judges whose majority decides."""
    cascade: Members | None = None
    """Judges that are asked in turn, the cheapest first, until one is sure."""
    trained: Annotated[list[str], Field(min_length=1)] | None = None
    """Judges whose verdicts are weighed by a small model that is fitted on the dev labels."""
    min_confidence: Confidence | list[Confidence] | None = None
    """How sure a cascade's judge must be, or a list for all but the last. Unset, it is 1."""

    @property
    def kind(self) -> Kind:
        return next(kind for kind in KINDS if getattr(self, kind) is not None)

    @property
    def members(self) -> list[str]:
        return self.panel or self.cascade or self.trained or [str(self.both_orders)]

    @property
    def thresholds(self) -> list[float]:
        """For each judge of a cascade but the last."""
        given = self.min_confidence or 1.0
        return given if isinstance(given, list) else [given] * (len(self.members) - 1)

    @model_validator(mode="after")
    def _be_one_kind(self) -> Self:
        if sum(getattr(self, kind) is not None for kind in KINDS) != 1:
            raise ValueError(
                msg("give exactly one of {kinds}, with its judges' names.", kinds=listed(KINDS))
            )
        if len(set(self.members)) < len(self.members):
            raise ValueError(msg("{kind} names a judge twice. Name each once.", kind=self.kind))
        if self.min_confidence is not None and not self.cascade:
            raise ValueError(msg("min_confidence is for a cascade. Remove it."))
        if self.min_confidence == [] or len(self.thresholds) != len(self.members) - 1:
            raise ValueError(
                msg(
                    "min_confidence takes one number, or one for each judge but the last, which "
                    "takes all that is left."
                )
            )
        return self


def parts_of(judge: str, combinations: Sequence[Combination]) -> Iterator[str]:
    """A judge's name, and those of all the judges that it is made of."""
    yield judge
    for combination in combinations:
        for member in combination.members if combination.name == judge else ():
            yield from parts_of(member, combinations)
