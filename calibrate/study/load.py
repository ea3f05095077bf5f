"""A study file, with everything that it names read and checked. No judge is called."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from calibrate.core.errors import InputError, suggest
from calibrate.core.messages import msg
from calibrate.core.policy import Policy, load_policy
from calibrate.core.records import Dataset, Verdicts
from calibrate.core.yaml_files import read_yaml
from calibrate.core.yaml_traps import refuse_retyped
from calibrate.data.options import ReadOptions
from calibrate.data.questions import in_one_round
from calibrate.data.schema.claims import labels_from_reviews, reviews_as_labels
from calibrate.data.schema.dataset import read_dataset
from calibrate.data.schema.samples import find_column
from calibrate.data.schema.verdicts import read_verdicts
from calibrate.ensembles.recipe import KINDS, Combination, parts_of
from calibrate.judges.config import JudgeConfig
from calibrate.judges.registry import check_samples
from calibrate.study.between import StudyBetween, between_path, without_between
from calibrate.study.grid import expand_grid
from calibrate.study.sampling import StudyQueue, queue_path, study_queue
from calibrate.study.study_file import RecordedEntry, StudyFile

_NO_LABELS = pd.DataFrame(columns=["id", "label"])


@dataclass(frozen=True)
class Study:
    path: Path
    dataset: Dataset
    judges: tuple[JudgeConfig, ...]
    """The judges that are asked, with grids expanded and rubric paths absolute."""
    recorded: tuple[Verdicts, ...]
    names: tuple[str, ...]
    """Every judge, asked or recorded, in the order of the file."""
    policy: Policy
    slices: tuple[str, ...]
    options: ReadOptions
    combined: tuple[Combination, ...]
    """The judges that are made of others, which are not among `names`."""
    labels_path: Path
    """The file that holds the labels, which may be that of the samples."""
    between: StudyBetween
    """The labels that it chose are not in `dataset`."""
    sampling: StudyQueue | None = None
    """With it, `dataset` holds the test labels of the queue's last completed look."""


def load_study(
    path: str | PathLike[str], *, only: str | None = None, comparing: bool = False
) -> Study:
    """Read a study. Any mistake in it, or in a file that it names, is an `InputError`.

    With `only`, the judges that this one does not need are not built, nor their packages loaded.
    With `comparing`, a `between` queue is about to be drawn, so there need be no labels yet.
    """
    path = Path(path).expanduser()
    content = read_yaml(path)
    if isinstance(content, Mapping) and "model" in content and "judges" not in content:
        raise InputError(f"{path} is one judge's file. Run a study that lists it under 'judges'.")
    refuse_retyped(content, str(path))
    file = StudyFile.parse(content, str(path))
    folder, options = path.parent, _read_options(file)
    if isinstance(file.policy, str):
        policy = load_policy(_resolve(folder, file.policy))
    else:
        policy = Policy.parse({} if file.policy is None else file.policy, f"{path}: policy")
    queued = bool(file.sampling) or comparing or between_path(path).exists()
    dataset = in_one_round(partial(_read_dataset, file, folder, queued), options)
    judges: list[JudgeConfig] = []
    recorded: list[Verdicts] = []
    combined: list[Combination] = []
    names: list[str] = []
    places: list[str] = []
    shared = file.model_dump(include={"score_range", "lower_is_better"}, exclude_defaults=True)
    for number, listed in enumerate(file.judges, 1):
        entry, where, home = _read_entry(listed, f"{path}: judge {number}", folder)
        if "recorded" in entry:
            recorded.append(_load_recorded(shared | dict(entry), where, dataset, folder, home))
            names += [judge.name for judge in recorded[-1].judges]
        elif any(kind in entry for kind in KINDS):
            earlier = [*names, *(each.name for each in combined)]
            combined.append(_load_combined(entry, where, earlier, judges))
        else:
            asked = _load_asked(entry, where, dataset, folder, home)
            judges += asked
            places += [where] * len(asked)
            names += [judge.name for judge in asked]
    _refuse_repeats([*names, *(each.name for each in combined)], path)
    dataset = _with_recorded(dataset, recorded, options, str(path))
    between = StudyBetween.of(path, dataset)
    dataset = without_between(dataset, queue_drawn=queue_path(path).exists())
    if sampling := study_queue(path, file.sampling, dataset):
        dataset = sampling.dataset()
    needed = names if only is None else list(parts_of(only, combined))
    for judge, where in zip(judges, places, strict=True):
        if judge.name in needed:
            _check_judge(judge, where, _to_be_judged(dataset, sampling))
    slices = tuple(find_column(dataset.samples, typed, options) for typed in file.slices)
    return Study(
        path,
        dataset,
        tuple(judges),
        tuple(recorded),
        tuple(names),
        policy,
        slices,
        options,
        tuple(combined),
        _resolve(folder, file.labels or file.samples[0]),
        between=between,
        sampling=sampling,
    )


def _read_dataset(file: StudyFile, folder: Path, queued: bool, options: ReadOptions) -> Dataset:
    labels = _resolve(folder, file.labels) if file.labels else None
    to_come = queued and labels is not None and not labels.exists()
    dataset = read_dataset(
        [_resolve(folder, typed) for typed in file.samples],
        _NO_LABELS if to_come else labels,
        scale=file.scale,
        pass_at=file.pass_at,
        options=reviews_as_labels(options),
        need_labels=not queued,
    )
    notice = msg("{path} does not exist yet. The labels will be read from there.", path=labels)
    return replace(dataset, warnings=(*dataset.warnings, notice)) if to_come else dataset


