"""Which of a version's labels are a random sample of it, and which items to label next.

The sample that the scorecard hands out is the start of `labels next`'s order. As far as that is
labelled without a gap, it is random whoever asked for the labels. Any others are taken for a
random draw, unless they are known or seen to be picked.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from calibrate._estimate.figures import QueuedRate
from calibrate._estimate.queued import queued_rate
from calibrate._estimate.system_versions import design_of, look_picked
from calibrate._scorecard.labels import Found
from calibrate._scorecard.same_text import in_study
from calibrate._scorecard.versions import Version
from calibrate.core.arrays import Flags, Floats, Ints
from calibrate.core.intervals import Measured
from calibrate.core.messages import msg
from calibrate.design.random_order import random_order
from calibrate.metrics.items import Items, labelled_items
from calibrate.stats.rates import Outcomes
from calibrate.study.load import Study

SAMPLE_SIZE = 100

_SHORTEST_RUN = 20
"""A shorter run of labels may be there by chance."""


@dataclass(frozen=True)
class RandomSample:
    """For each row of a version's samples."""

    counted: Flags
    assumed: Flags
    """Those of `counted` that are only taken to be random."""
    wanted: Flags
    """The items still to label."""
    left_out: list[tuple[Flags, str]]
    """Labelled items that do not count, with the reason."""


def random_sample(samples: pd.DataFrame, found: Found, verdict: Floats) -> RandomSample:
    labelled = np.isfinite(found.label)
    is_dev = (
        (samples["split"] == "dev").to_numpy() if "split" in samples else np.zeros_like(labelled)
    )
    order = random_order(samples["id"], seed=0)
    order = order if is_dev.all() else order[~is_dev[order]]
    picked = labelled & (found.picked | is_dev)
    drawn = _unbroken_start(order, found, picked) & labelled
    rest = labelled & ~picked & ~drawn
    fair = _without_surplus(order, found, rest, ~drawn & ~picked)
    odd = np.bool_(_seem_picked(samples, verdict, fair, ~drawn))
    counted = drawn | (fair & ~odd)
    wanted = np.zeros_like(labelled)
    if counted.sum() < SAMPLE_SIZE:
        wanted[order[:SAMPLE_SIZE]] = True
    left_out = [
        (picked & ~drawn, msg("they are on dev items, or were picked")),
        (rest & ~fair, msg("they cover only answers that another version gives too")),
        (fair & odd, msg("the judge's verdicts show that they are no random sample")),
    ]
    return RandomSample(
        counted,
        counted & ~drawn & ~labelled.all(),
        wanted & ~labelled & ~found.skipped,
        [(items, why) for items, why in left_out if items.any()],
    )


def by_queue(study: Study, version: Version, rows: Ints) -> QueuedRate | None:
    """The study's queue serves a version that is the study's own samples.

    `rows` gives the version's row for each place on the card's list of items.
    """
    dataset, look = study.dataset, study.dataset.look
    if look is None or dataset.between or not look.count:
        return None
    ids = version.samples["id"]
    if not (set(look.queue.pool) <= set(ids) and in_study(version, study).all()):
        return None
    in_samples = pd.Index(dataset.samples["id"]).get_indexer(pd.Index(ids))
    return partial(_queued, labelled_items(dataset).test, in_samples[rows], len(dataset.samples))


def _queued(labelled: Items, rows: Ints, size: int, kept: Flags, confidence: float) -> Measured:
    among = np.zeros(size, bool)
    among[rows[kept]] = True
    return queued_rate(labelled, among, confidence)


def _unbroken_start(order: Ints, found: Found, picked: Flags) -> Flags:
    """A picked item within it counts: it was drawn too, and the sample would lack its kind."""
    start = np.zeros(len(picked), bool)
    done = (np.isfinite(found.label) | found.skipped)[order]
    length = len(order) if done.all() else int(done.argmin())
    whole = length == len(order) or length >= SAMPLE_SIZE
    # Picked items lengthen a run only where the judge failed them, so they must not end one.
    plain = np.flatnonzero(~picked[order[:length]])
    if len(plain) and not done.all():
        length = max(plain[-1] + 1, SAMPLE_SIZE * whole)
    # Another version's labels run on until the first answer that differs.
    borrowed = found.elsewhere[order[~done][:1]].any() and found.shared[order[:length]].all()
    if len(plain) and (whole or (len(plain) >= _SHORTEST_RUN and not borrowed)):
        start[order[:length]] = True
    return start


def _without_surplus(order: Ints, found: Found, rest: Flags, among: Flags) -> Flags:
    """Labels drawn for another version reach this one only where the answer is unchanged.

    Those are kept at the rate at which its own answers are labelled, or they would weigh too much.
    """
    if not (found.elsewhere & among & ~rest).any():
        return rest
    if found.strays:
        return np.zeros_like(rest)
    own, shared = among & ~found.shared, among & found.shared
    kept, rate = rest & own, rest[own].mean() if own.any() else 0.0
    kept[order[(rest & shared)[order]][: round(rate * shared.sum())]] = True
    return kept


def _seem_picked(samples: pd.DataFrame, verdict: Floats, chosen: Flags, among: Flags) -> bool:
    """A few failing items are too few for a test, so labels on nothing else never count."""
    only_failing = not np.nansum(verdict[chosen]) and np.nansum(verdict[among & ~chosen]) > 0
    outcomes = Outcomes(verdict, np.where(chosen, 1.0, np.nan), among)
    return bool(only_failing) or look_picked(outcomes, design_of(samples))
