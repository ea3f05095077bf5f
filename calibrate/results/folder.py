"""A result's folder. Saving into one never loses what was there."""

import filecmp
import shutil
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock

from calibrate.core.errors import InputError
from calibrate.core.messages import msg
from calibrate.core.text_files import move_all, write_text, writing
from calibrate.data.formats.write import write_verdicts
from calibrate.results.evidence import TIME_FILE, read_evidence, write_evidence
from calibrate.results.findings import Findings
from calibrate.results.ledger_link import write_link
from calibrate.results.result_file import (
    OVERVIEW_FILE,
    earlier_folders,
    read_result,
    result_folder,
    to_json,
)

# result.json comes last: it goes aside first and arrives last, so a folder that has it is whole.
_PARTS = ("evidence", "verdicts.csv", "report.html", "result.json")
_SCRATCH = ".saving-"


def save_findings(findings: Findings, report: str, folder: Path) -> Path | None:
    """Write the folder. Returns where an earlier result was put, if there was one that differs."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / ".lock"):
            for left_by_a_kill in folder.glob(f"{_SCRATCH}*"):
                shutil.rmtree(left_by_a_kill, ignore_errors=True)
            with TemporaryDirectory(dir=folder, prefix=_SCRATCH) as scratch:
                fresh = Path(scratch)
                write_evidence(findings, fresh / "evidence")
                if findings.ledger:
                    write_link(findings.ledger, fresh / "evidence", folder)
                write_verdicts(findings.verdicts, fresh / "verdicts.csv")
                (fresh / "report.html").write_text(report, encoding="utf-8")
                (fresh / "result.json").write_text(
                    to_json(findings.result.to_dict()), encoding="utf-8"
                )
                return _put_in_place(fresh, folder)
    except OSError as error:
        raise InputError(
            msg(
                "{folder}: the result cannot be saved: {error}. What it held is as it was. Close "
                "any of its files that another program has open.",
                folder=folder,
                error=error,
            )
        ) from None


def save_overview(content: str, page: str, folder: Path) -> Path | None:
    """It follows from the results beside it, so only what is no overview is kept, in `earlier/`."""
    aside = None
    with writing(folder), FileLock(folder / ".lock"):
        present = [name for name in reversed(_PARTS) if (folder / name).exists()]
        if "result.json" in present or (present and not (folder / OVERVIEW_FILE).exists()):
            aside = next_earlier_folder(folder)
            replace_files(folder, present, aside, [])
        write_text(folder / OVERVIEW_FILE, content)
        write_text(folder / "report.html", page)
    return aside


def load_findings(folder: Path) -> Findings:
    return read_evidence(read_result(folder), result_folder(folder) / "evidence")


def _put_in_place(fresh: Path, folder: Path) -> Path | None:
    present = [name for name in reversed(_PARTS) if (folder / name).exists()]
    compared = ["result.json", "verdicts.csv", "evidence/index.json"]
    differs = present and filecmp.cmpfiles(folder, fresh, compared, shallow=False)[0] != compared
    if not differs and (first_made := folder / "evidence" / TIME_FILE).exists():
        shutil.copyfile(first_made, fresh / "evidence" / TIME_FILE)
    aside = next_earlier_folder(folder) if differs else fresh / "replaced"
    replace_files(folder, present, aside, [(fresh / name, folder / name) for name in _PARTS])
    return aside if differs else None


def next_earlier_folder(folder: Path) -> Path:
    last = earlier_folders(folder)[-1:]
    return folder / "earlier" / f"{int(last[0].name) + 1 if last else 1:03}"


def replace_files(
    folder: Path, old: Sequence[str], aside: Path, new: Sequence[tuple[Path, Path]]
) -> None:
    """Move the `old` files aside and the `new` ones in, or else leave the folder as it was."""
    aside.mkdir(parents=True)
    try:
        move_all([*((folder / name, aside / name) for name in old), *new])
    except OSError:
        aside.rmdir()
        raise
