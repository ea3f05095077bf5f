"""The code that stands in for an item's id while it is being labelled.

An id can give the answer away, and so can the order of a pair. The code hides both from the eye
and needs no key, so a sheet or an export stays a labels table wherever it travels. It is no cipher.
"""

import re
from base64 import b32decode, b32encode
from dataclasses import dataclass, replace
from hashlib import shake_128

import numpy as np
import pandas as pd

from calibrate.core.errors import InputError
from calibrate.core.messages import all_of, msg
from calibrate.core.scales import Scale
from calibrate.data.cells import Mask, quoted, translate, trimmed
from calibrate.data.table import Table
from calibrate.data.words import plain

_PREFIX = "blind1-"  # The digit is the format's version.
_QUEUE_PREFIX = "blind2-"  # A reader that knows no queues must not take these for random items.
_CODE = re.compile(r"blind[12]-\w{16,}", re.IGNORECASE)
_CHECK_BYTES = 5


@dataclass(frozen=True)
class Hidden:
    """What a rater must not see."""

    id: str
    scale: Scale
    reversed: bool = False
    dev_only: bool = False
    queue: str | None = None
    """The name of the planned queue that chose it."""


def seal(hidden: Hidden, id_bytes: int = 0) -> str:
    """The code. Ids are padded to `id_bytes`, since their length could tell as much as they do."""
    head = f"{hidden.reversed:d}{hidden.dev_only:d}{hidden.queue or ''} {hidden.scale} ".encode()
    content = head + hidden.id.encode().ljust(id_bytes)
    check = shake_128(content).digest(_CHECK_BYTES)
    prefix = _QUEUE_PREFIX if hidden.queue else _PREFIX
    return prefix + b32encode(check + _masked(content, check)).decode().rstrip("=").lower()


def unseal(code: str) -> Hidden | None:
    """What a code holds; None if it is no code, or a damaged one."""
    if not _CODE.fullmatch(code):
        return None
    text = code[len(_PREFIX) :]
    try:
        packed = b32decode(text + "=" * (-len(text) % 8), casefold=True)
    except ValueError:
        return None
    check = packed[:_CHECK_BYTES]
    content = _masked(packed[_CHECK_BYTES:], check)
    if shake_128(content).digest(_CHECK_BYTES) != check:
        return None
    flags, scale, item = content.decode().split(" ", 2)
    return Hidden(
        item.rstrip(" "), Scale.parse(scale), flags[0] == "1", flags[1] == "1", flags[2:] or None
    )


def _masked(content: bytes, check: bytes) -> bytes:
    mask = shake_128(check).digest(len(content))
    return bytes(byte ^ noise for byte, noise in zip(content, mask, strict=True))


def open_codes(table: Table, column: str, scale: Scale | None) -> tuple[Table, Scale | None]:
    """The table with an id, `shown_order` and `split` for each code, and the scale asked on."""
    if column not in table or not (is_code := _are_codes(table.frame[column])).any():
        return table, scale
    codes = table.values(column)
    hidden = {code: found for code in codes[is_code].unique() if (found := unseal(code))}
    if (damaged := is_code & ~codes.isin(list(hidden))).any():
        raise table.error(
            damaged,
            msg("the code {code} has been changed", code=quoted(codes[damaged][:1])),
            msg("Copy it back from the sheet as it was sent out, or delete the row."),
        )
    scales = list(dict.fromkeys(found.scale for found in hidden.values()))
    if len(scales) > 1 or scale not in (None, scales[0]):
        fix = (
            msg("Keep each scale in its own file.")
            if scales[1:]
            else msg("It cannot be read as {scale}.", scale=scale)
        )
        raise InputError(
            msg(
                "{table}: people were asked on the scale {scales}. {fix}",
                table=table.name,
                scales=all_of(map(str, scales)),
                fix=fix,
            )
        )
    prefix = _prefix(column)
    meanings = {
        column: {code: found.id for code, found in hidden.items()},
        prefix + "shown_order": {code: "ba" for code, found in hidden.items() if found.reversed},
        prefix + "split": {code: "dev" for code, found in hidden.items() if found.dev_only},
    }
    if marks := {code: found.queue for code, found in hidden.items() if found.queue}:
        meanings[prefix + "queue"] = marks
    opened = {
        name: np.where(is_code, translate(codes, meaning.get), table.values(name))
        for name, meaning in meanings.items()
    }
    return replace(table, frame=table.frame.assign(**opened)), scales[0]


def _are_codes(cells: pd.Series) -> Mask:
    return trimmed(cells).str.fullmatch(_CODE).to_numpy(bool)


def dev_only_ids(table: Table, column: str) -> frozenset[str]:
    """The ids in `column` whose `split` says that their labels may decide nothing."""
    is_dev = translate(table.values(_prefix(column) + "split"), plain) == "dev"
    return frozenset(table.only(is_dev).values(column).dropna())


def _prefix(column: str) -> str:
    """A full Label Studio export holds the task's fields under `data.`."""
    return "data." if column.startswith("data.") else ""
