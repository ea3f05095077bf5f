"""The answer in plain words: which judge may run unattended, on what, until when, at what cost."""

from collections.abc import Sequence
from dataclasses import dataclass

from calibrate.core.messages import Message, Phrase, msg
from calibrate.metrics.registry import whole_share, written, written_limit
from calibrate.report.advice import next_steps
from calibrate.report.standings import Entry, Standing, main_metrics
from calibrate.report.wording import money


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
    if others := sum(judge.status == "certified" for judge in judges[1:]):
        why, why_zh = ("agrees most", "一致率最高")
        if len({judge.cost for judge in judges if judge.status == "certified"}) > 1:
            why, why_zh = ("has the lowest known cost", "已知成本最低")
        lines.append(
            Phrase(
                f"{others + 1} judges are certified; this one {why}.",
                f"共有 {others + 1} 个评判器通过认证，其中它的{why_zh}。",
            )
        )
    return Answer(
        "good",
        msg("{name} may run unattended", name=best.name),
        lines,
        facts=[_on_what(summary), *_until(best), _cost(best.cost, "verdicts", "次判定")],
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
        facts=[_on_what(summary), *_until(best), _cost(sure["cost_per_1000"], "items", "条样本")],
        not_checked=sure["outside_scope"],
        expires_on=best.certificate["expires_on"] if best.certificate else None,
    )


def _how_good(summary: Entry, judge: Standing) -> Message:
    metric = main_metrics(summary)[0]
    figure, limit = judge.entry["metrics"][metric], judge.policy.min_agreement
    value, low = (written(metric, figure[key], beside=limit) for key in ("estimate", "low"))
    did, did_zh = ("matched the label", "与标注一致")
    if metric == "within_one":
        did, did_zh = ("came within one grade of the label", "与标注相差不超过一级")
    asked = asked_zh = ""
    if limit is not None:
        bar = written_limit(metric, limit)
        asked, asked_zh = f", and the policy asks for {bar}", f"，策略要求 {bar}"
    return Phrase(
        f"It {did} {value} of the time. Allowing for chance, its true rate is at least "
        f"{low}{asked}.",
        f"它有 {value} 的判定{did_zh}。考虑抽样误差，真实水平不低于 {low}{asked_zh}。",
    )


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
    why, why_zh = "", ""
    if day == judge.certificate["retires_on"]:
        why, why_zh = " with the model", "随模型下线"
    until = Phrase(
        f"It expires{why} on {day}, or as soon as the judge or its rubric changes.",
        f"{day} {why_zh}到期；评判器或评分标准一旦变更，立即失效。",
    )
    return [(msg("Until when"), until)]


def _cost(cost: float | None, unit: str, unit_zh: str) -> tuple[Message, Message]:
    if cost is None:
        said = msg("Not known: the judge has no prices.")
    elif cost == 0:
        said = msg("No charge for its calls.")
    else:
        said = Phrase(
            f"{money(cost)} per 1,000 {unit}, in the currency of its prices.",
            f"每 1,000 {unit_zh} {money(cost)}，币种与所填价格相同。",
        )
    return msg("At what cost"), said


_RENEW = msg("Test it again on new verdicts: `calibrate run --round NAME` asks afresh.")
