"""A study's `criteria`. Each is read as an ordinary study of its own."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from calibrate.core.errors import InputError, suggest
from calibrate.core.messages import listed, msg
from calibrate.core.policy import Policy, load_policy
from calibrate.core.scales import Scale
from calibrate.core.yaml_files import read_yaml
from calibrate.core.yaml_traps import refuse_retyped
from calibrate.data.column_names import column_key
from calibrate.data.schema.criterion_names import Among, Criterion, check_names
from calibrate.rubrics.rubric import built_in_names, load_rubric
from calibrate.study.paths import resolve, rubric_path
from calibrate.study.study_file import CriterionEntry, StudyFile, read_study_file


@dataclass(frozen=True)
class Chosen:
    """One criterion of a study, and the others beside it."""

    name: str
    entries: Mapping[str, CriterionEntry]
    """With rubrics as a built-in one's name, or an absolute path."""
    among: Among

    @property
    def entry(self) -> CriterionEntry:
        return self.entries[self.name]

    def applied_to(self, file: StudyFile) -> StudyFile:
        """The study with this criterion's labels, and its way of reading them."""
        own = self.entry
        same_scale = own.scale is None or Scale.parse(own.scale) == Scale.parse(
            file.scale or "binary"
        )
        changes = {
            "labels": own.labels or file.labels,
            "scale": own.scale or file.scale,
            "pass_at": file.pass_at if own.pass_at is None and same_scale else own.pass_at,
            "sheet": own.sheet or file.sheet,
            "columns": file.columns | own.columns,
            "label_words": file.label_words | own.label_words,
        }
        return file.model_copy(update=changes)

    def policy(self, shared: Any, path: Path) -> Policy:
        """Its own keys over the study's, as typed: which floors hold follows from them all."""
        where = msg("{path}: {name}: policy", path=path, name=self.name)
        read_policy(self.entry.policy, path.parent, where)  # A mistake is named with its own file.
        keys: dict[str, Any] = {}
        for given in (shared, self.entry.policy):
            typed: Any = read_yaml(resolve(path.parent, given)) if isinstance(given, str) else given
            keys |= typed or {}
        return Policy.parse(keys, where)


def criteria_of(path: str | PathLike[str]) -> tuple[str, ...]:
    """The names of a study's criteria, in its order; none for an ordinary study."""
    path = Path(path).expanduser()
    return tuple(_entries(read_study_file(path), path))


def choose(file: StudyFile, path: Path, name: str | None) -> Chosen | None:
    """None for an ordinary study. A study's only criterion need not be named."""
    entries = _entries(file, path)
    if not entries and name is None:
        return None
    if name is None and len(entries) > 1:
        raise InputError(
            msg(
                "{path} has several criteria: {names}. Say which, with `--criterion NAME` "
                "(`criterion` in Python).",
                path=path,
                names=listed(entries),
            )
        )
    known = {column_key(each): each for each in entries}
    if name is not None and column_key(name) not in known:
        fix = suggest(name, entries) if entries else msg("It lists no `criteria`.")
        raise InputError(
            msg("{path} has no criterion '{name}'. {fix}", path=path, name=name, fix=fix)
        )
    chosen = next(iter(entries)) if name is None else known[column_key(name)]
    every = _as_in_tables(entries, file, path)
    return Chosen(chosen, entries, Among(every[chosen], tuple(every.values())))


def read_policy(given: Any, folder: Path, where: str) -> Policy:
    if isinstance(given, str):
        return load_policy(resolve(folder, given))
    return Policy.parse({} if given is None else given, where)


def _entries(file: StudyFile, path: Path) -> dict[str, CriterionEntry]:
    check_names(list(file.criteria), str(path))
    entries = {}
    for name, given in file.criteria.items():
        where = msg("{path}: {name}", path=path, name=name)
        settings: Any = {"rubric": given} if isinstance(given, str) else given or {}
        refuse_retyped(settings, where)
        entry = CriterionEntry.parse(settings, where)
        by_name = {column_key(each): each for each in built_in_names()}.get(column_key(name))
        rubric = rubric_path(entry.rubric, path.parent) if entry.rubric else by_name
        entries[name] = entry.model_copy(update={"rubric": rubric})
    return entries


def _as_in_tables(
    entries: Mapping[str, CriterionEntry], file: StudyFile, path: Path
) -> dict[str, Criterion]:
    rubrics = {name: load_rubric(each.rubric).name for name, each in entries.items() if each.rubric}
    # A rubric's name says which criterion is meant only if it can mean no other.
    times = Counter(
        key for name in entries for key in {column_key(name), column_key(rubrics.get(name, name))}
    )
    files = {
        name: (resolve(path.parent, each.labels or file.labels or "").resolve(), each.sheet)
        for name, each in entries.items()
    }
    readers = Counter(files.values())
    every = {}
    for name, entry in entries.items():
        named = entry.columns.get("judge_correct") or entry.columns.get("label", [])
        rubric = rubrics.get(name)
        every[name] = Criterion(
            name,
            rubric if rubric and times[column_key(rubric)] == 1 else None,
            tuple(named.split(",") if isinstance(named, str) else named),
            own_file=readers[files[name]] == 1,
        )
    return every
