"""The files of items for people to label."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from calibrate._scorecard.judges import Criterion
from calibrate._scorecard.same_text import fingerprinted, in_study
from calibrate._scorecard.versions import Version
from calibrate.core.arrays import Flags
from calibrate.core.commands import command
from calibrate.core.records import ALONE
from calibrate.core.scored_columns import QUEUE
from calibrate.data.importers.cases import digest
from calibrate.data.schema.judged_text import JUDGED
from calibrate.data.schema.label_notes import NOTES
from calibrate.queues.pool import in_split
from calibrate.results.scorecard import Handout
from calibrate.study.load import Study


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
            file, table = f"{name}-{version.file_stem}.jsonl", samples
            stem = version.file_stem if split == "test" else Path(file).stem
            commands = _commands(criteria, folder / file, stem)
            if split == "dev":
                table = samples.assign(id=ids_for_study(version, criteria[0].study))
            handout = Handout.model_validate(
                {
                    "purpose": purpose,
                    "version": version.name,
                    "file": file,
                    "items": int(chosen.sum()),
                    "commands": commands,
                }
            )
            yield handout, table[chosen].assign(**{QUEUE: mark}, split=split)


def kept_for_test(version: Version, criteria: Sequence[Criterion]) -> Flags:
    """The study's test items, and other answers to their questions or in their groups.

    Moving the failing ones to dev would leave easy ones to test on, or tune a judge on its test.
    """
    kept = np.zeros(len(version.samples), bool)
    for study in (each.study for each in criteria):
        own, every = version.samples, study.dataset.samples
        tested = every[every["id"].isin(in_split(every, "test"))]
        kept |= own["id"].isin(tested["id"]).to_numpy() & in_study(version, study)
        for column in {"question", "group"} & {*own.columns} & {*tested.columns}:
            named = tested[column].dropna().astype("str")
            kept |= own[column].isin(named[~named.str.startswith(ALONE)]).to_numpy()
    return kept


def ids_for_study(version: Version, study: Study) -> "pd.Series[str]":
    """An id that the study uses for another answer gets a suffix, so that both fit in it."""
    ids = version.samples["id"]
    taken = ids.isin(study.dataset.samples["id"]) & ~in_study(version, study)
    texts = fingerprinted(version.samples)[JUDGED]
    return ids.mask(taken, ids + "-" + texts.map(digest).str[:6])


def _commands(criteria: Sequence[Criterion], path: Path, stem: str) -> list[str]:
    study, sheet = criteria[0].study, f"sheet-{stem}.xlsx"
    asking = ["--study", str(study.path)]
    if not study.criterion:
        rubric = criteria[0].rubric or "RUBRIC"
        graded = study.dataset.scale.task == "graded"
        asking = ["--rubric", _nearby(rubric), *(["--scale", str(study.dataset.scale)] * graded)]
    return [
        command("labels", "sheet", path, *asking, "--out", sheet),
        command("labels", "import", sheet, "--out", f"labels-{stem}.csv"),
    ]


def _nearby(rubric: str) -> str:
    path = Path(rubric)
    return str(path.relative_to(Path.cwd())) if path.is_relative_to(Path.cwd()) else rubric
