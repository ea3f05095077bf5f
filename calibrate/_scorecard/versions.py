"""The versions' answers, read and named."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from calibrate._scorecard.traces import load_answers
from calibrate.core.errors import InputError
from calibrate.core.messages import msg
from calibrate.core.packed_lists import unpacked
from calibrate.data.options import ReadOptions, TableSource
from calibrate.data.schema.samples import samples_frame, with_other_id

Sources: TypeAlias = "TableSource | Sequence[TableSource] | Mapping[str, TableSource]"
"""Tables, perhaps by name. Among paths, `NAME=PATH` names one too."""

_LONGEST_NAME = 80


@dataclass(frozen=True)
class Version:
    name: str
    source: TableSource
    samples: pd.DataFrame

    @property
    def file_stem(self) -> str:
        return re.sub(r"[^\w.-]+", "-", self.name).strip("-.")


def named_sources(given: Sources) -> list[tuple[str | None, TableSource]]:
    if isinstance(given, Mapping):
        return [(str(name), source) for name, source in given.items()]
    listed = [given] if isinstance(given, str | PathLike | pd.DataFrame) else given
    return [_named(source) for source in listed]


def read_versions(answers: Sources, options: ReadOptions) -> list[Version]:
    sources = named_sources(answers)
    if not sources:
        raise InputError(msg("Give the answers of at least one version."))
    versions = [
        Version(name, source, _read(name, source, options))
        for name, (_, source) in zip(_names(sources), sources, strict=True)
    ]
    stems = [version.file_stem.casefold() for version in versions]
    for version, stem in zip(versions, stems, strict=True):
        if not 0 < len(stem) <= _LONGEST_NAME or stems.count(stem) > 1:
            raise InputError(
                msg(
                    "'{name}' cannot name a version. Give each a short name of its own, as in "
                    "old=FILE new=FILE.",
                    name=version.name,
                )
            )
    return versions


def _read(name: str, source: TableSource, options: ReadOptions) -> pd.DataFrame:
    table, left_out = load_answers(source, options)
    samples = unpacked(samples_frame(with_other_id(table)))
    samples.attrs["warnings"] = [
        *samples.attrs.get("warnings", ()),
        *(msg("{name}: {error}", name=name, error=each) for each in left_out),
    ]
    return samples


def _named(source: TableSource) -> tuple[str | None, TableSource]:
    if isinstance(source, pd.DataFrame) or Path(source).expanduser().exists():
        return None, source
    name, _, path = str(source).partition("=")
    return (name, path) if name and path else (None, source)


def _names(sources: Sequence[tuple[str | None, TableSource]]) -> list[str]:
    """A file's name, or its folder's where the files are named alike."""

    def name(number: int, by_folder: bool) -> str:
        given, source = sources[number]
        if given or isinstance(source, pd.DataFrame):
            return given or f"v{number + 1}"
        path = Path(source).expanduser().absolute()
        return path.parent.name if by_folder else path.stem

    options = [[name(n, by_folder) for n in range(len(sources))] for by_folder in (False, True)]
    return next((names for names in options if len(set(names)) == len(names)), options[0])
