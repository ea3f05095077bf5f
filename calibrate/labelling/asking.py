"""What raters are to be asked about some samples: rubrics, or a study's criteria."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import pandas as pd

from calibrate.core.errors import InputError
from calibrate.core.messages import msg
from calibrate.data.cells import quoted
from calibrate.data.options import FilePath, ReadOptions, TableSource, source_name
from calibrate.data.schema.criterion_options import Scales, picked, scale_of_each
from calibrate.data.schema.label_notes import distinct_criteria
from calibrate.data.schema.samples import read_samples
from calibrate.judges.config import JudgeConfig
from calibrate.labelling.blind import blindness_warnings
from calibrate.labelling.form import Criterion, Form, make_form
from calibrate.rubrics.questions import stale_translation_warnings
from calibrate.rubrics.rubric import load_rubric
from calibrate.study.criteria import choose, criteria_of
from calibrate.study.criterion_judges import read_entries
from calibrate.study.paths import resolve, rubric_path
from calibrate.study.study_file import StudyFile, read_study_file


@dataclass(frozen=True)
class Asked:
    samples: pd.DataFrame
    form: Form
    warnings: tuple[str, ...]
    labels: Path | None
    """The CSV file in which a study expects the labels."""

    @property
    def scales(self) -> dict[str, str]:
        return {each.criterion: str(each.scale) for each in self.form.questions}


def prepare(
    samples: TableSource,
    rubric: FilePath | Sequence[FilePath],
    study: FilePath | None,
    only: str | Sequence[str],
    scale: Scales,
    language: str,
    options: ReadOptions,
) -> Asked:
    rubrics = [rubric] if isinstance(rubric, str | PathLike) else list(rubric)
    if bool(rubrics) == (study is not None):
        raise InputError(
            msg("Say what to ask, with either --rubric, once for each question, or --study.")
        )
    labels: Path | None = None
    notes: list[str] = []
    if study is None:
        if only:
            raise InputError(msg("--criterion picks among the criteria of a --study."))
        criteria = _from_rubrics(rubrics, scale, language)
        frame = read_samples(samples, options)
    else:
        if scale:
            raise InputError(msg("A study names its own scales. Leave out --scale."))
        path = Path(study).expanduser()
        file = read_study_file(path)
        frame = read_samples(samples, _as_the_study_reads(samples, file, path.parent, options))
        criteria, homes = _from_study(file, path, only, language, pairs="answer_a" in frame)
        labels, notes = _where_labels_go(homes, path)
    try:
        form = make_form(criteria, frame)
    except InputError as error:
        where = source_name(samples, "samples")
        error.args = (msg("{name}: {message}", name=where, message=error.args[0]),)
        raise
    stale = [warning for each in criteria for warning in stale_translation_warnings(each.rubric)]
    warnings = (*frame.attrs["warnings"], *blindness_warnings(form, frame), *stale, *notes)
    return Asked(frame, form, warnings, labels)


def _from_rubrics(typed: list[FilePath], scale: Scales, language: str) -> list[Criterion]:
    loaded = [load_rubric(each, language) for each in typed]
    rubrics = list({rubric.path.resolve(): rubric for rubric in loaded}.values())
    names = [rubric.name for rubric in rubrics]
    # A sheet's headings and codes hold the names, and must give them back unchanged.
    unfit = any("=" in name or name != " ".join(name.split()) for name in names)
    if names[1:] and (unfit or len(distinct_criteria(names)) < len(names)):
        raise InputError(
            msg(
                "Labels are told apart by their rubrics' names, so each needs its own, with no "
                "'=' or stray space in it: {names}. Rename a file.",
                names=quoted(names, 20),
            )
        )
    scales = scale_of_each(scale, names)
    return [Criterion(rubric.name, rubric, scales[rubric.name]) for rubric in rubrics]


def _from_study(
    file: StudyFile, path: Path, only: str | Sequence[str], language: str, *, pairs: bool
) -> tuple[list[Criterion], set[str | None]]:
    """And the labels file of each. The study is not loaded, since it may have no labels yet."""
    criteria, homes = [], set()
    for name in picked(only, criteria_of(path) or [""]):
        chosen = choose(file, path, name or None)
        own = chosen.applied_to(file) if chosen else file
        typed = chosen.entry.rubric if chosen else _rubric_of_judges(file, path, pairs)
        if typed is None:
            raise InputError(
                msg(
                    "{path}: the criterion '{name}' has no rubric, so raters have no question to "
                    "answer. Give it one, or name the others with --criterion.",
                    path=path,
                    name=name,
                )
            )
        rubric = load_rubric(typed, language)
        criteria.append(Criterion(name or rubric.name, rubric, own.scale))
        homes.add(own.labels)
    return criteria, homes


def _rubric_of_judges(file: StudyFile, path: Path, pairs: bool) -> str:
    entries = read_entries(file.judges, str(path), path.parent)
    found = {
        rubric_path(str(typed), path.parent, entry.home)
        for entry in entries
        for given in [entry.settings.get("rubric") or []]
        for typed in (given if isinstance(given, list) else [given])
    }
    on_default = [
        str(each.settings["model"])
        for each in entries
        if "model" in each.settings and not {"rubric", "recorded"} & set(each.settings)
    ]
    # A baseline or a function beside judges with a rubric answers their question.
    if any(not (found and model.startswith(("builtin/", "python/"))) for model in on_default):
        found.add("pairwise" if pairs else JudgeConfig.model_fields["rubric"].default)
    if len(found) != 1:
        raise InputError(
            msg(
                "{path} has no 'criteria', and its judges do not name one rubric. Say what to "
                "ask with --rubric, in place of --study.",
                path=path,
            )
        )
    return found.pop()


def _as_the_study_reads(
    samples: TableSource, file: StudyFile, folder: Path, given: ReadOptions
) -> ReadOptions:
    """The study's reading options are for its own files. A batch has our column names."""
    own = [resolve(folder, typed).resolve() for typed in file.samples]
    if isinstance(samples, pd.DataFrame) or Path(samples).expanduser().resolve() not in own:
        return given
    from_study = {key: getattr(file, key) for key in ReadOptions.model_fields}
    typed = given.model_dump(exclude_unset=True) | {"columns": file.columns | given.columns}
    return given.model_copy(update=from_study | typed)


def _where_labels_go(homes: set[str | None], study: Path) -> tuple[Path | None, list[str]]:
    [home, *others] = homes
    if home and not others and home.lower().endswith(".csv"):
        return resolve(study.parent, home), []
    note = msg(
        "{study} does not keep these labels in one CSV file. Once they are gathered in one, name "
        "it under 'labels' there.",
        study=study,
    )
    return None, [note]
