"""Dividing items among raters, with some in common to show how far they agree."""

import random

import pandas as pd

from calibrate.core.errors import InputError
from calibrate.core.messages import msg, plural


def check_overlap(overlap: int | None, raters: int, how_to_name_them: str) -> None:
    if overlap is not None and overlap < 0:
        raise InputError(msg("--overlap counts items, so it cannot be {overlap}.", overlap=overlap))
    if overlap is not None and raters < 2:
        raise InputError(
            msg(
                "--overlap divides the work among two or more raters. {how_to_name_them}",
                how_to_name_them=how_to_name_them,
            )
        )


def divide(samples: pd.DataFrame, raters: int, overlap: int | None) -> list[pd.DataFrame]:
    """Each rater's samples. The draw is random, since a file is often sorted by kind."""
    if overlap is None:
        return [samples] * raters
    if not overlap and len(samples) < raters:
        raise InputError(
            plural(
                "{n} item cannot be divided among {raters} raters.",
                "{n} items cannot be divided among {raters} raters.",
                len(samples),
                raters=raters,
            )
        )
    order = random.SystemRandom().sample(range(len(samples)), len(samples))
    common, rest = order[:overlap], order[overlap:]
    return [samples.iloc[common + rest[rater::raters]] for rater in range(raters)]
