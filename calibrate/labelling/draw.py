"""Draw unlabelled items from a table of samples: at random, or dev items for a purpose."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from calibrate.core.arrays import Flags, Floats
from calibrate.core.errors import InputError, suggest
from calibrate.core.messages import joined, msg, plural, sentences
from calibrate.core.records import Dataset
from calibrate.data.schema.ids import with_lasting_ids
from calibrate.design.random_order import random_order
from calibrate.labelling.chosen import Chosen, in_part, with_reason
from calibrate.labelling.selection import judge_disagreement
from calibrate.labelling.so_far import SoFar, all_samples, all_warnings

_RANDOM_ITEMS = 100


def draw(
    so_far: Sequence[SoFar],
    where: str,
    count: int | None,
    seed: int,
    split: str | None,
    disagreements: bool,
    feedback: str | None,
) -> Chosen:
    """An item is unlabelled while any criterion lacks its label.

    The order is drawn with no regard to the labels, so the draw is random for each criterion.
    """
    samples = all_samples(so_far)
    rated = _with_feedback(samples, feedback, split) if feedback else np.ones(len(samples), bool)
    part = _part_to_draw_from(samples, "dev" if feedback else split, disagreements)
    for each in so_far:
        _refuse_queue_labels(each.dataset, part, where)
    ids = samples["id"].astype(object)
    labelled = np.all([ids.isin(each.dataset.labels["id"]) for each in so_far], axis=0)
    pool = ~labelled & in_part(samples, part) & rated
    kind = _kind(part, feedback, 1)
    if not pool.any():
        raise InputError(
            msg("{where}: there is no {kind} left. Add samples.", where=where, kind=kind)
        )
    order, among = random_order(samples["id"], seed), int(pool.sum())
    if disagreements:
        spread = np.fmax.reduce([_spread(each, ids) for each in so_far])
        if np.isnan(spread[pool]).all():
            raise InputError(
                msg(
                    "{where}: no {kind} has a verdict; a study judges only the labelled ones. "
                    "Give --verdicts a verdict table that covers them.",
                    where=where,
                    kind=kind,
                )
            )
        pool &= spread > 0
        if not pool.any():
            raise InputError(
                msg(
                    "{where}: the judges agree on every {kind}. Draw at random.",
                    where=where,
                    kind=kind,
                )
            )
        order = order[np.argsort(-spread[order], kind="stable")]
    chosen = with_lasting_ids(samples, where).iloc[order[pool[order]][: count or _RANDOM_ITEMS]]
    summary = msg(
        "Chose {count:,} of {among:,} {kind}, {how}.",
        count=len(chosen),
        among=among,
        kind=_kind(part, feedback, among),
        how=msg("that most divide the judges") if disagreements else msg("at random"),
    )
    if part == "dev":
        summary = sentences(summary, msg("They are for tuning, and count toward no certificate."))
    why = "disagreement" if disagreements else "feedback" if feedback else "random"
    return Chosen(with_reason(chosen, why), summary, all_warnings(so_far))


def _kind(part: str | None, feedback: str | None, count: int) -> str:
    if feedback:
        return plural("unlabelled, user-rated dev item", "unlabelled, user-rated dev items", count)
    if part:
        return plural("unlabelled {part} item", "unlabelled {part} items", count, part=part)
    return plural("unlabelled item", "unlabelled items", count)


def _spread(so_far: SoFar, ids: pd.Series) -> Floats:
    if so_far.verdicts is None:
        return np.full(len(ids), np.nan)
    spread = judge_disagreement(so_far.dataset, so_far.verdicts)
    by_id = pd.Series(spread, so_far.dataset.samples["id"].astype(object))
    return np.asarray(by_id.reindex(ids), float)


def _with_feedback(samples: pd.DataFrame, wanted: str, split: str | None) -> Flags:
    if split == "test":
        raise InputError(
            msg("End users choose what to rate, so their feedback never picks test items.")
        )
    if "feedback" not in samples:
        raise InputError(
            msg("The samples have no 'feedback' column. `calibrate import` writes one.")
        )
    given = samples["feedback"]
    matching = given.notna() if wanted == "any" else given.str.casefold() == wanted.casefold()
    if not matching.any():
        choices = suggest(wanted, [*given.dropna().unique(), "any"])
        raise InputError(
            msg("No sample has the feedback '{wanted}'. {choices}", wanted=wanted, choices=choices)
        )
    return matching.to_numpy(bool)


def _part_to_draw_from(samples: pd.DataFrame, split: str | None, disagreements: bool) -> str | None:
    if split not in (None, "dev", "test"):
        raise InputError(msg("--split is dev or test, and got '{split}'.", split=split))
    if disagreements and split == "test":
        raise InputError(
            msg("Items chosen by disagreement are no random sample, so never test items.")
        )
    if "split" in samples:
        return "dev" if disagreements else split or "test"
    if disagreements or split == "dev":
        hard = msg("Taking the hard items out of the rest would leave easy ones to certify on.")
        why = joined(" ", hard) if disagreements else ""
        raise InputError(
            msg(
                "The samples have no split, and this draws from dev items only.{why} Divide them "
                "first with `calibrate split`.",
                why=why,
            )
        )
    return None


def _refuse_queue_labels(dataset: Dataset, part: str | None, where: str) -> None:
    if part != "dev" and (dataset.queues or dataset.look):
        raise InputError(
            msg(
                "{where}: a queue chose the labels so far, so they are no random sample to add "
                "to. `calibrate labels next --study STUDY` hands out its next items.",
                where=where,
            )
        )
