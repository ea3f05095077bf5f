"""The records in a JSON file of any size, holding one at a time.

Streaming parsers refuse the `NaN` that Python's tools write, so this steps with Python's own.
"""

import json
import re
from collections.abc import Collection, Iterator
from typing import Any, TextIO

from calibrate.core.messages import msg
from calibrate.data.formats.limits import MAX_LINE_CHARACTERS

_DECODER = json.JSONDecoder(strict=False)
_TOKEN = re.compile(r"[^\s\ufeff]")
_CHARACTERS_AT_ONCE = 1_000_000


def streamed_records(file: TextIO, lists: Collection[str]) -> Iterator[Any]:
    """What lies at the dotted paths `lists`, or else the objects at the top. Else ValueError."""
    reader = _Reader(file)
    while reader.next_character():
        yield from reader.walk("", lists)


def records_within(value: Any, path: str) -> Iterator[Any]:
    """The same for one path in a value that is held whole."""
    if isinstance(value, list):
        for part in value:
            yield from records_within(part, path)
    elif isinstance(value, dict):
        key, _, rest = path.partition(".")
        yield from records_within(value.get(key), rest) if path else [value]


class _Reader:
    def __init__(self, file: TextIO) -> None:
        self._file, self._text, self._at = file, "", 0

    def _read_more(self) -> bool:
        rest = self._text[self._at :]
        more = self._file.read(max(_CHARACTERS_AT_ONCE, len(rest)))
        self._text, self._at = rest + more, 0
        return bool(more)

    def next_character(self) -> str:
        while not (found := _TOKEN.search(self._text, self._at)):
            if not self._read_more():
                return ""
        self._at = found.start()
        return found[0]

    def _take(self, expected: str) -> str:
        found = self.next_character()
        if not found or found not in expected:
            found = found or msg("the end")
            raise ValueError(
                msg("expected one of {expected} and found {found}", expected=expected, found=found)
            )
        self._at += 1
        return found

    def _value(self) -> Any:
        self.next_character()
        if len(self._text) - self._at < 100:  # so that no number is cut in two
            self._read_more()
        while True:
            try:
                value, self._at = _DECODER.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                if len(self._text) - self._at > MAX_LINE_CHARACTERS or not self._read_more():
                    raise ValueError(error.msg) from None
            else:
                return value

    def _members(self, brackets: str) -> Iterator[None]:
        self._take(brackets[0])
        if self.next_character() == brackets[1]:
            self._take(brackets[1])
            return
        yield
        while self._take("," + brackets[1]) == ",":
            yield

    def walk(self, path: str, lists: Collection[str]) -> Iterator[Any]:
        opening = self.next_character()
        if opening == "[":
            for _ in self._members("[]"):
                yield from [self._value()] if path in ("", *lists) else self.walk(path, lists)
        elif opening == "{" and path not in lists:
            yield from self._walk_object(path, lists)
        elif isinstance(value := self._value(), dict) or not path:
            yield value

    def _walk_object(self, path: str, lists: Collection[str]) -> Iterator[Any]:
        own, holds_records = {}, bool(path)
        for _ in self._members("{}"):
            key = self._value()
            self._take(":")
            inner = f"{path}.{key}".lstrip(".")
            if any(f"{each}.".startswith(f"{inner}.") for each in lists):
                holds_records |= self.next_character() == "["
                for record in self.walk(inner, lists):
                    holds_records = True
                    yield record
            else:
                own[key] = self._value()
        if not holds_records:
            yield own
