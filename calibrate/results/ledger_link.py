"""Where a result was recorded. It is kept with the evidence, since it is no part of the finding."""

import os
from pathlib import Path

from pydantic import AwareDatetime

from calibrate.core.errors import InputError
from calibrate.core.messages import msg
from calibrate.results.fields import Record
from calibrate.results.result_file import read_versioned, to_json

_NAME = "recorded.json"
_FORMAT = 1


class LedgerLink(Record):
    path: str
    """Of the ledger. Once saved it starts from the result's folder, so that a lab can move."""
    label_set: str
    tested_at: AwareDatetime
    round_began: AwareDatetime


def relative_path(path: Path, start: Path) -> str:
    try:
        return Path(os.path.relpath(path.resolve(), start.resolve())).as_posix()
    except ValueError:  # On another drive of Windows.
        return path.resolve().as_posix()


def write_link(link: LedgerLink, evidence: Path, folder: Path) -> None:
    """`folder` is the result's, to which `evidence` will belong."""
    stored = link.model_dump(mode="json") | {"path": relative_path(Path(link.path), folder)}
    (evidence / _NAME).write_text(to_json({"format": _FORMAT, **stored}), encoding="utf-8")


def read_link(evidence: Path) -> LedgerLink | None:
    path = evidence / _NAME
    if not path.exists():
        return None
    stored = read_versioned(path, _FORMAT)
    try:
        return LedgerLink.model_validate(stored)
    except ValueError:
        raise InputError(
            msg("{path}: this is damaged, or was not written by calibrate.", path=path)
        ) from None
