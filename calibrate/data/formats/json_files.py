"""JSON and JSON Lines files."""

import json
import math
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, TextIO

import pandas as pd

from calibrate.core.errors import InputError, suggest
from calibrate.core.library_wording import recognized
from calibrate.core.messages import listed, message_of, msg, msg_in
from calibrate.core.packed_lists import PackedList
from calibrate.core.text_files import open_text, read_text
from calibrate.data.cells import quoted
from calibrate.data.formats.grid import unique_headers
from calibrate.data.formats.limits import (
    MAX_COLUMNS,
    MAX_FILE_BYTES,
    MAX_NESTING,
    bounded_lines,
    check_limit,
    over_limit,
)
from calibrate.data.options import ReadOptions
from calibrate.data.places import place_in
from calibrate.data.table import Table

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")

_FLATTEN = msg("Keep only the fields that you need.")
_CHARACTERS_AT_ONCE = 1_000_000
_BEFORE_FIRST_OBJECT = re.compile(r"\ufeff?[ \t\r\n]*\[[ \t\r\n]*(?=\{)")
_BEFORE_NEXT_OBJECT = re.compile(r"[ \t\r\n]*,[ \t\r\n]*(?=\{)")
_OBJECT_ON_EACH_LINE = re.compile(r"\s*\{.*\}[^\S\n]*\n\s*\{")


