"""Whether two tables hold the same text under an id."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from calibrate._scorecard.versions import Version
from calibrate.core.arrays import Flags
from calibrate.data.column_names import TEXTS
from calibrate.data.schema.judged_text import JUDGED, changed_columns, text_fingerprints
from calibrate.study.load import Study

TEXT_COLUMNS = (*TEXTS, "contexts", "reference")


def fingerprinted(samples: pd.DataFrame, columns: Iterable[str] = TEXT_COLUMNS) -> pd.DataFrame:
    return pd.DataFrame({"id": samples["id"], JUDGED: text_fingerprints(samples, columns)})


def held_by(rows: pd.DataFrame, texts: pd.DataFrame) -> Flags:
    """For each `id` and `judged` of `rows`, whether `texts` has that id with that text."""
    now = rows["id"].map(texts.set_index("id")[JUDGED])
    return np.array(
        [
            isinstance(old, str) and isinstance(new, str) and not changed_columns(old, new)
            for old, new in zip(rows[JUDGED], now, strict=True)
        ],
        dtype=bool,
    )


def in_study(version: Version, study: Study) -> Flags:
    """Which of a version's items are among the study's samples, with the same answer."""
    samples = study.dataset.samples
    if ("answer" in version.samples) != ("answer" in samples):
        return np.zeros(len(version.samples), bool)
    named = samples[samples["id"].isin(version.samples["id"])]
    return held_by(fingerprinted(version.samples), fingerprinted(named))
