"""The answer in plain words: which judge may run unattended, on what, until when, at what cost."""

from collections.abc import Sequence
from dataclasses import dataclass

from calibrate.core.messages import Message, joined, msg
from calibrate.metrics.registry import whole_share, written, written_limit
from calibrate.report.advice import next_steps
from calibrate.report.standings import Entry, Standing, main_metrics
from calibrate.report.wording import before_another, money


@dataclass(frozen=True)
class Answer:
    """What the first screen, the terminal and a notebook say."""

    tone: str
    """`good`, `unsure` or `bad`."""
    headline: Message
    lines: Sequence[str]
    reasons: Sequence[str] = ()
    facts: Sequence[tuple[Message, str]] = ()
    not_checked: Sequence[str] = ()
    steps: Sequence[str] = ()
    expires_on: str | None = None


def answer(summary: Entry, judges: Sequence[Standing]) -> Answer:
    """`judges` are the summary's standings."""
    best = judges[0]
    if best.status == "certified":
        return _on_all_items(summary, judges)
    if best.sure_items and not best.expired:
        return _on_sure_items(summary, best, best.sure_items)
    name = best.name
    if best.expired:
        return Answer(
            "unsure",
            msg("No judge may run unattended"),
            [msg("{name} passed, but its certificate has expired.", name=name)],
            steps=[_RENEW],
        )
    hopeful = best.status == "inconclusive"
    lead = (
        msg("The closest is {name}.", name=name)
        if len(judges) > 1
        else msg("One judge was tested: {name}.", name=name)
    )
    return Answer(
        "unsure" if hopeful else "bad",
        msg("No judge may run unattended"),
        [lead],
        reasons=best.entry["reasons"],
        steps=next_steps(summary, best),
    )


def _on_all_items(summary: Entry, judges: Sequence[Standing]) -> Answer:
    best = judges[0]
    lines = [_how_good(summary, best)]
    certified = [judge for judge in judges if judge.status == "certified"]
    if len(certified) > 1:
        if len({judge.cost for judge in certified}) > 1:
            why = msg("has the lowest known cost")
        else:
            why = msg("agrees most")
        lines.append(
            msg("{count} judges are certified; this one {why}.", count=len(certified), why=why)
        )
    return Answer(
        "good",
        msg("{name} may run unattended", name=best.name),
        lines,
        facts=[_on_what(summary), *_until(best), _cost(best.cost, msg("1,000 verdicts"))],
        not_checked=best.entry["outside_scope"],
        expires_on=best.certificate["expires_on"] if best.certificate else None,
    )


def _on_sure_items(summary: Entry, best: Standing, sure: Entry) -> Answer:
    share = whole_share(sure["share"])
    return Answer(
        "unsure",
        msg("{name} may run unattended on {share} of items", name=best.name, share=share),
        [
            best.entry["escalation"]["summary"],
            msg("No judge may run on all items without a person."),
        ],
        facts=[_on_what(summary), *_until(best), _cost(sure["cost_per_1000"], msg("1,000 items"))],
        not_checked=sure["outside_scope"],
        expires_on=best.certificate["expires_on"] if best.certificate else None,
    )


def _how_good(summary: Entry, judge: Standing) -> Message:
    metric = main_metrics(summary)[0]
    figure, limit = judge.entry["metrics"][metric], judge.policy.min_agreement
    value, low = (written(metric, figure[key], beside=limit) for key in ("estimate", "low"))
    if metric == "within_one":
        did = msg("It came within one grade of the label {value} of the time.", value=value)
    else:
        did = msg("It matched the label {value} of the time.", value=value)
    if limit is None:
        bound = msg("Allowing for chance, its true rate is at least {low}.", low=low)
    else:
        bound = msg(
            "Allowing for chance, its true rate is at least {low}, and the policy asks for "
            "{limit}.",
            low=low,
            limit=written_limit(metric, limit),
        )
    return joined(before_another(did), bound)


def task_words(summary: Entry) -> Message:
    """What the judges were asked to do."""
    scale, pass_at = summary["scale"], summary["pass_at"]
    if summary["task"] == "pairwise":
        return msg("Choosing the better of two answers")
    if summary["task"] == "binary":
        return msg("Passing or failing an answer")
    if pass_at is None:
        return msg("Grading an answer {scale}", scale=scale)
    return msg(
        "Passing or failing an answer (a pass is {pass_at} or more on {scale})",
        pass_at=pass_at,
        scale=scale,
    )


def _on_what(summary: Entry) -> tuple[Message, Message]:
    task, items = task_words(summary), summary["items"]
    return msg("On what"), msg(
        "{task}, on items like the {items:,} tested.", task=task, items=items
    )


def _until(judge: Standing) -> list[tuple[Message, Message]]:
    if judge.certificate is None:
        return []
    day = judge.certificate["expires_on"]
    until = msg("It expires on {day}, or as soon as the judge or its rubric changes.", day=day)
    if day == judge.certificate["retires_on"]:
        until = msg(
            "It expires with the model on {day}, or as soon as the judge or its rubric changes.",
            day=day,
        )
    return [(msg("Until when"), until)]


def _cost(cost: float | None, unit: Message) -> tuple[Message, Message]:
    if cost is None:
        said = msg("Not known: the judge has no prices.")
    elif cost == 0:
        said = msg("No charge for its calls.")
    else:
        said = msg("{cost} per {unit}, in the currency of its prices.", cost=money(cost), unit=unit)
    return msg("At what cost"), said


_RENEW = msg("Test it again on new verdicts: `calibrate run --round NAME` asks afresh.")
