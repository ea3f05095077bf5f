"""Settings, checked against a model, with errors that name the key and the fix."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from calibrate.core.errors import InputError, suggest
from calibrate.core.library_wording import recognized
from calibrate.core.messages import joined, message_of, msg


class Settings(BaseModel):
    """A frozen model in which an unknown key is an error that suggests the nearest one."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        if isinstance(given, Mapping):
            known = [field.alias or name for name, field in cls.model_fields.items()]
            for key in given:
                if key not in known:
                    raise ValueError(
                        msg("unknown key '{key}'. {fix}", key=key, fix=suggest(str(key), known))
                    )
        return given

    @classmethod
    def parse(cls, given: Any, where: str) -> Self:
        """Check `given`; `where` names its source in any error."""
        if not isinstance(given, Mapping | cls):
            raise InputError(msg("{where}: expected lines of 'key: value'.", where=where))
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            # The values are left out: a mistyped setting may hold a key.
            problems = [
                joined(where, *map(str, problem["loc"]), wording_of(problem), by=msg(": "))
                for problem in error.errors()
            ]
            raise InputError(joined(*problems, by="\n")) from None


def wording_of(problem: Mapping[str, Any]) -> str:
    """One of pydantic's errors: in our own words, if one of our checks raised it."""
    if problem["type"] == "value_error":
        return message_of(problem["ctx"]["error"])
    return recognized(problem["msg"])
