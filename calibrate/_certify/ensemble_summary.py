"""What a result says of a combined judge's members: who settles what, and who errs together."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from calibrate._certify.trained_summary import about_trained
from calibrate.core.intervals import tidy
from calibrate.core.messages import Message, joined, listed, msg
from calibrate.core.records import Dataset, JudgeProfile, Verdicts
from calibrate.ensembles.verdicts import Member, combined_votes
from calibrate.ensembles.voting import Trained, combination_of
from calibrate.metrics.items import Items
from calibrate.results.judge import Ensemble, SharedErrors
from calibrate.stats.agreement import item_agreement
from calibrate.stats.shares import verdict_shares


def ensemble_summary(
    judge: JudgeProfile, dataset: Dataset, verdicts: Verdicts, items: Items, *, dev_only: bool
) -> Ensemble | None:
    """None for an ordinary judge."""
    combination = combination_of(judge)
    if combination is None:
        return None
    votes, members = combined_votes(judge, dataset, verdicts, items.rows, items.design)
    settled: dict[str, float] = {}
    shared: list[SharedErrors] = []
    fitted = {}
    if isinstance(combination, Trained):
        fitted = {"fitted": judge.configuration["fitted"]}
        summary = about_trained(combination.fitted, dev_only=dev_only)
    elif combination.cascade:
        shares = -np.diff([*(member.asked for member in members), 0])
        settled = dict(zip(combination.members, map(tidy, shares), strict=True))
        summary = _about_cascade(settled)
    elif combination.panel:
        shared = list(_shared_errors(members, items))
        summary = _about_panel(combination.members, shared)
    else:
        summary = msg(
            "It asks {member} in both orders, which flips or fails on {unsure:.1%} of items.",
            member=combination.members[0],
            unsure=float(items.design.mean(votes.confidence == 0)),
        )
    return Ensemble(
        kind=combination.kind,
        members=combination.trained or combination.members,
        summary=summary,
        confidence_from={member.judge.name: member.source for member in members},
        settled=settled,
        shared_errors=shared,
        **fitted,
    )


def _shared_errors(members: Sequence[Member], items: Items) -> Iterator[SharedErrors]:
    """A majority helps only as far as its members err on different items."""
    wrong, mean = {}, items.design.mean
    for member in members:
        shares = verdict_shares(member.votes.codes[:, None], len(items.scale.labels))
        wrong[member.judge.name] = 1 - item_agreement(items.human, shares, within=int(items.graded))
    for (one, first), (other, second) in combinations(wrong.items(), 2):
        both, by_chance = mean(first * second), mean(first) * mean(second)
        spread = np.sqrt(mean((first - mean(first)) ** 2) * mean((second - mean(second)) ** 2))
        yield SharedErrors(
            judges=[one, other],
            both_wrong=tidy(both),
            if_independent=tidy(by_chance),
            correlation=tidy((both - by_chance) / spread) if spread > 1e-12 else None,
        )


def _about_panel(members: Sequence[str], shared: Sequence[SharedErrors]) -> Message:
    return msg(
        "It takes the majority of {members}. Two of them are wrong together on {both:.1%} of "
        "items, on average; with independent errors it would be {alone:.1%}.",
        members=listed(members),
        both=np.mean([pair.both_wrong for pair in shared]),
        alone=np.mean([pair.if_independent for pair in shared]),
    )


def _about_cascade(settled: dict[str, float]) -> Message:
    steps = (msg("{name} settles {share:.0%}", name=n, share=share) for n, share in settled.items())
    idle = msg(" A member settles nothing: check min_confidence against its confidences.")
    return msg(
        "It is a cascade: {steps}.{idle}",
        steps=joined(*steps, by=msg(", then ")),
        idle="" if all(settled.values()) else idle,
    )
