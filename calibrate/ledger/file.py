"""The ledger's file: a line of JSON for each entry, only ever added to. This loads no pandas."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar, get_args

from calibrate.core.errors import InputError
from calibrate.core.messages import msg
from calibrate.core.starter_files import LEDGER_NAME
from calibrate.core.text_files import reading, replacing, writing
from calibrate.ledger.entries import LEDGER_FORMAT, Entry, LabelSet, identity

E = TypeVar("E", bound=Entry)

_KINDS = {kind.model_fields["kind"].default: kind for kind in get_args(Entry)}
_CONFLICT_MARKERS = (b"<<<<<<<", b"|||||||", b"=======", b">>>>>>>")


class Ledger:
    """Entries in the order of their times. One that a merge repeated counts once, as its first."""

    def __init__(self, entries: Iterable[Entry] = ()) -> None:
        self._entries: dict[str, Entry] = {}
        for entry in sorted(entries, key=_in_time):
            self._entries.setdefault(identity(entry), entry)

    def __iter__(self) -> Iterator[Entry]:
        return iter(self._entries.values())

    def __contains__(self, entry: Entry) -> bool:
        return identity(entry) in self._entries

    def all(self, kind: type[E]) -> list[E]:
        return [entry for entry in self if isinstance(entry, kind)]

    def label_set(self, key: str | None) -> LabelSet | None:
        return next((each for each in self.all(LabelSet) if each.key == key), None)


def ledger_in(folder: Path) -> Path:
    return folder / LEDGER_NAME


def read_ledger(*paths: Path) -> Ledger:
    """Several files read as one. A file that does not exist is empty."""
    entries: list[Entry] = []
    for path in filter(Path.exists, paths):
        with reading(path):
            lines = enumerate(path.read_bytes().splitlines(), 1)
        entries += [
            _parse(line, msg("{path}, line {line}", path=path, line=n))
            for n, line in lines
            if line.strip()
        ]
    return Ledger(entries)


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Processes take turns from reading a ledger to adding to it."""
    from filelock import FileLock  # Slow to load, and `check` only reads.

    lock = FileLock(path.with_name(f".{path.name}.lock"))
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def append(path: Path, entries: Iterable[Entry]) -> None:
    """Add those that the file lacks: all of them, or none. Call it while `locked`."""
    known = read_ledger(path)
    lines = b"".join(_line(entry) for entry in Ledger(entries) if entry not in known)
    if not lines:
        return
    with replacing(path) as draft:
        before = path.read_bytes() if path.exists() else b""
        draft.write_bytes(before + b"\n" * (before[-1:] not in (b"", b"\n")) + lines)


def _line(entry: Entry) -> bytes:
    content = {"format": LEDGER_FORMAT, **entry.model_dump(mode="json")}
    return json.dumps(content, ensure_ascii=False).encode(errors="backslashreplace") + b"\n"


def _parse(line: bytes, where: str) -> Entry:
    if line.startswith(_CONFLICT_MARKERS):
        raise InputError(
            msg(
                "{where}: a merge left a conflict marker. Delete the marker lines and keep the "
                "lines of both sides. With `{ledger_name} merge=union` in .gitattributes, git "
                "does that.",
                where=where,
                ledger_name=LEDGER_NAME,
            )
        )
    try:
        content = json.loads(line)
        if content["format"] > LEDGER_FORMAT:
            raise InputError(
                msg(
                    "{where}: format {format} is from a newer release. Upgrade calibrate.",
                    where=where,
                    format=content["format"],
                )
            )
        entry: Entry = _KINDS[content["kind"]].model_validate(content)
    except InputError:
        raise
    except (ValueError, LookupError, TypeError, RecursionError):
        raise InputError(
            msg(
                "{where}: this is damaged, or was not written by calibrate. Restore the line from "
                "version control: without it, an earlier try or a withdrawal may be forgotten.",
                where=where,
            )
        ) from None
    return entry


def _in_time(entry: Entry) -> tuple[float, str]:
    at = getattr(entry, "at", None)
    return at.timestamp() if at else 0.0, identity(entry)
