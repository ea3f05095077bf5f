"""A study as a whole, and as one result knows it."""

from dataclasses import replace
from os import PathLike

import pandas as pd

from calibrate.core.each_criterion import read_each
from calibrate.core.errors import InputError
from calibrate.core.messages import listed, msg
from calibrate.queues.pool import random_pool
from calibrate.results.study import StudyResult
from calibrate.study.criteria import criteria_of
from calibrate.study.load import Study, load_study


def load_studies(path: str | PathLike[str]) -> list[Study]:
    """An ordinary study for each criterion, or just the one. Under `sampling` they share a pool."""
    names = criteria_of(path) or [""]
    studies = [*read_each(names, lambda name: load_study(path, criterion=name or None)).values()]
    queued = [study.sampling for study in studies if study.sampling and not study.sampling.queue]
    if not queued[1:]:
        return studies
    labels = pd.concat(each.every_label.labels for each in queued)
    settings = queued[0].settings
    pool = random_pool(replace(queued[0].every_label, labels=labels), settings.pool, settings.seed)
    return [
        replace(study, sampling=replace(sampling, shared_pool=pool))
        for study, sampling in zip(studies, queued, strict=True)
    ]


def study_of(result: StudyResult, path: str | PathLike[str], *, only: str | None = None) -> Study:
    """The study, read for the criterion that a result is about."""
    names = criteria_of(path)
    if names[1:] and result.criterion is None:
        raise InputError(
            msg(
                "{path} has several criteria ({names}), and this result is about none of them. "
                "Run the study, and give the folder of one criterion.",
                path=path,
                names=listed(names),
            )
        )
    return load_study(path, criterion=result.criterion if names else None, only=only)
