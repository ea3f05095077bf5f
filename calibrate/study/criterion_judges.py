"""Which of a study's judges answer one criterion, and with what rubric."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from calibrate.core.errors import InputError
from calibrate.core.messages import listed, msg
from calibrate.core.policy import Policy
from calibrate.core.records import Dataset
from calibrate.core.yaml_files import read_yaml
from calibrate.core.yaml_traps import refuse_retyped
from calibrate.ensembles.recipe import KINDS, Combination
from calibrate.rubrics.rubric import load_rubric
from calibrate.study.criteria import Chosen
from calibrate.study.paths import resolve, rubric_path


@dataclass(frozen=True)
class Listed:
    """An entry under `judges`."""

    settings: Mapping[str, Any]
    where: str
    """How to name it in errors."""
    home: Path
    """The folder of the file that holds it."""
    shared: bool = False
    """Whether it stands above several criteria, and need not answer each."""
    file: Path | None = None
    """Its own file, where it has one."""

    @property
    def name(self) -> str:
        return str(self.settings.get("name") or self.settings.get("model"))

    @property
    def combines(self) -> bool:
        return any(kind in self.settings for kind in KINDS)


def read_entries(judges: Sequence[Any], where: str, folder: Path) -> list[Listed]:
    return [
        _read(each, msg("{where}: judge {number}", where=where, number=n), folder)
        for n, each in enumerate(judges, 1)
    ]


class CriterionJudges:
    """The entries that answer one criterion: the study's, and then its own."""

    def __init__(self, chosen: Chosen, shared: list[Listed], path: Path) -> None:
        self._chosen, self._path, self.among = chosen, path, chosen.among
        own = {
            name: read_entries(
                entry.judges, msg("{path}: {name}", path=path, name=name), path.parent
            )
            for name, entry in chosen.entries.items()
        }
        self._elsewhere = [each.name for name in own if name != chosen.name for each in own[name]]
        replaced = {each.settings.get("name") for each in own[chosen.name]} - {None}
        kept = [replace(each, shared=True) for each in shared if each.name not in replaced]
        self._entries = sorted([*kept, *own[chosen.name]], key=lambda each: each.combines)

    def entries(self, dataset: Dataset, loaded: Callable[[], list[str]]) -> Iterator[Listed]:
        """`loaded` gives the names of the judges in the entries so far."""
        for each in self._entries:
            if "recorded" in each.settings:
                yield each
            elif (
                fitted := self._combined(each, loaded())
                if each.combines
                else self._asked(each, dataset)
            ):
                yield fitted
            else:
                self._elsewhere.append(each.name)

    def with_candidates(self, policy: Policy, names: Sequence[str]) -> Policy:
        """The study's candidates, less those that answer only other criteria."""
        if not names:
            raise InputError(
                msg(
                    "{path}: no judge answers the criterion '{name}'. Add one with no rubric, or "
                    "one under its own `judges`.",
                    path=self._path,
                    name=self._chosen.name,
                )
            )
        absent = [name for name in policy.candidates if self._is_elsewhere(name, names)]
        if absent and absent == policy.candidates:
            raise InputError(
                msg(
                    "{path}: none of the candidates ({judges}) answers the criterion '{name}'. "
                    "Give it a `policy` with its own `candidates`.",
                    path=self._path,
                    judges=listed(absent),
                    name=self._chosen.name,
                )
            )
        kept = [name for name in policy.candidates if name not in absent]
        return policy.model_copy(update={"candidates": kept}) if absent else policy

    def left_out(self, entry: Listed) -> None:
        """A recorded table turned out to be about other criteria."""
        self._elsewhere.append(
            str(entry.settings.get("name") or Path(entry.settings["recorded"]).stem)
        )

    def _is_elsewhere(self, name: str, here: Sequence[str]) -> bool:
        """A grid's or a table's judges have names that begin with the entry's."""
        return name not in here and any(
            name == other or name.startswith((f"{other}[", f"{other}/"))
            for other in self._elsewhere
        )

    def _combined(self, entry: Listed, loaded: Sequence[str]) -> Listed | None:
        members = Combination.parse(entry.settings, entry.where).members
        lacks_one = any(self._is_elsewhere(name, loaded) for name in members)
        return None if entry.shared and lacks_one else entry

    def _asked(self, entry: Listed, dataset: Dataset) -> Listed | None:
        settings, own = dict(entry.settings), self._chosen.entry.rubric
        if settings.get("rubric") is None:
            if own is None:
                raise InputError(
                    msg(
                        "{path}: the criterion '{name}' needs a `rubric`, so that '{judge}' knows "
                        "what to ask. `calibrate rubrics` lists the built-in ones.",
                        path=self._path,
                        name=self._chosen.name,
                        judge=entry.name,
                    )
                )
            settings["rubric"] = own
        elif entry.shared:
            if not (fitting := self._own_rubrics(entry)):
                return None
            settings["rubric"] = fitting[0]
        # A pass or a fail cannot be held against grades that have no pass mark.
        if dataset.scale.task == "graded" and dataset.pass_at is None and not settings.get("scale"):
            settings["scale"] = str(dataset.scale)
        return replace(entry, settings=settings)

    def _own_rubrics(self, entry: Listed) -> list[str]:
        """A judge that names a rubric answers the criteria that have it."""
        given, fitting = entry.settings["rubric"], []
        files = {
            name: load_rubric(each.rubric).path
            for name, each in self._chosen.entries.items()
            if each.rubric
        }
        for typed in map(str, given if isinstance(given, list) else [given]):
            file = load_rubric(rubric_path(typed, self._path.parent, entry.home)).path
            if file not in files.values():
                raise InputError(
                    msg(
                        "{where}: no criterion has the rubric '{rubric}'. Move this judge under "
                        "the `judges` of the criterion that it answers, or remove its rubric, and "
                        "it answers them all.",
                        where=entry.where,
                        rubric=typed,
                    )
                )
            fitting += [typed] * (file == files.get(self._chosen.name))
        return fitting


def _read(listed: Any, where: str, folder: Path) -> Listed:
    home, entry, file = folder, listed, None
    if isinstance(listed, str):
        file = resolve(folder, listed)
        if not file.exists() and file.suffix.lower() not in (".yaml", ".yml"):
            raise InputError(
                msg(
                    "{where}: there is no judge file '{listed}'. For a model, write '- model: "
                    "{listed}'; for a verdict table, '- recorded: {listed}'.",
                    where=where,
                    listed=listed,
                )
            )
        entry, where, home = read_yaml(file), str(file), file.parent
        if isinstance(entry, Mapping) and "recorded" not in entry:
            entry = {"name": file.stem, **entry}
    if not isinstance(entry, Mapping):
        raise InputError(
            msg(
                "{where}: expected lines of 'key: value', or the path of a judge file.", where=where
            )
        )
    refuse_retyped(entry, where)
    return Listed(entry, where, home, file=file)
