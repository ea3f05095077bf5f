"""Bytes on disk to text."""

from pathlib import Path

from charset_normalizer import from_bytes

from calibrate.errors import InputError


def read_text(path: Path, encoding: str | None = None) -> str:
    """The text of a file, in the named encoding or else the detected one."""
    try:
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}.") from None
    match = from_bytes(content, cp_isolation=[encoding] if encoding else None).best()
    if match is None:
        raise InputError(f"{path}: not text in a known encoding. Save it as UTF-8.")
    return str(match)
