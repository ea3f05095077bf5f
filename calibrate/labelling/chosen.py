"""Samples that were chosen to be labelled, and the file that they are written to."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from calibrate.core.arrays import Flags
from calibrate.core.errors import InputError
from calibrate.core.messages import msg
from calibrate.core.packed_lists import unpacked
from calibrate.data.formats.write import write_table
from calibrate.data.options import FilePath
from calibrate.labelling.hand_out import Sheets


@dataclass(frozen=True)
class Chosen:
    samples: pd.DataFrame
    """With a column `queue` that says why each is here."""
    summary: str
    warnings: tuple[str, ...]
    criteria: tuple[str, ...] = field(default=(), kw_only=True)
    """Those of a study that need the labels, if not all do."""
    sheets: "Sheets | None" = field(default=None, kw_only=True)
    """The blind sheets, where raters were named."""


def in_part(samples: pd.DataFrame, part: str | None) -> Flags:
    return np.ones(len(samples), bool) if part is None else (samples["split"] == part).to_numpy()


def with_reason(samples: pd.DataFrame, why: "str | np.ndarray") -> pd.DataFrame:
    return unpacked(samples).assign(queue=why).reset_index(drop=True)


def refuse_existing(out: FilePath | None) -> None:
    if out is not None and Path(out).expanduser().exists():
        raise InputError(msg("{out} exists, and is left as it is. Choose another --out.", out=out))


def write_new(samples: pd.DataFrame, out: FilePath | None) -> None:
    refuse_existing(out)
    if out is not None:
        write_table(samples, Path(out).expanduser())
