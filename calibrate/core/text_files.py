"""Text to and from files."""

import io
import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TextIO
from uuid import uuid4

from calibrate.core.errors import InputError
from calibrate.core.library_wording import recognized
from calibrate.core.messages import msg

_DETECTED_FROM_BYTES = 4_000_000
# On a short file, a detector that may choose any encoding often chooses a rare one. Bytes seldom
# fit the first two by chance, so these rank above whatever merely looks likelier.
_RANKS = {"utf_8": 0, "gb2312": 1, "utf_16": 2, "gb18030": 2, "big5": 2, "cp932": 2, "cp1252": 2}


def check_encoding(encoding: str) -> str:
    """Refuse a name that is no text encoding."""
    try:
        io.TextIOWrapper(io.BytesIO(), encoding)
    except (LookupError, ValueError):
        raise InputError(
            msg(
                "'{encoding}' is not an encoding. Usual ones are utf-8, gbk, big5, utf-16 and "
                "cp1252.",
                encoding=encoding,
            )
        ) from None
    return encoding


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn the system's refusal to read `path` into a clear error."""
    try:
        yield
    except OSError as error:
        raise InputError(
            msg(
                "{path}: cannot be read: {cause}.",
                path=path,
                cause=recognized(error.strerror or error),
            )
        ) from None


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn the system's refusal to write `path` into a clear error."""
    try:
        yield
    except OSError as error:
        raise InputError(
            msg(
                "{path}: cannot be written: {cause}. Close it if another program has it open, or "
                "choose another place.",
                path=path,
                cause=recognized(error.strerror or error),
            )
        ) from None


def _detect(start: bytes) -> str:
    if len(start) == _DETECTED_FROM_BYTES:  # End the sample between two characters.
        start = start[: (max(start.rfind(b"\n"), start.rfind(b",")) + 1) // 2 * 2]
    from charset_normalizer import from_bytes  # Slow to load, and `check` reads no table.

    matches = from_bytes(start, cp_isolation=list(_RANKS), threshold=100)
    fitting = [name for match in matches for name in match.could_be_from_charset]
    best = min(fitting, key=lambda name: _RANKS.get(name, 0), default="utf_8")
    return "gb18030" if best == "gb2312" else best


@contextmanager
def open_text(path: Path, encoding: str | None = None) -> Iterator[TextIO]:
    """A file as text, in the named encoding or else the detected one, line ends untouched."""
    with reading(path), io.BufferedReader(io.FileIO(path), _DETECTED_FROM_BYTES) as binary:
        encoding = encoding or _detect(binary.peek())
        try:
            yield io.TextIOWrapper(binary, check_encoding(encoding), newline="")
        except UnicodeError:
            raise InputError(
                msg(
                    "{path}: not {encoding} text throughout. Save it as UTF-8, or name its "
                    "encoding with the `encoding` option.",
                    path=path,
                    encoding=encoding,
                )
            ) from None


def read_text(path: Path, encoding: str | None = None) -> str:
    """The text of a file, in the named encoding or else the detected one."""
    with open_text(path, encoding) as file:
        return file.read().removeprefix("\ufeff")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A file to write, which takes the place of `path` only once it is whole."""
    with writing(path):
        target = path.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.parent / f".{uuid4().hex}.part"
        draft.touch()
        try:
            yield draft
            with suppress(FileNotFoundError):
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def move_all(moves: Iterable[tuple[Path, Path]]) -> None:
    """Make every move or none: on Windows, a file that Excel has open cannot be moved."""
    with ExitStack() as undo:
        for source, target in moves:
            source.replace(target)
            undo.callback(target.replace, source)
        undo.pop_all()


def write_text(path: Path, text: str) -> None:
    """Write UTF-8 text, making its folder if need be. A failure leaves the old file as it was."""
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8", errors="backslashreplace", newline="")
