"""The new rubric, its diff and its judge file. No file with other content is ever replaced."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import yaml

from calibrate._improve.guidance import HEADING, guidance_diff, rubric_text
from calibrate.core.errors import InputError
from calibrate.core.messages import msg
from calibrate.core.text_files import reading, write_text
from calibrate.judges.config import JudgeConfig
from calibrate.results.ledger_link import relative_path
from calibrate.rubrics.rubric import Rubric
from calibrate.study.load import Study


@dataclass(frozen=True)
class Files:
    rubric: Path
    diff: Path
    judge: Path
    """The old judge's settings with the new rubric, for the study to list."""
    name: str
    """Of the new judge."""
    entry: str
    """The line to add under the study's `judges`."""


def check_out(out: Path) -> None:
    """Before anything is paid for. What an earlier run wrote may turn out to be the same."""
    if out.suffix.lower() not in (".yaml", ".yml"):
        raise InputError(msg("--out takes a name that ends in .yaml, and got {path}.", path=out))
    if not (out.is_file() and _content(out).startswith(HEADING.encode())):
        for path in filter(os.path.lexists, _paths(out)):
            raise _exists(path)
    existing = next(place for place in out.absolute().parents if os.path.lexists(place))
    if not existing.is_dir() or not os.access(existing, os.W_OK):
        raise InputError(msg("{path} cannot be written. Name another place.", path=out))


def write_files(
    judge: JudgeConfig, rubric: Rubric, guidance: str, study: Study, out: Path | None
) -> Files:
    folder = study.path.parent
    usual = _usual_paths(folder, f"{judge.name} {study.criterion or ''}")
    for path in [out] if out else usual:
        name = f"{path.stem}-judge" if path.stem == judge.name else path.stem
        settings = judge.model_dump(mode="json", exclude_unset=True, exclude={"folder", "factors"})
        settings |= {"name": name, "rubric": relative_path(path, folder)}
        texts = (
            rubric_text(rubric, guidance),
            guidance_diff(rubric, guidance),
            yaml.safe_dump(settings, sort_keys=False, allow_unicode=True),
        )
        files = dict(zip(_paths(path), texts, strict=True))
        taken = [each for each in files if os.path.lexists(each)]
        other = [each for each in taken if _content(each) != files[each].encode()]
        if other and out:
            raise _exists(other[0])
        if not other:
            break
    for each, text in files.items():
        if each not in taken:
            write_text(each, text)
    *_, judge_file = files
    entry = yaml.safe_dump([relative_path(judge_file, folder)], allow_unicode=True, width=10_000)
    return Files(*_paths(path), name, entry.strip())


def _paths(rubric: Path) -> tuple[Path, Path, Path]:
    return rubric, rubric.with_suffix(".diff"), rubric.with_suffix(".judge.yaml")


def _usual_paths(folder: Path, judge: str) -> Iterator[Path]:
    stem = re.sub(r"\W+", "-", judge).strip("-")[:60] + "-improved"
    return (folder / f"{stem}{f'-{n}' if n > 1 else ''}.yaml" for n in count(1))


def _content(path: Path) -> bytes:
    """With the line ends that we wrote, which git may have changed."""
    with reading(path):
        return path.read_bytes().replace(b"\r\n", b"\n") if path.is_file() else b""


def _exists(path: Path) -> InputError:
    return InputError(
        msg("{path} already exists. Give --out a new name; no reply is paid for twice.", path=path)
    )
