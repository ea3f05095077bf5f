"""What the search for a share found, in plain words."""

from collections.abc import Mapping, Sequence
from typing import Any

from calibrate.core.messages import Message, Phrase, msg
from calibrate.metrics.registry import title, whole_share, written

Entry = Mapping[str, Any]


def summary(unattended: Entry | None, curve: Sequence[Entry], metric: str) -> Message:
    """`curve` ends with all the items."""
    if unattended is None:
        return _why_none(curve[:-1], metric)
    if not unattended["min_confidence"]:
        return msg("It meets the policy on all items, so nothing needs escalating.")
    share, name = whole_share(unattended["share"]), title(metric)
    figure = unattended["metrics"][metric]
    value, low = (written(metric, figure[key]) for key in ("estimate", "low"))
    rule, rule_zh = _rule(unattended)
    return Phrase(
        f"It may run unattended on the {share} of items where {rule}: there {name} is {value}, "
        f"and at least {low}. The rest go to a person.",
        f"在{rule_zh}的 {share} 样本上，它可以无人值守运行：{name.zh}为 {value}，不低于 {low}。"
        "其余样本转人工。",
    )


def _rule(unattended: Entry) -> tuple[str, str]:
    least, calls = unattended["min_confidence"], unattended["calls_per_item"]
    over, over_zh = (f" over {calls} calls", f" {calls} 次评判的平均") if calls > 1 else ("", "")
    if unattended["confidence_from"] == "confidence":
        return f"its confidence{over} is at least {least:g}", f"{over_zh}置信度不低于 {least:g} "
    if unattended["confidence_from"] == "score":
        return (
            f"its score{over} lies at least {least:g} from the cut-off",
            f"{over_zh}得分与阈值相差至少 {least:g} ",
        )
    if calls == 1:
        return "it gives a verdict", "它能给出判定"
    agreeing = round(least * calls)
    if agreeing == calls:
        return f"its {calls} calls agree", f" {calls} 次评判结果一致"
    return (
        f"at least {agreeing} of its {calls} calls agree",
        f" {calls} 次评判中至少 {agreeing} 次一致",
    )


def _why_none(shares: Sequence[Entry], metric: str) -> Message:
    if not shares:
        return msg(
            "No share can be certified: it is equally sure of every item. It needs a confidence "
            "(logprobs: true), a score, both orders (swap: true) or repeats."
        )
    best = max(shares, key=lambda point: point["low"])
    gate, _, within = best["held_back_by"].removesuffix("]").partition("[")
    where, where_zh = (f" where {within}", f"（{within}）") if within else ("", "")
    name, value, low = (
        title(metric),
        written(metric, best["estimate"]),
        written(metric, best["low"]),
    )
    return Phrase(
        f"No share of items meets the policy. On its surest {best['share']:.0%}, {name} is "
        f"{value}, and at least {low}; the gate on {title(gate)}{where} does not pass there.",
        f"没有任何比例的样本满足策略。在它最有把握的 {best['share']:.0%} 样本上，{name.zh}为 "
        f"{value}，不低于 {low}；{title(gate).zh}{where_zh}这一门槛未通过。",
    )
