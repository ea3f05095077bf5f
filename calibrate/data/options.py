"""What a user can say about how their files are to be read."""

import re
from collections.abc import Mapping, Sequence
from os import PathLike
from typing import TYPE_CHECKING, Any, TypeAlias

from pydantic import Field, field_validator

from calibrate.core.errors import suggest
from calibrate.core.messages import msg
from calibrate.core.scales import BINARY, PAIRWISE
from calibrate.core.settings import Settings
from calibrate.core.text_files import check_encoding
from calibrate.core.yaml_traps import possible_spellings
from calibrate.data.column_names import OUR_NAMES
from calibrate.data.places import role_word
from calibrate.data.words import plain, read_label

if TYPE_CHECKING:
    import pandas as pd

FilePath: TypeAlias = str | PathLike[str]
TableSource: TypeAlias = "str | PathLike[str] | pd.DataFrame"
RowFilter: TypeAlias = Mapping[str, str | float | Sequence[str | float]]

_END = r"(-?\d+(?:\.\d+)?)"
_RANGE = re.compile(rf"{_END}\s*(?:[-–—~,]|\.\.|to|到|至)\s*{_END}")

_YOUR_COLUMN = msg("YOUR_COLUMN")
WORD_OPTION = msg("`--label-word YOURS=OURS` (`label_words` in a study or in Python)")


class ReadOptions(Settings, use_attribute_docstrings=True):
    """How to read tables that cannot be read rightly as they stand."""

    encoding: str | None = None
    """The encoding of text files, such as `gbk`. Unset, it is detected."""
    sheet: str | None = Field(default=None, coerce_numbers_to_str=True)
    """The sheet to read in an xlsx workbook."""
    columns: dict[str, str | list[str]] = Field(default_factory=dict)
    """Our name for a column, and yours. `label` may list a column for each rater."""
    label_words: dict[str, str] = Field(default_factory=dict)
    """Your word for a label, and ours. A word mapped to nothing counts as a blank."""
    rows: dict[str, list[str]] = Field(default_factory=dict)
    """Read only the rows that hold this value, or one of these values, in each column named."""
    records: str | None = None
    """Where a JSON file keeps its list of records, such as `results.results`."""
    score_range: tuple[float, float] | None = None
    """The lowest and highest score of recorded judges, such as `0-100`. Unset, 0 to 1."""
    lower_is_better: bool = False
    """Whether a recorded judge's low score is a pass."""

    @field_validator("rows", mode="before", json_schema_input_type=RowFilter)
    @classmethod
    def _wanted_values(cls, given: Any) -> Any:
        if not isinstance(given, Mapping):
            raise ValueError(msg("name a column and its value, such as {{source: EVAL}}."))
        return {
            str(column): [
                spelling
                for value in (wanted if isinstance(wanted, list | tuple) else [wanted])
                for spelling in possible_spellings("" if value is None else value)
            ]
            for column, wanted in given.items()
        }

    @field_validator("score_range", mode="before", json_schema_input_type=str | list[float] | None)
    @classmethod
    def _two_ends(cls, given: Any) -> Any:
        if given is None:
            return None
        typed = ",".join(map(str, given)) if isinstance(given, list | tuple) else str(given)
        ends = _RANGE.fullmatch(plain(typed))
        if not ends or float(ends[1]) >= float(ends[2]):
            raise ValueError(msg("write the lowest and the highest score, such as 0-100."))
        return float(ends[1]), float(ends[2])

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, encoding: str | None) -> str | None:
        return encoding and check_encoding(encoding)

    @field_validator("columns")
    @classmethod
    def _our_columns(cls, columns: dict[str, str | list[str]]) -> dict[str, str | list[str]]:
        for ours, theirs in columns.items():
            if ours not in OUR_NAMES:
                raise ValueError(
                    msg(
                        "'{ours}' is not one of our columns; ours comes first, then yours. {fix}",
                        ours=ours,
                        fix=suggest(ours, OUR_NAMES),
                    )
                )
            if isinstance(theirs, list) and ours != "label":
                raise ValueError(
                    msg("'{ours}' takes one column; only 'label' takes a list.", ours=ours)
                )
        return columns

    @field_validator("label_words", mode="before")
    @classmethod
    def _our_labels(cls, given: Any) -> Any:
        if not isinstance(given, Mapping):
            return given
        words: dict[str, str] = {}
        for theirs, ours in given.items():
            label = "" if ours is None else str(ours).strip()
            named = read_label(label, BINARY) or read_label(label, PAIRWISE)
            if label and not named and not label.removeprefix("-").isdecimal():
                raise ValueError(
                    msg(
                        "'{label}' is not a label; your word comes first, then ours: pass, fail, "
                        "a, b, tie or a grade.",
                        label=label,
                    )
                )
            words |= dict.fromkeys(possible_spellings(theirs), label)
        return words


def column_option(ours: str, theirs: str = _YOUR_COLUMN) -> str:
    """How a message tells the user to name a column."""
    return msg(
        "`--column {ours}={theirs}` (`columns` in a study or in Python)", ours=ours, theirs=theirs
    )


def source_name(source: TableSource, role: str) -> str:
    """How a message names a file or DataFrame of samples, labels or verdicts."""
    return (
        str(source)
        if isinstance(source, str | PathLike)
        else msg("the {role} DataFrame", role=role_word(role))
    )


def read_options(**given: Any) -> ReadOptions:
    """The options from a call's arguments, of which the empty ones are unset."""
    return ReadOptions.parse({key: value for key, value in given.items() if value}, "options")


DEFAULT_OPTIONS = ReadOptions()