def _with_recorded(
    dataset: Dataset, recorded: list[Verdicts], options: ReadOptions, where: str
) -> Dataset:
    """Apply, or refuse, the reading options that need a recorded judge."""
    if not recorded and (options.score_range or options.lower_is_better):
        raise InputError(f"{where}: score_range and lower_is_better need a `recorded:` judge.")
    return labels_from_reviews(dataset, recorded) if "judge_correct" in options.columns else dataset


def _refuse_repeats(names: list[str], path: Path) -> None:
    for name, times in Counter(names).items():
        if times > 1:
            raise InputError(f"{path}: {times} judges are named '{name}'. Give each its own name.")


def _to_be_judged(dataset: Dataset, sampling: StudyQueue | None) -> pd.DataFrame:
    if sampling is None:
        return dataset.labelled_samples
    return dataset.samples[dataset.samples["id"].isin([*sampling.pool, *dataset.labels["id"]])]


def _check_judge(judge: JudgeConfig, where: str, samples: pd.DataFrame) -> None:
    try:
        check_samples(judge, samples)
    except InputError as error:
        error.args = (f"{where}: {error}",)
        raise


def _read_options(settings: ReadOptions) -> ReadOptions:
    return ReadOptions.model_construct(
        **{name: getattr(settings, name) for name in ReadOptions.model_fields}
    )


def _resolve(folder: Path, typed: str, fallback: Path | None = None) -> Path:
    """A path from the study's folder, or else from the folder of the judge file that gives it."""
    # A study that was written on Windows must run in CI too.
    relative = Path(typed.replace("\\", "/")).expanduser()
    if fallback and not (folder / relative).exists() and (fallback / relative).exists():
        return fallback / relative
    return folder / relative


def _read_entry(listed: Any, where: str, folder: Path) -> tuple[Mapping[str, Any], str, Path]:
    """An entry's settings, how to name it in errors, and the folder of the file that holds it."""
    home, entry = folder, listed
    if isinstance(listed, str):
        file = _resolve(folder, listed)
        if not file.exists() and file.suffix.lower() not in (".yaml", ".yml"):
            raise InputError(
                f"{where}: there is no judge file '{listed}'. For a model, write "
                f"'- model: {listed}'; for a verdict table, '- recorded: {listed}'."
            )
        entry, where, home = read_yaml(file), str(file), file.parent
        if isinstance(entry, Mapping) and "recorded" not in entry:
            entry = {"name": file.stem, **entry}
    if not isinstance(entry, Mapping):
        raise InputError(f"{where}: expected lines of 'key: value', or the path of a judge file.")
    refuse_retyped(entry, where)
    return entry, where, home


def _load_asked(
    entry: Mapping[str, Any], where: str, dataset: Dataset, folder: Path, home: Path
) -> list[JudgeConfig]:
    pairwise = dataset.scale.task == "pairwise"
    judges = []
    for judge in expand_grid(entry, where, pairwise=pairwise, folder=folder.resolve()):
        if (judge.scale == "pairwise") != pairwise:
            raise InputError(
                f"{where}: its scale is {judge.scale}, but the human labels are {dataset.scale}. "
                "Remove the judge's scale."
            )
        rubric = _resolve(folder, judge.rubric, home)
        if rubric.suffix.lower() in (".yaml", ".yml") or rubric.is_file():
            judge = judge.model_copy(update={"rubric": str(rubric.resolve())})
        judges.append(judge)
    return judges


def _load_combined(
    entry: Mapping[str, Any], where: str, earlier: list[str], asked: list[JudgeConfig]
) -> Combination:
    combination = Combination.parse(entry, where)
    for name in combination.members:
        if name not in earlier:
            fix = suggest(name, earlier) if earlier else "List its members first."
            raise InputError(f"{where}: no judge before it is named '{name}'. {fix}")
    if any(judge.name == combination.both_orders and not judge.swap for judge in asked):
        raise InputError(
            f"{where}: '{combination.both_orders}' is asked in one order only. Give it swap: true."
        )
    return combination


def _load_recorded(
    given: Mapping[str, Any], where: str, dataset: Dataset, folder: Path, home: Path
) -> Verdicts:
    entry = RecordedEntry.parse(given, where)
    read = partial(
        read_verdicts,
        _resolve(folder, entry.recorded, home),
        dataset,
        scale=entry.scale,
        pass_at=entry.pass_at,
        score_threshold=entry.score_threshold,
    )
    verdicts = in_one_round(lambda options: read(options=options), _read_options(entry))
    names = {judge.name: judge.name for judge in verdicts.judges}
    if entry.name:
        names = {old: f"{entry.name}/{old}" if len(names) > 1 else entry.name for old in names}
    judges = tuple(
        replace(
            judge,
            name=names[judge.name],
            model=entry.model or judge.model,
            own_names=entry.own_names or judge.own_names,
            family=entry.family or judge.family,
            configuration={**judge.configuration, "model": entry.model or judge.model},
        )
        for judge in verdicts.judges
    )
    table = verdicts.table.assign(judge=verdicts.table["judge"].map(names))
    return Verdicts(table, judges, verdicts.warnings, verdicts.sources)
