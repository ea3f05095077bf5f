"""The samples, labels and verdicts that there are so far, for each criterion."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from pathlib import Path

import pandas as pd

from calibrate._certify.result import Result
from calibrate.core.each_criterion import read_each
from calibrate.core.errors import InputError
from calibrate.core.messages import msg
from calibrate.core.records import Dataset, Verdicts
from calibrate.data.cells import quoted
from calibrate.data.options import FilePath, ReadOptions, TableSource
from calibrate.data.questions import in_one_round
from calibrate.data.schema.criterion_names import Among, Criterion
from calibrate.data.schema.criterion_options import (
    Scales,
    pass_mark_of_each,
    picked,
    scale_hints,
    scale_of_each,
)
from calibrate.data.schema.dataset import read_dataset
from calibrate.data.schema.verdicts import read_verdicts
from calibrate.data.sources import NoRowsError, load_table, with_rows_for_each
from calibrate.labelling.arriving import tables_by_criterion
from calibrate.results.result_file import criteria_in
from calibrate.study.criteria import criteria_of
from calibrate.study.load import load_study


@dataclass(frozen=True)
class SoFar:
    criterion: str
    """Empty where the one question has no name."""
    dataset: Dataset
    verdicts: Verdicts | None


def read_so_far(
    source: TableSource,
    labels: "TableSource | None",
    verdicts: "TableSource | None",
    only: str | Sequence[str],
    scale: Scales,
    pass_at: int | None,
    options: ReadOptions,
) -> list[SoFar]:
    """From a result's folder, or from samples with whatever labels and verdicts they have."""
    return in_one_round(partial(_read, source, labels, verdicts, only, scale, pass_at), options)


def so_far_in_study(study: FilePath, only: str | Sequence[str]) -> list[SoFar]:
    """With every label, also those that no look has reached."""
    studies = read_each(
        picked(only, criteria_of(study) or [""]),
        lambda name: load_study(study, criterion=name or None, labels_to_come=True),
    )
    return [SoFar(name, each.between.every_label, None) for name, each in studies.items()]


def refuse_with_study(*given: object) -> None:
    if any(each is not None for each in given):
        raise InputError(msg("A study names its own labels, verdicts and scale. Leave those out."))


def all_samples(so_far: Sequence[SoFar]) -> pd.DataFrame:
    """An item that was labelled as dev for any criterion is dev for all."""
    frames = [each.dataset.samples for each in so_far]
    if not frames[1:]:
        return frames[0]
    every = pd.concat(frames, ignore_index=True)
    if "split" in every:
        is_dev = every["id"].isin(every["id"][every["split"] == "dev"])
        every["split"] = is_dev.map({True: "dev", False: "test"})
    once = every.drop_duplicates("id", ignore_index=True)
    once.attrs = frames[0].attrs
    return once


def all_warnings(so_far: Sequence[SoFar]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(warning for each in so_far for warning in each.dataset.warnings))


def _read(
    source: TableSource,
    labels: "TableSource | None",
    verdicts: "TableSource | None",
    only: str | Sequence[str],
    scale: Scales,
    pass_at: int | None,
    options: ReadOptions,
) -> list[SoFar]:
    folder = Path(source).expanduser() if isinstance(source, str | PathLike) else None
    is_result = folder is not None and folder.is_dir()
    samples = None if is_result else source
    options = with_rows_for_each(options, samples=samples, labels=labels, verdicts=verdicts)
    if folder is not None and is_result:
        if labels is not None or scale or pass_at is not None:
            raise InputError(
                msg(
                    "{source} is a result, which has its own labels and scale. To give others, "
                    "name the samples file instead.",
                    source=source,
                )
            )
        found = _results(folder, only)
    else:
        found = _tables(source, labels, only, scale, pass_at, options)
    if verdicts is None:
        return found
    if found[1:]:
        names = quoted(each.criterion for each in found)
        raise InputError(
            msg("Say with --criterion which of {names} the verdicts answer.", names=names)
        )
    [one] = found
    judged = read_verdicts(verdicts, one.dataset, options=options)
    dataset = replace(one.dataset, warnings=(*one.dataset.warnings, *judged.warnings))
    return [SoFar(one.criterion, dataset, judged)]


def _results(folder: Path, only: str | Sequence[str]) -> list[SoFar]:
    """An overview has a result for each criterion, in a folder of its name."""
    inner = criteria_in(folder)
    found = {name: Result.load(folder / name).findings for name in picked(only, inner or [""])}
    return [SoFar(name, each.dataset, each.verdicts) for name, each in found.items()]


def _tables(
    samples: TableSource,
    labels: "TableSource | None",
    only: str | Sequence[str],
    scale: Scales,
    pass_at: int | None,
    options: ReadOptions,
) -> list[SoFar]:
    names = _criteria_in(labels, options)
    every = {name: Criterion(name) for name in names}
    scales = scale_of_each(scale, names)
    marks = pass_mark_of_each(pass_at, scales)

    def read(name: str) -> SoFar:
        dataset = read_dataset(
            samples,
            labels,
            scale=scales[name],
            pass_at=marks[name],
            options=options,
            need_labels=False,
            among=Among(every[name], tuple(every.values())) if names[1:] else None,
        )
        return SoFar(name, dataset, None)

    return list(read_each(picked(only, names), read, scale_hints(scales)).values())


def _criteria_in(labels: "TableSource | None", options: ReadOptions) -> list[str]:
    if labels is None:
        return [""]
    try:
        names = tables_by_criterion(load_table(labels, "labels", options), options)
    except NoRowsError:
        return [""]
    return [name for name in names if name] or [""]
