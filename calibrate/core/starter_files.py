"""Where the starter files are: beside the package in a checkout, inside it in a wheel."""

from pathlib import Path

_PACKAGE = Path(__file__).parent.parent
STARTER_LAB = _PACKAGE / "lab" if (_PACKAGE / "lab").is_dir() else _PACKAGE.parent

LEDGER_NAME = "calibrate-ledger.jsonl"

_FOLDERS = ("judges", "human_labels", "notebooks")
# In a checkout, these folders also hold stored replies, a ledger and perhaps a key.
_SUFFIXES = (".yaml", ".json", ".jsonl", ".csv", ".md", ".py", ".ipynb")


def starter_files() -> list[Path]:
    """The files of a new lab, relative to `STARTER_LAB`."""
    found = (path for folder in _FOLDERS for path in (STARTER_LAB / folder).rglob("*"))
    found = (path for path in found if path.name != LEDGER_NAME)
    names = (path.relative_to(STARTER_LAB) for path in found if path.suffix in _SUFFIXES)
    visible = (name for name in names if not any(part.startswith(".") for part in name.parts))
    return [*sorted(visible), Path("reports", "README.md")]
