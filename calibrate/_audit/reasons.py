"""Why an audit came out as it did for one judge, in plain words."""

from collections.abc import Iterator, Sequence

from calibrate._audit.drift import Drift, Side, worst_loss
from calibrate._certify.certificates import answering_models
from calibrate._compare.head_to_head import Change
from calibrate.core.intervals import Interval
from calibrate.core.messages import Message, Phrase, capitalized, in_chinese, msg
from calibrate.metrics.registry import title, written
from calibrate.results.changes import setting_changes


def signed(metric: str, value: float) -> str:
    """A difference in its figure's unit, with enough digits to tell it from zero."""
    text = written(metric, value, beside=0.0)
    return f"+{text}" if value > 0 and not text.startswith("+") else text


def interval(metric: str, change: Interval) -> Message:
    low, high = signed(metric, change.low), signed(metric, change.high)
    return msg("{low} to {high}", low=low, high=high)


def listed(names: Sequence[str]) -> Message:
    """The titles of figures or gates; a gate may carry a slice, as in `agreement[lang=zh]`."""
    parts = [(title(head), mark + rest) for head, mark, rest in (n.partition("[") for n in names)]
    return Phrase(
        ", ".join(f"{name} {rest}".strip() for name, rest in parts),
        "、".join(in_chinese(name) + rest for name, rest in parts),
    )


def reasons_for(drift: Drift) -> list[str]:
    """What decided the judge's outcome."""
    if drift.outcome == "alarm":
        return list(_alarms(drift))
    if drift.outcome == "inconclusive":
        return list(_doubts(drift))
    loss = written("agreement", max(worst_loss(drift.changes["agreement"]), 0))
    return [
        msg("No figure is clearly worse, and agreement has fallen by {loss} at most.", loss=loss)
    ]


def notes_on(drift: Drift) -> Iterator[str]:
    """What else changed about the judge, and may explain its figures."""
    then, now = (", ".join(answered_by(side)) for side in (drift.earlier, drift.now))
    if then and now and then != now:
        yield msg("The model that answered changed from {then} to {now}.", then=then, now=now)
    old, new = (dict(side.judged.judge.configuration) for side in (drift.earlier, drift.now))
    if then and now and new.get("recorded"):  # Its model is read from its verdicts.
        old["model"] = new.get("model")
    yield from setting_changes(old, new, "judge")
    if drift.old_replies and drift.changes:
        yield msg(
            "Its replies on {old_replies:,} shared items are the earlier result's own, so only "
            "its other items count as new. `calibrate run --round NAME` asks afresh.",
            old_replies=drift.old_replies,
        )
    gates, before = drift.now.entry["gates"], drift.earlier.entry["gates"]
    if still := [name for name in gates if gates[name] == before.get(name) == "failed"]:
        names = listed(still)
        yield msg("As before, it fails on {names}.", names=names)


def answered_by(side: Side) -> list[str]:
    return answering_models(side.findings.verdicts.table, side.judged.judge.name)


def _alarms(drift: Drift) -> Iterator[Message]:
    for metric in drift.worse:
        yield _worse(metric, drift.changes[metric])
    shared = drift.on_shared_items
    if drift.worse_on_shared_items and isinstance(shared, Interval):
        change, span = signed("agreement", shared.estimate), interval("agreement", shared)
        yield msg(
            "On the {n:,} shared items, agreement is clearly worse: {change} ({span}).",
            n=shared.n,
            change=change,
            span=span,
        )
    if drift.newly_failed:
        names = listed(drift.newly_failed)
        yield msg("It now fails on {names}.", names=names)


def _worse(metric: str, change: Change) -> Message:
    assert isinstance(change.difference, Interval)
    then, now = (written(metric, value or 0.0) for value in (change.second, change.first))
    name, span = title(metric), interval(metric, change.difference)
    worse = msg(
        "{name} is clearly worse: it went from {then} to {now}, a change of {span}.",
        name=name,
        then=then,
        now=now,
        span=span,
    )
    return capitalized(worse)


def _doubts(drift: Drift) -> Iterator[Message]:
    if not drift.changes:
        yield _SAME_VERDICTS if drift.now.judged.judge.configuration.get("recorded") else _STORED
    for metric in drift.unsettled:
        name, change = title(metric), drift.changes[metric]
        if isinstance(change.difference, Interval):
            loss = written(metric, worst_loss(change)).lstrip("+")
            yield msg(
                "There are too few items to tell: {name} could be worse by as much as {loss}.",
                name=name,
                loss=loss,
            )
        else:
            yield capitalized(msg("{name} is no longer measured.", name=name))
    if drift.first_seen_to_fail:
        names = listed(drift.first_seen_to_fail)
        yield msg(
            "It does not meet the policy on {names}. That was in doubt before too, so it may be "
            "no worse than it was; it must not run unattended.",
            names=names,
        )
    if drift.lost_certificate:
        yield msg("It had a certificate, and the new result does not renew it.")


_STORED = msg(
    "Both results rest on the same stored replies, which cannot show drift. Ask afresh with "
    "`calibrate run --round NAME`."
)
_SAME_VERDICTS = msg(
    "Both results hold the very same verdicts. If they are one recording, they cannot show "
    "drift: record the judge afresh."
)
