"""A rubric as it is written in YAML."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from calibrate.core.messages import msg
from calibrate.core.settings import Settings

Language = Literal["en", "zh"]
LANGUAGES: tuple[Language, ...] = ("en", "zh")
PartsKind = Literal["claims", "reference_claims", "citations", "passages"]

_PARTS_NEED = {
    "claims": ("contexts", "answer"),
    "reference_claims": ("contexts", "reference"),
    "citations": ("contexts", "answer"),
    "passages": ("contexts",),
}
_PLACEHOLDER = re.compile(r"\{+ ?(?:question|contexts?|answer(?:_[ab])?|reference) ?\}+")
_NEVER_SHOWN = ("label", "generator", "generator_a", "generator_b")


def _in_every_language(given: Any) -> Any:
    return dict.fromkeys(LANGUAGES, given) if isinstance(given, str) else given


def _as_list(given: Any) -> Any:
    return [name.strip() for name in given.split(",")] if isinstance(given, str) else given


def _numbered(given: Any) -> Any:
    return dict(enumerate(given)) if isinstance(given, list) else given


Text = Annotated[
    dict[Language, Annotated[str, Field(pattern=r"\S")]],
    Field(min_length=1),
    BeforeValidator(_in_every_language),
]
Names = Annotated[tuple[str, ...], BeforeValidator(_as_list)]
Grades = Annotated[dict[int, Text], Field(min_length=2), BeforeValidator(_numbered)]


class RubricFile(Settings):
    """Only `question` is required. Each text is one string, or one for `en` and one for `zh`."""

    question: Text
    guidance: Text | None = None
    passes: Text | None = Field(default=None, alias="pass")
    fails: Text | None = Field(default=None, alias="fail")
    grades: Grades | None = None
    """Worst first, as a list or by number. They are spread over whichever scale is asked for."""
    pair_question: Text | None = None
    pairs_only: bool = False
    columns: Names = Field(default=("answer",), min_length=1)
    optional_columns: Names | None = None
    parts: PartsKind | None = None
    pass_when: Literal["all", "any"] = "all"
    no_parts: Literal["pass", "fail"] = "pass"
    unfit_probes: Names = ()
    """Probes whose edit ought to change this rubric's verdict, and faults that need not."""
    examples: tuple[dict[str, Any], ...] = ()

    @property
    def shown_columns(self) -> tuple[str, ...]:
        """Every column that the judge sees when a sample has it, in the order of the prompt."""
        optional = self.optional_columns
        if optional is None:
            named = "columns" in self.model_fields_set
            optional = () if named else ("question", "contexts", "reference")
        places = {"question": 0, "contexts": 1, "reference": 2, "answer": 4}
        names = (_single(name) for name in (*self.columns, *optional))
        return tuple(sorted(dict.fromkeys(names), key=lambda name: places.get(name, 3)))

    @property
    def needed_columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(_single(name) for name in self.columns))

    @model_validator(mode="after")
    def _check_as_a_whole(self) -> Self:
        for name in self.shown_columns:
            if name in _NEVER_SHOWN:
                raise ValueError(
                    msg("columns: a judge must not see '{name}'. Remove it.", name=name)
                )
        for name in _PARTS_NEED[self.parts] if self.parts else ():
            if name not in self.needed_columns:
                raise ValueError(
                    msg(
                        "'parts: {parts}' needs '{name}'. Add it to columns.",
                        parts=self.parts,
                        name=name,
                    )
                )
        for text in (*self.question.values(), *(self.guidance or {}).values()):
            if placeholder := _PLACEHOLDER.search(text):
                raise ValueError(
                    msg(
                        "a rubric takes no placeholders, so remove {placeholder}. The sample's "
                        "columns are shown to the judge after the rubric.",
                        placeholder=placeholder[0],
                    )
                )
        for number, example in enumerate(self.examples, 1):
            if example.get("verdict") is None:
                raise ValueError(
                    msg("example {number} has no verdict. Add one, such as 'fail'.", number=number)
                )
        return self


def _single(column: str) -> str:
    return "answer" if column in ("answer_a", "answer_b") else column
