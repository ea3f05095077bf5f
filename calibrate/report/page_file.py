"""Writing a page to a file that the user named."""

from pathlib import Path

from calibrate.core.errors import InputError
from calibrate.core.messages import msg
from calibrate.core.text_files import reading, write_text


def write_page(path: Path, page: str) -> None:
    """An earlier page is replaced. Anything else may be someone's only copy of their labels."""
    if path.is_file() and not _holds_a_page(path):
        raise InputError(
            msg(
                "{path} exists and is no HTML page, so it is left as it is. Name another file, "
                "such as report.html.",
                path=path,
            )
        )
    write_text(path, page)


def _holds_a_page(path: Path) -> bool:
    with reading(path), path.open(encoding="utf-8-sig", errors="replace") as file:
        start = file.read(1000).lstrip().lower()
    if path.suffix.lower() in (".html", ".htm"):
        return not start or start.startswith("<")
    # Some tools export a table as HTML under the name of a workbook.
    return not start or (start.startswith("<!doctype html>") and path.suffix.lower() != ".xls")
