"""The files that a result was made from. They are kept with the evidence, and not in result.json,
since the same data under another name gives the same result."""

import os
from collections.abc import Iterable
from os import PathLike
from pathlib import Path, PurePosixPath

from pydantic import Field

from calibrate.core.errors import InputError
from calibrate.core.messages import msg
from calibrate.core.records import UNNAMED_CRITERION, Dataset
from calibrate.results.fields import Record
from calibrate.results.result_file import read_versioned, to_json

_NAME = "origin.json"
_FORMAT = 1


class Origin(Record):
    """Each path is as `shown_path` gives it. A DataFrame has none, nor has an older result."""

    study: str | None = None
    samples: list[str] = Field(default_factory=list)
    labels: str | None = None
    """None where the labels are a column of the samples."""
    verdicts: list[str] = Field(default_factory=list)
    policy: str | None = None
    """None unless the policy has a file of its own."""
    judge_files: dict[str, str] = Field(default_factory=dict)
    """For each judge that has a file of its own."""
    criterion: str | None = None
    """The question that the labels record."""
    label_column: str | None = None
    rows: str | None = None
    """The filter by which the rows were read, such as `source=EVAL`."""

    def reading(self, dataset: Dataset) -> "Origin":
        """With what was learned in reading the files."""
        column = dataset.sources.get("label")
        read = {
            "criterion": dataset.criterion if dataset.criterion_recorded else None,
            "label_column": None if column == UNNAMED_CRITERION else column,
            "rows": dataset.sources.get("rows"),
        }
        return self.model_copy(update=read)

    def for_sharing(self) -> "Origin":
        """The files' names alone: no folder, and no heading or cell from within a file."""
        return Origin(
            study=self.study and file_name(self.study),
            samples=[*map(file_name, self.samples)],
            labels=self.labels and file_name(self.labels),
            verdicts=[*map(file_name, self.verdicts)],
            policy=self.policy and file_name(self.policy),
            judge_files={judge: file_name(path) for judge, path in self.judge_files.items()},
            criterion=self.criterion,
        )


def shown_path(source: object) -> str | None:
    """A path as it is typed in the working folder, and never an absolute one, which would tell
    the readers of a report about its writer's machine. A file elsewhere keeps only its name."""
    if not isinstance(source, str | PathLike):
        return None
    path, here = Path(os.path.normpath(Path(source).expanduser())), Path.cwd()
    if not path.anchor:
        return path.as_posix()
    inside = [each for each in (path, path.resolve()) if each.is_relative_to(here)]
    return inside[0].relative_to(here).as_posix() if inside and here.name else path.name


def shown_paths(sources: Iterable[object]) -> list[str]:
    return list(dict.fromkeys(filter(None, map(shown_path, sources))))


def file_name(path: str) -> str:
    return PurePosixPath(path).name or path


def write_origin(origin: Origin, evidence: Path) -> None:
    content = {"format": _FORMAT, **origin.model_dump()}
    (evidence / _NAME).write_text(to_json(content), encoding="utf-8")


def read_origin(evidence: Path) -> Origin:
    path = evidence / _NAME
    try:
        return Origin.model_validate(read_versioned(path, _FORMAT) if path.exists() else {})
    except ValueError:
        raise InputError(
            msg("{path}: this is damaged, or was not written by calibrate.", path=path)
        ) from None
