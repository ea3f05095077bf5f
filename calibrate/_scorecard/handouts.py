"""The files of items for people to label."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from calibrate._scorecard.judges import Criterion
from calibrate._scorecard.same_text import in_study
from calibrate._scorecard.versions import Version
from calibrate.core.arrays import Flags
from calibrate.core.scored_columns import QUEUE
from calibrate.data.schema.label_notes import NOTES
from calibrate.queues.pool import in_split
from calibrate.results.scorecard import Handout


def handouts_for(
    version: Version,
    criteria: Sequence[Criterion],
    items: Mapping[str, Flags],
    folder: Path,
) -> Iterator[tuple[Handout, pd.DataFrame]]:
    """`items` marks those `to_label` and those `failing`. No verdict goes with them."""
    among, samples = criteria[0].study.among, version.samples
    labels = among.every_label_column(list(samples.columns)) if among else []
    labels = [name for name in labels if name not in criteria[0].study.dataset.samples]
    samples = samples.drop(columns=["label", "rater", *NOTES, *labels], errors="ignore")
    for purpose, name, mark, split in (
        ("to_label", "to-label", "random", "test"),
        ("failing", "failing", "failing", "dev"),
    ):
        if (chosen := items[purpose]).any():
            file = f"{name}-{version.file_stem}.jsonl"
            commands = _commands(criteria, folder / file, version) if split == "test" else []
            handout = Handout.model_validate(
                {
                    "purpose": purpose,
                    "version": version.name,
                    "file": file,
                    "items": int(chosen.sum()),
                    "commands": commands,
                }
            )
            yield handout, samples[chosen].assign(**{QUEUE: mark}, split=split)


def kept_for_test(version: Version, criteria: Sequence[Criterion]) -> Flags:
    """The study's test items. Moving the failing ones to dev would leave easy ones to test on."""
    kept = np.zeros(len(version.samples), bool)
    for study in (each.study for each in criteria):
        if study.sampling or "split" in study.dataset.samples:
            tested = version.samples["id"].isin(in_split(study.dataset.samples, "test"))
            kept |= tested.to_numpy() & in_study(version, study)
    return kept


def labels_file(version: str) -> str:
    return f"labels-{version}.csv"


def _commands(criteria: Sequence[Criterion], path: Path, version: Version) -> list[str]:
    study, sheet = criteria[0].study, f"sheet-{version.file_stem}.xlsx"
    asking = ["--study", str(study.path)]
    if not study.criterion:
        rubric = criteria[0].rubric or "RUBRIC"
        graded = study.dataset.scale.task == "graded"
        asking = ["--rubric", _nearby(rubric), *(["--scale", str(study.dataset.scale)] * graded)]
    return [
        shlex.join(["calibrate", "labels", *words])
        for words in (
            ["sheet", str(path), *asking, "--out", sheet],
            ["import", sheet, "--out", labels_file(version.file_stem)],
        )
    ]


def _nearby(rubric: str) -> str:
    path = Path(rubric)
    return str(path.relative_to(Path.cwd())) if path.is_relative_to(Path.cwd()) else rubric
