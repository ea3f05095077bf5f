"""Fetch a public set, and write its tables and a study that runs with no key."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import fill

import pandas as pd

from calibrate.core.text_files import reading, replacing, write_text
from calibrate.data.formats.write import write_table
from calibrate.data.public.catalogue import PublicSet, find_set
from calibrate.data.public.conversions import Files
from calibrate.data.public.originals import download_originals, read_originals


@dataclass(frozen=True)
class Fetched:
    public: PublicSet
    study: Path
    edited: tuple[Path, ...]
    """Files that were there already and differ. They are left as they are."""


def fetch_dataset(
    name: str, out: str | PathLike[str] | None = None, *, source: str | PathLike[str] | None = None
) -> Fetched:
    """Fetch a public set that people labelled, with a study that needs no key.

    Args:
        name: One of the names that `list_datasets` gives.
        out: The folder to write. Unset, `public-data/NAME`.
        source: A folder or address with a copy of the makers' repository, instead of GitHub.

    Returns:
        The `public` set's description, the path of its `study`, and the files that were
        `edited` since an earlier fetch and so are kept.

    Raises:
        InputError: The name is unknown, or a file is absent or fails its checksum.
        StoppedError: The download failed. The same call resumes it.

    Examples:
        >>> calibrate.fetch_dataset("citecheck-zh").study.as_posix()
        'public-data/citecheck-zh/study.yaml'
    """
    public = find_set(name)
    folder = Path("public-data", public.name) if out is None else Path(out).expanduser()
    origin = public.address if source is None else str(source)
    if origin.lower().startswith(("http://", "https://")):
        files = download_originals(public, origin, folder / "originals")
    else:
        files = read_originals(public, Path(origin).expanduser())
    edited = []
    with TemporaryDirectory() as scratch:
        _write_set(public, files, Path(scratch))
        for made in sorted(Path(scratch).iterdir()):
            path, content = folder / made.name, made.read_bytes()
            if not path.exists():
                with replacing(path) as draft:
                    draft.write_bytes(content)
            with reading(path):
                if path.read_bytes() != content:
                    edited.append(path)
    return Fetched(public, folder / "study.yaml", tuple(edited))


def _write_set(public: PublicSet, files: Files, folder: Path) -> None:
    tables = public.convert(files)
    write_table(pd.DataFrame(tables.samples), folder / "samples.jsonl")
    write_table(pd.DataFrame(tables.labels), folder / "labels.csv")
    if tables.verdicts:
        write_table(pd.DataFrame(tables.verdicts), folder / "verdicts.csv")
    write_text(folder / "study.yaml", f"samples: samples.jsonl\nlabels: labels.csv\n{public.study}")
    (folder / "LICENSE").write_bytes(files["LICENSE"])
    paragraphs = (
        f"# {public.name}",
        public.about,
        public.credit,
        f"From https://github.com/{public.repository} at the commit {public.commit}, under the "
        f"{public.licence} licence in LICENSE.",
        f"calibrate rearranged the makers' files into tables. {public.changes}",
    )
    lines = (fill(text, 100, break_on_hyphens=False) for text in paragraphs)
    write_text(folder / "README.md", "\n\n".join(lines) + "\n")
