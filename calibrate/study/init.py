"""Make a lab: the starter files, in a folder of the user's."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from calibrate.core.starter_files import LEDGER_NAME, STARTER_LAB, starter_files
from calibrate.core.text_files import writing

_IGNORED_BY_GIT = ".env\n*.sqlite*\n.lock\n.*.lock\n"
_MERGED_BY_GIT = f"{LEDGER_NAME} merge=union\n"


@dataclass(frozen=True)
class Lab:
    written: tuple[Path, ...]
    kept: tuple[Path, ...]
    """The files that were there already. They are left as they are."""


def init(folder: str | PathLike[str] = ".") -> Lab:
    """Write `judges/`, `human_labels/`, `notebooks/` and `reports/`. Nothing is overwritten.

    Args:
        folder: Where the lab goes. It is made if need be.

    Returns:
        The paths of the files `written`, and of those `kept` because they were there already.

    Raises:
        InputError: The folder cannot be written.

    Examples:
        >>> lab = calibrate.init("my-lab")
        >>> "starter.yaml" in [path.name for path in lab.written]
        True
        >>> calibrate.init("my-lab").written
        ()
    """
    return write_missing(Path(folder).expanduser(), _contents())


def write_missing(folder: Path, files: Iterable[tuple[Path, bytes]]) -> Lab:
    written, kept = [], []
    for name, content in files:
        path = folder / name
        with writing(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            try:
                with path.open("xb") as file:
                    file.write(content)
                written.append(path)
            except FileExistsError:
                kept.append(path)
    return Lab(tuple(written), tuple(kept))


def _contents() -> Iterator[tuple[Path, bytes]]:
    for name in starter_files():
        yield name, (STARTER_LAB / name).read_bytes()
    yield Path(".gitignore"), _IGNORED_BY_GIT.encode()
    yield Path(".gitattributes"), _MERGED_BY_GIT.encode()
