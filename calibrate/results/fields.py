"""What the typed results are made of: a base model, and fields that keep their stored form."""

from collections.abc import Mapping
from datetime import date
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, PlainSerializer, PlainValidator, ValidationInfo

from calibrate.core.intervals import Interval, Measured, Undefined


class Record(BaseModel):
    """A part of a result. Its fields, in their order, are the keys that it writes."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    def to_dict(self) -> dict[str, Any]:
        """Its stored form. The sentences are still messages."""
        return self.model_dump(exclude_unset=True)


def _text(value: Any, info: ValidationInfo) -> str:
    """A message stays one, and a stored sentence gets its translations back."""
    if not isinstance(value, str):
        raise ValueError("expected text")
    messages: Mapping[str, str] = (info.context or {}).get("messages", {})
    return messages.get(value, value)


def read_measured(value: Any, info: ValidationInfo) -> Measured:
    """An interval from its stored form."""
    if isinstance(value, Interval | Undefined):
        return value
    if value["estimate"] is None:
        return Undefined(_text(value["reason"], info), value["n"])
    parts = {
        name: read_measured(part, info) for name, part in value.items() if isinstance(part, dict)
    }
    estimate, low, high = (float(value[key]) for key in ("estimate", "low", "high"))
    return Interval(estimate, low, high, value["n"], parts)


Text = Annotated[str, PlainValidator(_text)]
Day = Annotated[date, PlainSerializer(date.isoformat, return_type=str)]
Value = Annotated[
    Measured, PlainValidator(read_measured), PlainSerializer(lambda value: value.to_dict())
]
"""A metric's value: an `Interval`, or `Undefined` with its reason."""
