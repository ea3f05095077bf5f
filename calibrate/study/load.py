"""A study file, with everything that it names read and checked. No judge is called."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from calibrate.core.errors import InputError, suggest
from calibrate.core.messages import msg
from calibrate.core.policy import Policy
from calibrate.core.records import Dataset, Verdicts
from calibrate.data.options import ReadOptions
from calibrate.data.questions import in_one_round
from calibrate.data.schema.claims import labels_from_reviews, reviews_as_labels
from calibrate.data.schema.criterion_names import Among
from calibrate.data.schema.criterion_verdicts import OtherCriteriaError
from calibrate.data.schema.dataset import read_dataset
from calibrate.data.schema.samples import find_column
from calibrate.data.schema.verdicts import read_verdicts
from calibrate.ensembles.recipe import KINDS, Combination, parts_of
from calibrate.judges.config import JudgeConfig
from calibrate.judges.registry import check_planted, check_samples
from calibrate.results.origin import Origin, shown_path, shown_paths
from calibrate.study.between import StudyBetween, between_path, without_between
from calibrate.study.criteria import choose, read_policy
from calibrate.study.criteria import criteria_of as criteria_of
from calibrate.study.criterion_judges import CriterionJudges, Listed, read_entries
from calibrate.study.grid import expand_grid
from calibrate.study.paths import resolve, rubric_path
from calibrate.study.sampling import StudyQueue, queue_path, study_queue
from calibrate.study.study_file import RecordedEntry, StudyFile, read_study_file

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
    criterion: str | None = None
    """Its name, in a study that has `criteria`."""
    rubric: str | None = None
    """The criterion's rubric: a built-in one's name, or an absolute path."""
    among: Among | None = None
    """How to tell its labels from the other criteria's."""
    origin: Origin = field(default_factory=Origin)

    def unknown_judge(self, name: str, known: Iterable[str]) -> InputError:
        return InputError(
            msg(
                "{path} has no judge named '{name}'. {fix}",
                path=self.path,
                name=name,
                fix=suggest(name, known),
            )
        )


def load_study(
    path: str | PathLike[str],
    *,
    criterion: str | None = None,
    only: str | None = None,
    labels_to_come: bool = False,
    keep_repeats: bool = False,
) -> Study:
    """Read a study. Any mistake in it, or in a file that it names, is an `InputError`.

    A study with `criteria` is read for one `criterion` at a time.
    With `only`, the judges that this one does not need are not built, nor their packages loaded.
    With `labels_to_come`, items are about to be chosen for raters, so there need be no labels yet.
    `keep_repeats` is as for `read_dataset`.
    """
    path = Path(path).expanduser()
    file = read_study_file(path)
    folder, chosen = path.parent, choose(file, path, criterion)
    policy = read_policy(file.policy, folder, msg("{path}: policy", path=path))
    if chosen:
        file, policy = chosen.applied_to(file), chosen.policy(file.policy, path)
    options, among = _read_options(file), chosen.among if chosen else None
    criterion = chosen.name if chosen else None
    queued = bool(file.sampling) or labels_to_come or between_path(path, criterion).exists()
    read = partial(_read_dataset, file, folder, queued, among, keep_repeats)
    dataset = in_one_round(read, options)
    judges: list[JudgeConfig] = []
    recorded: list[Verdicts] = []
    combined: list[Combination] = []
    names: list[str] = []
    places: list[str] = []
    entry_of: dict[str, Listed] = {}
    shared = file.model_dump(include={"score_range", "lower_is_better"}, exclude_defaults=True)
    entries = read_entries(file.judges, str(path), folder)
    own = CriterionJudges(chosen, entries, path) if chosen else None

    def loaded() -> list[str]:
        return [*names, *(each.name for each in combined)]

    for listed in own.entries(dataset, loaded) if own else entries:
        entry, where, home = listed.settings, listed.where, listed.home
        if "recorded" in entry:
            for verdicts in _if_any_verdict(shared, listed, dataset, folder, own):
                recorded.append(verdicts)
                names += [judge.name for judge in verdicts.judges]
        elif any(kind in entry for kind in KINDS):
            combined.append(_load_combined(entry, where, loaded(), judges))
        else:
            asked = _load_asked(entry, where, dataset, folder, home)
            judges += asked
            places += [where] * len(asked)
            names += [judge.name for judge in asked]
        entry_of = dict.fromkeys(names, listed) | entry_of
    _refuse_repeats(loaded(), path)
    policy = own.with_candidates(policy, loaded()) if own else policy
    dataset = _with_recorded(dataset, recorded, options, str(path))
    between = StudyBetween.of(path, dataset, criterion)
    dataset = without_between(dataset, queue_drawn=queue_path(path).exists())
    if sampling := study_queue(path, file.sampling, dataset):
        dataset = sampling.dataset()
    needed = names if only is None else list(parts_of(only, combined))
    for judge, where in zip(judges, places, strict=True):
        if judge.name in needed:
            _check_judge(judge, where, dataset, _to_be_judged(dataset, sampling))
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
        resolve(folder, file.labels or file.samples[0]),
        between=between,
        sampling=sampling,
        criterion=criterion,
        among=among,
        rubric=chosen.entry.rubric if chosen else None,
        origin=_origin(path, file, entry_of).reading(dataset),
    )


