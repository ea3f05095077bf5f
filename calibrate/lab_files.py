"""Where the starter files are: beside the package in a checkout, inside it in a wheel."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
STARTER_LAB = _PACKAGE / "lab" if (_PACKAGE / "lab").is_dir() else _PACKAGE.parent
