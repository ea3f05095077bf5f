"""The file beside a study in which its trained judges' numbers are kept. It only grows."""

import json
from pathlib import Path

from filelock import FileLock

from calibrate.core.errors import InputError
from calibrate.core.messages import msg
from calibrate.core.settings import Settings
from calibrate.core.text_files import read_text, write_text, writing
from calibrate.ensembles.model import Model

_FORMAT = 1


class Frozen(Settings):
    """One model, and what it was trained on."""

    name: str
    criterion: str | None
    round: str | None
    model: Model
    members: str
    """A fingerprint of the question and of the members' settings."""
    dev: str
    """A fingerprint of the dev items, their labels, and any recorded verdicts on them."""
    items: str
    """A hash of each of those items, with spaces between."""


def frozen_path(study: Path) -> Path:
    return study.with_suffix(".trained.json")


def read_frozen(path: Path) -> list[Frozen]:
    """Oldest first."""
    if not path.exists():
        return []
    text = read_text(path)
    try:
        content = json.loads(text)
        if content["format"] <= _FORMAT:
            return [Frozen.model_validate(each) for each in content["trained"]]
    except (ValueError, LookupError, TypeError, RecursionError, InputError):
        raise InputError(
            msg(
                "{path} is damaged, or was not written by calibrate. Restore it from version "
                "control, or delete it to train its judges again.",
                path=path,
            )
        ) from None
    raise InputError(msg("{path} is from a newer release. Upgrade calibrate.", path=path))


def freeze(path: Path, new: Frozen) -> Model:
    """Keep the model, unless another run has just kept one for the same data. That one stands."""
    with writing(path), FileLock(path.with_name(f".{path.name}.lock")):
        entries = read_frozen(path)
        for each in entries:
            if (each.members, each.dev) == (new.members, new.dev):
                return each.model
        content = {"format": _FORMAT, "trained": [each.model_dump() for each in (*entries, new)]}
        write_text(path, json.dumps(content, ensure_ascii=False, indent=2) + "\n")
    return new.model
