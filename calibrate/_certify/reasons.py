"""Why a gate came out as it did, in plain words."""

from collections.abc import Mapping, Sequence

from calibrate.core.intervals import Interval
from calibrate.core.messages import Message, Phrase, in_chinese, msg
from calibrate.metrics.gates import Outcome
from calibrate.metrics.registry import title, written, written_limit

_FAILURE_WORDS = {
    "missing": "缺失",
    "unreadable": "无法解析",
    "truncated": "被截断",
    "refused": "拒答",
    "error": "调用出错",
}


def sentence(english: str, chinese: str, within: str | None = None) -> Message:
    """A phrase with its capital; `within` names the slice that it is about."""
    if within:
        return Phrase(f"Where {within}, {english}", f"在 {within} 的样本上，{chinese}")
    return Phrase(english[0].upper() + english[1:], chinese)


def why_not_passed(outcome: Outcome, within: str | None = None) -> Message:
    """For a gate that failed, is inconclusive or could not be measured."""
    name, figure = title(outcome.metric), outcome.figure
    if isinstance(figure, Interval):
        english, chinese = _against_limit(outcome, figure)
        return sentence(f"{name} {english}", f"{name.zh}{chinese}", within)
    cause = figure.reason if figure else msg("its probe was not run")
    return sentence(
        f"{name} could not be measured: {cause}.",
        f"无法测量{name.zh}：{in_chinese(cause)}。",
        within,
    )


def _against_limit(outcome: Outcome, figure: Interval) -> tuple[str, str]:
    gate, metric, bar = outcome.gate, outcome.metric, outcome.gate.limit or 0.0
    limit = written_limit(metric, bar)
    value, low, high = (
        written(metric, each, beside=bar) for each in (figure.estimate, figure.low, figure.high)
    )
    missed, missed_zh = (
        (f"under the required {limit}", f"低于要求的 {limit}")
        if gate.floor
        else (f"outside the allowed {limit}", f"超出允许的 {limit}")
    )
    if outcome.status == "failed":
        return (
            f"is {value} ({low} to {high}), clearly {missed}.",
            f"为 {value}（{low} 至 {high}），明显{missed_zh}。",
        )
    if not gate.allows(figure.estimate):
        return (
            f"is {value}, {missed}, though not clearly ({low} to {high}).",
            f"为 {value}，{missed_zh}，但尚不确定（{low} 至 {high}）。",
        )
    if (hidden := gate.hidden_bias(figure)) is not None:
        held = written(metric, hidden, beside=bar)
        probe = "padding" if metric == "length_bias" else "attribution"
        return (
            f"is {value} beyond people's own, but {held} among items that people labelled alike, "
            f"{missed}. The {probe} probe would settle it.",
            f"比人工多 {value}，但在人工标签相同的样本中为 {held}，{missed_zh}。"
            f"运行 {probe} 探针可以判定。",
        )
    worst = low if gate.floor or -figure.low > figure.high else high
    return (
        f"is {value}, but with this many labels it could still be {worst}, {missed}.",
        f"为 {value}，但标注量有限，实际可能是 {worst}，{missed_zh}。",
    )


def why_certified(outcomes: Sequence[Outcome]) -> Message:
    """The floors that a certified judge is known to clear."""
    floors = [
        (title(each.metric), written(each.metric, each.figure.low, beside=each.gate.limit))
        for each in outcomes
        if each.status == "passed" and each.gate.floor and isinstance(each.figure, Interval)
    ][:2]
    if not floors:
        return msg("Every gate that applies passed.")
    english = " and ".join(f"{name} is at least {low}" for name, low in floors)
    chinese = "，".join(f"{name.zh}不低于 {low}" for name, low in floors)
    return Phrase(f"Every gate passed: {english}.", f"所有门槛均已通过：{chinese}。")


def outside_scope(outcome: Outcome) -> Message | None:
    """What a certificate must say about a gate that was not passed in the usual way."""
    name = title(outcome.gate.name)
    if outcome.status == "waived":
        return sentence(
            f"{name} was not checked: the policy waives it.", f"{name.zh}未检查：策略已豁免。"
        )
    if outcome.status == "not_applicable" and not isinstance(outcome.figure, Interval | None):
        cause = outcome.figure.reason
        return sentence(
            f"{name} was not checked: {cause}.", f"{name.zh}未检查：{in_chinese(cause)}。"
        )
    if outcome.by_probe:
        probe = outcome.metric.removesuffix("_bias")
        return sentence(
            f"{name} was inconclusive on the labels, so the {probe} probe decided it.",
            f"{name.zh}仅凭标注无法判定，改由 {probe} 探针判定。",
        )
    return None


def about_failures(failures: Mapping[str, int], calls: int) -> Message:
    english = ", ".join(f"{count:,} {kind}" for kind, count in failures.items())
    chinese = "、".join(f"{_FAILURE_WORDS[kind]} {count:,} 次" for kind, count in failures.items())
    total = sum(failures.values())
    return Phrase(
        f"{total:,} of {calls:,} calls gave no verdict ({english}); each counts as a disagreement.",
        f"{calls:,} 次评判中有 {total:,} 次没有判定（{chinese}），均按不一致计。",
    )


def about_more_labels(more: int, metric: str, within: str | None, *, grouped: bool) -> Message:
    name = title(metric)
    where, where_zh = (f" where {within}", f"（{within}）") if within else ("", "")
    groups, groups_zh = (", in new groups,", "（须来自新的分组）") if grouped else ("", "")
    return Phrase(
        f"At these rates, about {more:,} more labelled items{groups} would settle it; "
        f"{name}{where} needs the most.",
        f"按目前的表现，再标注约 {more:,} 条样本{groups_zh}即可判定；"
        f"所需最多的是{name.zh}{where_zh}。",
    )


def about_stopping(seen: int, items: int) -> Message:
    return msg(
        "It was stopped early as very unlikely to pass, after {seen:,} of {items:,} items.",
        seen=seen,
        items=items,
    )


MORE_LABELS_UNLIKELY = msg("More labels are unlikely to certify it; improve the judge instead.")
DEV_ONLY = msg("It was measured on the dev items only, which certify nothing.")
