"""Which way a study's next items are chosen."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from calibrate.core.errors import InputError
from calibrate.core.messages import msg
from calibrate.data.options import FilePath
from calibrate.labelling.batch import Asking, Batch
from calibrate.labelling.between_batch import between_batch
from calibrate.labelling.chosen import Chosen, with_reason
from calibrate.labelling.dividing_batch import dividing_batch
from calibrate.labelling.draw import draw
from calibrate.labelling.queue_batch import queue_batch
from calibrate.labelling.so_far import so_far_in_study
from calibrate.study.study_file import read_study_file


def from_study(
    path: FilePath,
    criteria: Sequence[str],
    between: tuple[str, str] | None,
    count: int | None,
    seed: int,
    split: str | None,
    disagreements: bool,
    feedback: str | None,
    asking: Asking,
) -> Chosen:
    """Test items come from its queue, if it has one. Other draws are as from a samples file."""
    if between is not None:
        if criteria[1:]:
            raise InputError(msg("--between compares on one criterion. Name just one."))
        only = criteria[0] if criteria else None
        return _chosen(between_batch(path, only, between, count, seed, asking))
    if disagreements and feedback:
        raise InputError(msg("With --study, give either --disagreements or --feedback."))
    if disagreements and split in (None, "dev"):
        batch = dividing_batch(path, criteria, count, seed, asking)
        return _chosen(replace(batch, criteria=tuple(criteria)))
    is_test = split in (None, "test") and not (disagreements or feedback)
    if is_test and read_study_file(Path(path).expanduser()).sampling:
        if seed or criteria:
            raise InputError(
                msg(
                    "A study hands out test items by its queue, which serves every criterion, and "
                    "whose seed is under 'sampling'. Leave out --criterion and --seed."
                )
            )
        return _chosen(queue_batch(path, count, asking))
    so_far = so_far_in_study(path, criteria)
    if is_test and any(each.dataset.queues for each in so_far):
        raise InputError(
            msg(
                "{path} has no queue, and some of its labels are no random sample to add to. Add "
                "'sampling: {{size: 160}}' to it.",
                path=path,
            )
        )
    drawn = draw(so_far, str(path), count, seed, split, disagreements, feedback)
    return replace(drawn, criteria=tuple(criteria))


def _chosen(batch: Batch) -> Chosen:
    samples = batch.dataset.samples
    rows = pd.Index(samples["id"]).get_indexer(pd.Index(batch.ids))
    chosen = with_reason(samples.iloc[rows], batch.mark)
    return Chosen(chosen, batch.summary, batch.warnings, criteria=batch.criteria)