def _origin(path: Path, file: StudyFile, entry_of: Mapping[str, Listed]) -> Origin:
    folder = path.parent
    return Origin(
        study=shown_path(path),
        samples=shown_paths(resolve(folder, typed) for typed in file.samples),
        labels=shown_path(file.labels and resolve(folder, file.labels)),
        verdicts=shown_paths(
            resolve(folder, each.settings["recorded"], each.home)
            for each in entry_of.values()
            if "recorded" in each.settings
        ),
        policy=shown_path(resolve(folder, file.policy)) if isinstance(file.policy, str) else None,
        judge_files={
            name: shown for name, each in entry_of.items() if (shown := shown_path(each.file))
        },
    )


def _read_dataset(
    file: StudyFile,
    folder: Path,
    queued: bool,
    among: Among | None,
    keep_repeats: bool,
    options: ReadOptions,
) -> Dataset:
    labels = resolve(folder, file.labels) if file.labels else None
    to_come = queued and labels is not None and not labels.exists()
    dataset = read_dataset(
        [resolve(folder, typed) for typed in file.samples],
        _NO_LABELS if to_come else labels,
        scale=file.scale,
        pass_at=file.pass_at,
        options=reviews_as_labels(options),
        need_labels=not queued,
        among=among,
        keep_repeats=keep_repeats,
    )
    notice = msg("{path} does not exist yet. The labels will be read from there.", path=labels)
    return replace(dataset, warnings=(*dataset.warnings, notice)) if to_come else dataset


def _with_recorded(
    dataset: Dataset, recorded: list[Verdicts], options: ReadOptions, where: str
) -> Dataset:
    """Apply, or refuse, the reading options that need a recorded judge."""
    if not recorded and (options.score_range or options.lower_is_better):
        raise InputError(
            msg("{where}: score_range and lower_is_better need a `recorded:` judge.", where=where)
        )
    return labels_from_reviews(dataset, recorded) if "judge_correct" in options.columns else dataset


def _refuse_repeats(names: list[str], path: Path) -> None:
    for name, times in Counter(names).items():
        if times > 1:
            raise InputError(
                msg(
                    "{path}: {times} judges are named '{name}'. Give each its own name.",
                    path=path,
                    times=times,
                    name=name,
                )
            )


def _to_be_judged(dataset: Dataset, sampling: StudyQueue | None) -> pd.DataFrame:
    if sampling is None:
        return dataset.labelled_samples
    return dataset.samples[dataset.samples["id"].isin([*sampling.pool, *dataset.labels["id"]])]


def _check_judge(judge: JudgeConfig, where: str, dataset: Dataset, samples: pd.DataFrame) -> None:
    try:
        check_planted(judge, dataset)
        check_samples(judge, samples)
    except InputError as error:
        error.args = (msg("{where}: {error}", where=where, error=error),)
        raise


def _read_options(settings: ReadOptions) -> ReadOptions:
    return ReadOptions.model_construct(
        **{name: getattr(settings, name) for name in ReadOptions.model_fields}
    )


def _load_asked(
    entry: Mapping[str, Any], where: str, dataset: Dataset, folder: Path, home: Path
) -> list[JudgeConfig]:
    pairwise = dataset.scale.task == "pairwise"
    judges = []
    for judge in expand_grid(entry, where, pairwise=pairwise, folder=folder.resolve()):
        if (judge.scale == "pairwise") != pairwise:
            raise InputError(
                msg(
                    "{where}: its scale is {scale}, but the human labels are {human}. Remove the "
                    "judge's scale.",
                    where=where,
                    scale=judge.scale,
                    human=dataset.scale,
                )
            )
        if (rubric := rubric_path(judge.rubric, folder, home)) != judge.rubric:
            judge = judge.model_copy(update={"rubric": rubric})
        judges.append(judge)
    return judges


def _load_combined(
    entry: Mapping[str, Any], where: str, earlier: list[str], asked: list[JudgeConfig]
) -> Combination:
    combination = Combination.parse(entry, where)
    for name in combination.members:
        if name not in earlier:
            fix = suggest(name, earlier) if earlier else msg("List its members first.")
            raise InputError(
                msg(
                    "{where}: no judge before it is named '{name}'. {fix}",
                    where=where,
                    name=name,
                    fix=fix,
                )
            )
    if any(judge.name == combination.both_orders and not judge.swap for judge in asked):
        raise InputError(
            msg(
                "{where}: '{name}' is asked in one order only. Give it swap: true.",
                where=where,
                name=combination.both_orders,
            )
        )
    return combination


def _if_any_verdict(
    defaults: Mapping[str, Any],
    listed: Listed,
    dataset: Dataset,
    folder: Path,
    own: CriterionJudges | None,
) -> list[Verdicts]:
    """A table that stands above several criteria may have nothing on this one."""
    try:
        return [_load_recorded(defaults, listed, dataset, folder, own.among if own else None)]
    except OtherCriteriaError:
        if not (own and listed.shared):
            raise
        own.left_out(listed)
        return []


def _load_recorded(
    defaults: Mapping[str, Any], listed: Listed, dataset: Dataset, folder: Path, among: Among | None
) -> Verdicts:
    entry = RecordedEntry.parse({**defaults, **listed.settings}, listed.where)
    read = partial(
        read_verdicts,
        resolve(folder, entry.recorded, listed.home),
        dataset,
        scale=entry.scale,
        pass_at=entry.pass_at,
        score_threshold=entry.score_threshold,
        among=among,
        only_own=not listed.shared,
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