@dataclass(frozen=True)
class JsonLayout:
    """Where one tool keeps things in its JSON."""

    lists: tuple[str, ...] = ()
    """The dotted paths at which a document may keep its records."""
    named_lists: tuple[str, ...] = ()
    """Keys of lists whose objects each become columns under their `name`."""
    tidied: Callable[[Mapping[str, Any]], Mapping[str, Any]] = lambda record: record
    """A record without the fields that would be mistaken for columns of ours."""
    wrote: Callable[[Mapping[str, Any]], bool] = lambda record: False
    """Whether a record is this tool's, so that its list is read whatever else the file holds."""


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Plain JSON keeps the last of two equal keys in silence."""
    content = dict(pairs)
    if len(content) < len(pairs):
        seen: set[str] = set()
        for key, _ in pairs:
            if key in seen:
                raise ValueError(msg("the key {key} is given twice", key=quoted([key])))
            seen.add(key)
    return content


_DECODER = json.JSONDecoder(object_pairs_hook=_object, strict=False)


def _parse(text: str, path: Path, line: int | None = None) -> Any:
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError as error:
        line = line or error.lineno
        problem: str = msg(
            "not valid JSON: {cause} (column {column})",
            cause=recognized(error.msg),
            column=error.colno,
        )
    except RecursionError:
        problem = msg("over the limit of {most} levels of nesting", most=MAX_NESTING)
    except ValueError as error:
        problem = message_of(error)
    where = place_in(path, "line", line) if line else path
    raise InputError(
        msg("{where}: {problem}. Mend it and try again.", where=where, problem=problem)
    )


def json_lines(path: Path, file: TextIO) -> Iterator[Any]:
    """The value on each line."""
    lines = enumerate(bounded_lines(path, file), 1)
    return (_parse(line.lstrip("\ufeff"), path, number) for number, line in lines if line.strip())


def json_lines_tables(
    path: Path, options: ReadOptions, size: int | None, layouts: Sequence[JsonLayout]
) -> Iterator[Table]:
    """An object on each line, `size` at a time or all at once."""
    with open_text(path, options.encoding) as file:
        lines = (pair for pair in enumerate(bounded_lines(path, file), 1) if pair[1].strip())
        first = list(islice(lines, 1))
        if first and first[0][1].lstrip().startswith("["):
            yield from json_tables(path, options, size, layouts)
            return
        records = (
            (number, _parse(line.lstrip("\ufeff"), path, number))
            for number, line in chain(first, lines)
        )
        while len(
            (table := records_table(str(path), islice(records, size), "line", layouts)).frame
        ):
            yield table


def json_tables(
    path: Path, options: ReadOptions, size: int | None, layouts: Sequence[JsonLayout]
) -> Iterator[Table]:
    """One JSON document, or JSON Lines under the name `.json`."""
    check_limit(
        str(path),
        msg_in("after a number", "bytes"),
        path.stat().st_size,
        MAX_FILE_BYTES,
        msg("Save it as JSON Lines."),
    )
    with suppress(json.JSONDecodeError):
        objects = enumerate(_list_of_objects(path, options), 1)
        yield records_table(str(path), objects, "record", layouts)
        return
    text = read_text(path, options.encoding).rstrip()
    if _OBJECT_ON_EACH_LINE.match(text):
        del text
        yield from json_lines_tables(path, options, size, layouts)
        return
    records = _records(path, _parse(text, path), layouts, options.records) if text else []
    del text
    yield records_table(str(path), enumerate(records, 1), "record", layouts)


def _list_of_objects(path: Path, options: ReadOptions) -> Iterator[Any]:
    """The usual document, parsed without holding all of it. JSONDecodeError for any other."""
    text, before = "", _BEFORE_FIRST_OBJECT
    with open_text(path, options.encoding) as file:
        while more := file.read(max(_CHARACTERS_AT_ONCE, len(text))):
            text, end = text + more, 0
            if before is _BEFORE_FIRST_OBJECT and not before.match(text):
                break
            # The object may end in the next piece. If it is broken, `_parse` will say where.
            with suppress(ValueError, RecursionError):
                while found := before.match(text, end):
                    record, end = _DECODER.raw_decode(text, found.end())
                    yield record
                    before = _BEFORE_NEXT_OBJECT
            text = text[end:]
    if before is _BEFORE_FIRST_OBJECT or text.strip(" \t\r\n") != "]":
        raise json.JSONDecodeError("not a list of objects", "", 0)


def _records(
    path: Path, document: Any, layouts: Sequence[JsonLayout], named: str | None
) -> list[Any]:
    """The rows of a document, in each of the shapes that pandas and other tools write."""
    if isinstance(document, list):
        return document
    found = dict(_lists_of_records(document, ""))
    if named in found:
        return found[str(named)]
    if (
        isinstance(document, dict)
        and document
        and (rows := _pandas_rows(path, document)) is not None
    ):
        return rows
    if named and len(found) > 1:
        raise InputError(
            msg(
                "{path}: no list of records is at '{named}'. {fix}",
                path=path,
                named=named,
                fix=suggest(named, found),
            )
        )
    known = [
        at
        for layout in layouts
        for at in layout.lists
        if at in found and layout.wrote(found[at][0])
    ]
    for candidates in (known[:1], [at for at in found if "." not in at], list(found)):
        if len(candidates) == 1:
            return found[candidates[0]]
    if found:
        lists = listed(f"{at} ({len(records):,})" for at, records in islice(found.items(), 20))
        raise InputError(
            msg(
                "{path}: it has several lists of records: {lists}. Name one, such as `--records "
                "{longest}` (`records` in a study or in Python).",
                path=path,
                lists=lists,
                longest=max(found, key=lambda at: len(found[at])),
            )
        )
    raise InputError(
        msg(
            '{path}: expected one list of objects, such as [{{"id": "1", "label": "pass"}}].',
            path=path,
        )
    )


def _pandas_rows(path: Path, document: dict[str, Any]) -> list[Any] | None:
    parts = list(document.values())
    headers, data = document.get("columns"), document.get("data")
    if isinstance(data, list) and _same_length_lists([headers, *data]):
        names = unique_headers(str(path), document["columns"])
        return [dict(zip(names, row, strict=True)) for row in data]
    if _same_length_lists(parts) and not all(map(is_records, parts)):
        return [dict(zip(document, row, strict=True)) for row in zip(*parts, strict=True)]
    if all(isinstance(part, dict) for part in parts) and all(map(str.isdecimal, parts[0])):
        rows = dict.fromkeys(row for part in parts for row in part)
        return [{column: part.get(row) for column, part in document.items()} for row in rows]
    return None


def _lists_of_records(value: Any, at: str) -> Iterator[tuple[str, list[Any]]]:
    if is_records(value):
        yield at, value
    elif isinstance(value, dict) and at.count(".") < MAX_NESTING:
        for key, part in value.items():
            yield from _lists_of_records(part, f"{at}.{key}" if at else key)


def is_records(part: Any) -> bool:
    return isinstance(part, list) and bool(part) and all(isinstance(row, dict) for row in part)


def _same_length_lists(parts: list[Any]) -> bool:
    return all(isinstance(part, list) and len(part) == len(parts[0]) for part in parts)


def records_table(
    name: str, records: Iterable[tuple[int, Any]], unit: str, layouts: Sequence[JsonLayout] = ()
) -> Table:
    """Numbered objects as rows. A nested field becomes a column such as `outputs.answer`."""
    named_lists = {key for layout in layouts for key in layout.named_lists}
    rows, numbers = [], []
    headers: dict[str, None] = {}
    at = partial(place_in, name, unit)
    for number, record in records:
        if not isinstance(record, Mapping):
            raise InputError(
                msg(
                    "{at}: expected an object in curly brackets, found {kind}. Write each row "
                    'like {{"id": "1", "label": "pass"}}.',
                    at=at(number),
                    kind=type(record).__name__,
                )
            )
        if _is_too_deep(record):
            raise over_limit(at(number), msg("levels of nesting"), MAX_NESTING, _FLATTEN)
        for layout in layouts:
            record = layout.tidied(record)
        fields = list(_fields(record, "", named_lists))
        row = dict(fields)
        if len(row) < len(fields):
            raise InputError(
                msg("{at}: two nested fields have the same dotted name. Rename one.", at=at(number))
            )
        headers.update(dict.fromkeys(row))
        if len(headers) > MAX_COLUMNS:
            raise over_limit(at(number), msg_in("after a number", "columns"), MAX_COLUMNS, _FLATTEN)
        rows.append(row)
        numbers.append(number)
    index = pd.Index(numbers, dtype=int)
    # As objects, so that a long id beside a null never becomes a float.
    columns = {
        header: pd.Series([row.get(key, math.nan) for row in rows], index, dtype=object)
        for header, key in zip(unique_headers(name, headers), headers, strict=True)
    }
    return Table(name, pd.DataFrame(columns, index, copy=False), unit)


def _is_too_deep(record: Mapping[str, Any]) -> bool:
    level, depth = list(record.values()), 1
    while nested := [value for value in level if isinstance(value, list | dict)]:
        depth += 1
        if depth > MAX_NESTING:
            return True
        level = [
            inner
            for value in nested
            for inner in (value.values() if isinstance(value, dict) else value)
        ]
    return False


def _fields(
    record: Mapping[str, Any], prefix: str, named_lists: Collection[str]
) -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if key in named_lists and is_records(value):
            for entry in value:
                yield from _fields(entry, f"{prefix}{entry.get('name')}.", named_lists)
        elif isinstance(value, dict) and value and key not in ("contexts", "details"):
            yield from _fields(value, f"{prefix}{key}.", named_lists)
        else:
            yield f"{prefix}{key}", PackedList(value) if isinstance(value, list) else value
