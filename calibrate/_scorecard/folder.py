"""A scorecard's folder. It replaces only the files that it wrote, as it wrote them."""

from collections.abc import Mapping, Sequence
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from calibrate._scorecard.versions import Version
from calibrate.core.errors import InputError
from calibrate.core.messages import msg
from calibrate.core.text_files import reading, write_text, writing
from calibrate.data.formats.write import write_table
from calibrate.report.scorecard.views import card_page, card_sheet
from calibrate.report.sheets.sheet import as_markdown
from calibrate.results.folder import next_earlier_folder, replace_files
from calibrate.results.result_file import read_versioned, to_json
from calibrate.results.scorecard import SCORECARD_FORMAT, Card

PAGE, MARKDOWN, CONTENT = "report.html", "scorecard.md", "scorecard.json"


def check_folder(folder: Path, versions: Sequence[Version]) -> None:
    """Refuse, before any call, a folder in which a file of the user's would be in the way."""
    ours = _written_before(folder)
    names = [PAGE, MARKDOWN, CONTENT]
    names += [f"{kind}-{v.file_stem}.jsonl" for v in versions for kind in ("to-label", "failing")]
    read = [Path(v.source).expanduser() for v in versions if not isinstance(v.source, pd.DataFrame)]
    for name in dict.fromkeys([*names, *ours]):
        path = folder / name
        if path.exists() and (name not in ours or any(map(path.samefile, read))):
            raise InputError(
                msg("{path} would be replaced. Give --out a folder of its own.", path=path)
            )


def save_card(
    card: Card, tables: Mapping[str, pd.DataFrame], folder: Path, language: str
) -> Path | None:
    """Returns where the earlier files were put, if someone had edited any."""
    before = {
        name: digest for name, digest in _written_before(folder).items() if (folder / name).exists()
    }
    with writing(folder), TemporaryDirectory(dir=folder, prefix=".saving-") as scratch:
        fresh = Path(scratch)
        write_text(fresh / PAGE, card_page(card, language))
        write_text(fresh / MARKDOWN, as_markdown(card_sheet(card), language))
        for name, table in tables.items():
            write_table(table, fresh / name)
        files = {name: _digest(fresh / name) for name in (PAGE, MARKDOWN, *tables)}
        write_text(fresh / CONTENT, to_json({**card.to_dict(), "files": files}))
        edited = any(digest not in ("", _digest(folder / name)) for name, digest in before.items())
        aside = next_earlier_folder(folder) if edited else fresh / "replaced"
        new = [(fresh / name, folder / name) for name in (*files, CONTENT)]
        replace_files(folder, list(before), aside, new)
    return aside if edited else None


def _written_before(folder: Path) -> dict[str, str]:
    """Each file of the last scorecard here, with its digest."""
    if not (folder / CONTENT).exists():
        return {}
    files = read_versioned(folder / CONTENT, SCORECARD_FORMAT).get("files")
    if not isinstance(files, dict) or PAGE not in files:
        return {}
    return {name: str(d) for name, d in files.items() if Path(name).name == name} | {CONTENT: ""}


def _digest(path: Path) -> str:
    with reading(path):
        # Git may change the line ends.
        return sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()
