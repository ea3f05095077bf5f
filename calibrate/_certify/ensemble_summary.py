"""What a result says of a combined judge's members: who settles what, and who errs together."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any

import numpy as np

from calibrate.core.intervals import tidy
from calibrate.core.messages import Message, Phrase, msg
from calibrate.core.records import Dataset, JudgeProfile, Verdicts
from calibrate.ensembles.verdicts import Member, members_at_work
from calibrate.ensembles.voting import combination_of
from calibrate.metrics.items import Items
from calibrate.stats.agreement import item_agreement
from calibrate.stats.shares import verdict_shares


def combined_entry(
    judge: JudgeProfile, dataset: Dataset, verdicts: Verdicts, items: Items
) -> dict[str, Any] | None:
    """A judge's `combined` in result.json; None for an ordinary judge."""
    combination = combination_of(judge)
    if combination is None:
        return None
    votes, members = members_at_work(judge, dataset, verdicts, items.rows)
    settled: dict[str, float] = {}
    shared: list[dict[str, Any]] = []
    if combination.cascade:
        shares = -np.diff([*(member.asked for member in members), 0])
        settled = dict(zip(combination.members, map(tidy, shares), strict=True))
        summary = _about_cascade(settled)
    elif combination.panel:
        shared = list(_shared_errors(members, items))
        summary = _about_panel(combination.members, shared)
    else:
        summary = _about_orders(combination.members[0], float((votes.confidence == 0).mean()))
    return {
        "kind": combination.kind,
        "members": combination.members,
        "summary": summary,
        "confidence_from": {member.judge.name: member.source for member in members},
        "settled": settled,
        "shared_errors": shared,
    }


def _shared_errors(members: Sequence[Member], items: Items) -> Iterator[dict[str, Any]]:
    """A majority helps only as far as its members err on different items."""
    wrong = {}
    for member in members:
        shares = verdict_shares(member.votes.codes[:, None], len(items.scale.labels))
        wrong[member.judge.name] = 1 - item_agreement(items.human, shares, within=int(items.graded))
    for (one, first), (other, second) in combinations(wrong.items(), 2):
        both, by_chance = np.mean(first * second), first.mean() * second.mean()
        spread = first.std() * second.std()
        yield {
            "judges": [one, other],
            "both_wrong": tidy(both),
            "if_independent": tidy(by_chance),
            "correlation": tidy((both - by_chance) / spread) if spread > 1e-12 else None,
        }


def _about_orders(member: str, unsure: float) -> Message:
    return msg(
        "It asks {member} in both orders, which flips or fails on {unsure:.1%} of items.",
        member=member,
        unsure=unsure,
    )


def _about_panel(members: Sequence[str], shared: Sequence[dict[str, Any]]) -> Message:
    both, alone = (
        np.mean([pair[key] for pair in shared]) for key in ("both_wrong", "if_independent")
    )
    return Phrase(
        f"It takes the majority of {', '.join(members)}. Two of them are wrong together on "
        f"{both:.1%} of items, on average; with independent errors it would be {alone:.1%}.",
        f"它取 {'、'.join(members)} 的多数意见。平均而言，其中两个同时出错的样本占 {both:.1%}；"
        f"若错误相互独立，应为 {alone:.1%}。",
    )


def _about_cascade(settled: dict[str, float]) -> Message:
    english = ", then ".join(f"{name} settles {share:.0%}" for name, share in settled.items())
    chinese = "，再".join(f"由 {name} 判定 {share:.0%}" for name, share in settled.items())
    idle, idle_zh = "", ""
    if not all(settled.values()):
        idle = " A member settles nothing: check min_confidence against its confidences."
        idle_zh = "有成员未判定任何样本：请对照它的置信度检查 min_confidence。"
    return Phrase(f"It is a cascade: {english}.{idle}", f"它是级联：先{chinese}。{idle_zh}")
