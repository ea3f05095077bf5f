"""A result's folder. Saving into one never loses what was there."""

import filecmp
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock

from calibrate.core.errors import InputError
from calibrate.data.formats.write import write_verdicts
from calibrate.results.evidence import read_evidence, write_evidence
from calibrate.results.findings import Findings
from calibrate.results.result_file import earlier_folders, read_result, result_folder, to_json

# result.json comes last: it goes aside first and arrives last, so a folder that has it is whole.
_PARTS = ("evidence", "verdicts.csv", "report.html", "result.json")


def save_findings(findings: Findings, report: str, folder: Path) -> Path | None:
    """Write the folder. Returns where an earlier result was put, if there was one that differs."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with (
            FileLock(folder / ".lock"),
            TemporaryDirectory(dir=folder, prefix=".saving-") as scratch,
        ):
            fresh = Path(scratch)
            write_evidence(findings, fresh / "evidence")
            write_verdicts(findings.verdicts, fresh / "verdicts.csv")
            (fresh / "report.html").write_text(report, encoding="utf-8")
            (fresh / "result.json").write_text(to_json(findings.result.to_dict()), encoding="utf-8")
            earlier = _clear(folder, fresh)
            for name in _PARTS:
                (fresh / name).replace(folder / name)
            return earlier
    except OSError as error:
        raise InputError(f"{folder}: the result cannot be saved: {error}") from None


def load_findings(folder: Path) -> Findings:
    return read_evidence(read_result(folder), result_folder(folder) / "evidence")


def _clear(folder: Path, fresh: Path) -> Path | None:
    present = [name for name in reversed(_PARTS) if (folder / name).exists()]
    if not present:
        return None
    compared = ["result.json", "verdicts.csv", "evidence/index.json"]
    if filecmp.cmpfiles(folder, fresh, compared, shallow=False)[0] == compared:
        shutil.move(folder / "evidence", fresh / "replaced")
        return None
    last = earlier_folders(folder)[-1:]
    aside = folder / "earlier" / f"{int(last[0].name) + 1 if last else 1:03}"
    aside.mkdir(parents=True)
    for name in present:
        (folder / name).replace(aside / name)
    return aside
