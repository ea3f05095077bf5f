"""Why an audit came out as it did for one judge, in plain words."""

from collections.abc import Iterator, Sequence

from calibrate.analysis.certificates import answering_models
from calibrate.analysis.changes import setting_changes
from calibrate.analysis.comparison import Change
from calibrate.analysis.drift import Drift, Side, worst_loss
from calibrate.analysis.reasons import sentence
from calibrate.metric_names import title, written
from calibrate.phrases import Phrase
from calibrate.stats.figure import Figure


def signed(metric: str, value: float) -> str:
    """A difference in its figure's unit, with enough digits to tell it from zero."""
    text = written(metric, value, beside=0.0)
    return f"+{text}" if value > 0 and not text.startswith("+") else text


def interval(metric: str, change: Figure) -> Phrase:
    low, high = signed(metric, change.low), signed(metric, change.high)
    return Phrase(f"{low} to {high}", f"{low} 至 {high}")


def listed(names: Sequence[str]) -> Phrase:
    """The titles of figures or gates; a gate may carry a slice, as in `agreement[lang=zh]`."""
    parts = [(title(head), mark + rest) for head, mark, rest in (n.partition("[") for n in names)]
    return Phrase(
        ", ".join(f"{name} {rest}".strip() for name, rest in parts),
        "、".join(name.zh + rest for name, rest in parts),
    )


def reasons_for(drift: Drift) -> list[str]:
    """What decided the judge's outcome."""
    if drift.outcome == "alarm":
        return list(_alarms(drift))
    if drift.outcome == "inconclusive":
        return list(_doubts(drift))
    loss = written("agreement", max(worst_loss(drift.changes["agreement"]), 0))
    return [
        Phrase(
            f"No figure is clearly worse, and agreement has fallen by {loss} at most.",
            f"没有指标明显变差，一致率至多下降了 {loss}。",
        )
    ]


def notes_on(drift: Drift) -> Iterator[str]:
    """What else changed about the judge, and may explain its figures."""
    then, now = (", ".join(answered_by(side)) for side in (drift.earlier, drift.now))
    if then and now and then != now:
        yield Phrase(
            f"The model that answered changed from {then} to {now}.",
            f"实际作答的模型由 {then} 变为 {now}。",
        )
    old, new = (dict(side.judged.judge.configuration) for side in (drift.earlier, drift.now))
    if then and now and new.get("recorded"):  # Its model is read from its verdicts.
        old["model"] = new.get("model")
    yield from setting_changes(old, new, "judge")
    if drift.old_replies and drift.changes:
        yield Phrase(
            f"Its replies on {drift.old_replies:,} shared items are the earlier result's own, so "
            "only its other items count as new. `calibrate run --round NAME` asks afresh.",
            f"它在 {drift.old_replies:,} 条共有样本上的回复就是早先结果中的回复，"
            "因此只有其余样本算作新数据。`calibrate run --round 名称` 会重新评判。",
        )
    gates, before = drift.now.entry["gates"], drift.earlier.entry["gates"]
    if still := [name for name in gates if gates[name] == before.get(name) == "failed"]:
        names = listed(still)
        yield Phrase(f"As before, it fails on {names}.", f"与之前一样，{names.zh}未达标。")


def answered_by(side: Side) -> list[str]:
    return answering_models(side.findings.verdicts.table, side.judged.judge.name)


def _alarms(drift: Drift) -> Iterator[Phrase]:
    for metric in drift.worse:
        yield _worse(metric, drift.changes[metric])
    shared = drift.on_shared_items
    if drift.worse_on_shared_items and isinstance(shared, Figure):
        change, span = signed("agreement", shared.estimate), interval("agreement", shared)
        yield Phrase(
            f"On the {shared.n:,} shared items, agreement is clearly worse: {change} ({span}).",
            f"在 {shared.n:,} 条共有样本上，一致率明显变差：{change}（{span.zh}）。",
        )
    if drift.newly_failed:
        names = listed(drift.newly_failed)
        yield Phrase(f"It now fails on {names}.", f"{names.zh}现在未达标。")


def _worse(metric: str, change: Change) -> Phrase:
    assert isinstance(change.difference, Figure)
    then, now = (written(metric, value or 0.0) for value in (change.second, change.first))
    name, span = title(metric), interval(metric, change.difference)
    return sentence(
        f"{name} is clearly worse: it went from {then} to {now}, a change of {span}.",
        f"{name.zh}明显变差：由 {then} 变为 {now}，变化为 {span.zh}。",
    )


def _doubts(drift: Drift) -> Iterator[Phrase]:
    if not drift.changes:
        yield _SAME_VERDICTS if drift.now.judged.judge.configuration.get("recorded") else _STORED
    for metric in drift.unsettled:
        name, change = title(metric), drift.changes[metric]
        if isinstance(change.difference, Figure):
            loss = written(metric, worst_loss(change)).lstrip("+")
            yield Phrase(
                f"There are too few items to tell: {name} could be worse by as much as {loss}.",
                f"样本太少，无法判断：{name.zh}最多可能变差 {loss}。",
            )
        else:
            yield sentence(f"{name} is no longer measured.", f"{name.zh}本次未能测量。")
    if drift.first_seen_to_fail:
        names = listed(drift.first_seen_to_fail)
        yield Phrase(
            f"It does not meet the policy on {names}. That was in doubt before too, so it may be "
            "no worse than it was; it must not run unattended.",
            f"{names.zh}不符合策略。此项之前就无定论，因此它未必变差了；但它不能无人值守运行。",
        )
    if drift.lost_certificate:
        yield Phrase(
            "It had a certificate, and the new result does not renew it.",
            "它原有证书，但新的结果不足以续期。",
        )


_STORED = Phrase(
    "Both results rest on the same stored replies, which cannot show drift. Ask afresh with "
    "`calibrate run --round NAME`.",
    "两次结果用的是同一批已存储的回复，无法显示漂移。请用 `calibrate run --round 名称` 重新评判。",
)
_SAME_VERDICTS = Phrase(
    "Both results hold the very same verdicts. If they are one recording, they cannot show drift: "
    "record the judge afresh.",
    "两次结果中的判定完全相同。若它们出自同一次记录，就无法显示漂移：请重新记录判定。",
)
