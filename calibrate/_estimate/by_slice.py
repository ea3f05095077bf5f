"""An estimate's rows for each slice, as a scorecard has them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from calibrate._estimate.estimator import Estimator
from calibrate._estimate.figures import Figures, Judged
from calibrate._estimate.queued import queued_rate
from calibrate._estimate.slices import parts_by
from calibrate._estimate.system_versions import SystemVersion, design_of, version_of
from calibrate.core.errors import InputError
from calibrate.core.label_queue import LabelQueue
from calibrate.core.messages import msg
from calibrate.core.records import Dataset, Verdicts
from calibrate.metrics.items import labelled_items
from calibrate.queues.progress import at_look
from calibrate.results.estimate import BASELINE, CURRENT
from calibrate.results.scorecard import Row


def version_slices(
    versions: Sequence[SystemVersion], columns: Sequence[str], estimator: Estimator
) -> tuple[Row, ...]:
    """`versions` are aligned, the current one last. Only random labels correct a slice."""
    judged = {}
    for name, version in zip((BASELINE, CURRENT)[-len(versions) :], versions, strict=True):
        label = np.where(estimator.method == "ppi", version.outcomes.label, np.nan)
        judged[name] = Judged(replace(version.outcomes, label=label))
    figures = Figures(estimator.design, estimator.confidence)
    return _rows(judged, versions[0].samples, columns, figures)


def queued_slices(
    dataset: Dataset,
    verdicts: Verdicts,
    queue: LabelQueue,
    columns: Sequence[str],
    confidence: float,
) -> tuple[Row, ...]:
    if not columns:
        return ()
    version = version_of(replace(dataset, labels=dataset.labels[:0]), verdicts)
    queued = partial(queued_rate, labelled_items(at_look(dataset, queue)).test)
    judged = {CURRENT: Judged(version.outcomes, queued=queued)}
    return _rows(judged, dataset.samples, columns, Figures(design_of(dataset.samples), confidence))


def _rows(
    versions: Mapping[str, Judged], samples: pd.DataFrame, columns: Sequence[str], figures: Figures
) -> tuple[Row, ...]:
    for column in columns:
        if column not in samples:
            raise InputError(
                msg(
                    "The verdicts have no column '{column}' to slice by. Give --samples a table "
                    "that has it.",
                    column=column,
                )
            )
    parts = parts_by(columns, dict.fromkeys(versions, samples))
    return tuple(figures.rows({"": versions}, parts, overall=False))
