"""The answer in plain words: which judge may run unattended, on what, until when, at what cost."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date

from calibrate.core.intervals import estimate_of
from calibrate.core.messages import Message, joined, listed, msg
from calibrate.metrics.registry import title, whole_share, written, written_limit
from calibrate.report.advice.labels import to_next_look
from calibrate.report.advice.steps import next_steps, steps_for_study
from calibrate.report.between import about_queue
from calibrate.report.planted import planted_cautions
from calibrate.report.raters import about_the_level
from calibrate.report.sheets.sheet import Tone
from calibrate.report.standings import Standing, defined
from calibrate.report.subject import Subject
from calibrate.report.wording import before_another, money
from calibrate.results.study import StudyResult

_NONE_MAY_RUN = msg("No judge may run unattended")
_HARD_ITEMS = msg(
    "If these items were chosen because the judges differ on them, low figures are normal, and "
    "only the order of the judges matters."
)
_EXPIRED = msg("Expired: no judge may run unattended")


@dataclass(frozen=True)
class Answer:
    """What the first screen, the terminal and a notebook say."""

    tone: Tone
    headline: Message
    lines: Sequence[str]
    reasons: Sequence[str] = ()
    facts: Sequence[tuple[Message, str]] = ()
    not_checked: Sequence[str] = ()
    steps: Sequence[str] = ()
    expires_on: date | None = None


def answer(subject: Subject, judges: Sequence[Standing]) -> Answer:
    """`judges` are the study's standings."""
    study = subject.study
    if study.queue and study.queue.between:
        lines, steps = about_queue(study.queue, study.queue.between)
        return Answer("unsure", msg("These labels certify nothing"), lines, steps=steps)
    if study.queue and study.waiting:
        drawn = msg(
            "A queue is drawn from a pool of {pool:,} judged items. Decisions come at {looks} "
            "labels.",
            pool=study.queue.pool,
            looks=listed(map(str, study.queue.looks)),
        )
        return Answer("unsure", msg("No decision yet"), [drawn], steps=to_next_look(subject))
    best = judges[0]
    name, result, partial = best.name, best.result, best.result.partial
    expires_on = result.certificate.expires_on if result.certificate else None
    raters = result.certificate.raters if result.certificate else None
    level = [about_the_level(raters)] if raters else []
    if best.status == "certified":
        return Answer(
            "good",
            msg("{name} may run unattended", name=name),
            [_how_good(study, best), *level, *_why_first(judges), *planted_cautions(best)],
            facts=list(_facts(study, best, result.cost_per_1000, msg("1,000 verdicts"))),
            not_checked=result.outside_scope,
            expires_on=expires_on,
        )
    if best.withdrawal:
        return Answer("bad", _NONE_MAY_RUN, [joined(name, msg(": "), best.withdrawal)])
    if best.expired:
        lead = msg(
            "{name} passed, but its certificate expired on {day}.", name=name, day=expires_on
        )
        return Answer("unsure", _EXPIRED, [lead], steps=next_steps(subject, best))
    if partial and result.escalation:
        share = whole_share(partial.share)
        return Answer(
            "unsure",
            msg("{name} may run unattended on {share} of items", name=name, share=share),
            [
                result.escalation.summary,
                *level,
                msg("No judge may run on all items without a person."),
                *planted_cautions(best),
            ],
            facts=list(_facts(study, best, partial.cost_per_1000, msg("1,000 items"))),
            not_checked=partial.outside_scope,
            expires_on=expires_on,
        )
    lead = msg("The closest is {name}.", name=name)
    if len(judges) == 1:
        lead = msg("One judge was tested: {name}.", name=name)
    elif study.policy.candidates and not study.dev_only:
        lead = msg("The first candidate is {name}, and no other can pass before it.", name=name)
    if study.dev_only:
        steps = steps_for_study(subject, best)
        lines = [lead, _HARD_ITEMS] if judges[1:] else [lead]
        return Answer(
            "unsure", msg("Dev items certify nothing"), lines, result.reasons, steps=steps
        )
    tone: Tone = "unsure" if best.status == "inconclusive" else "bad"
    return Answer(tone, _NONE_MAY_RUN, [lead], result.reasons, steps=steps_for_study(subject, best))


def _why_first(judges: Sequence[Standing]) -> Iterator[Message]:
    costs = [judge.result.cost_per_1000 for judge in judges if judge.status == "certified"]
    if len(costs) > 1:
        why = msg("has the lowest known cost") if len(set(costs)) > 1 else msg("agrees most")
        yield msg("{count} judges are certified; this one {why}.", count=len(costs), why=why)


def _how_good(study: StudyResult, judge: Standing) -> Message:
    metric = study.main_metrics[0]
    agreement, limit = defined(judge.result.metrics[metric]), judge.limit_on(metric)
    assert agreement
    value, low = (written(metric, at, beside=limit) for at in (agreement.estimate, agreement.low))
    if metric == "within_one":
        did = msg("It came within one grade of the label {value} of the time.", value=value)
    else:
        did = msg("It matched the label {value} of the time.", value=value)
    if gap := defined(judge.result.metrics.get("agreement_gap")):
        own, rater = (
            written(metric, estimate_of(gap.parts[who]) or 0) for who in ("judge", "rater")
        )
        return msg(
            "It is as good as one rater, within the policy's margin: its {name} with the other "
            "raters is {judge}, and one rater's is {rater}.",
            name=title(metric),
            judge=own,
            rater=rater,
        )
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


def task_words(study: StudyResult) -> Message:
    """What the judges were asked to do."""
    scale, pass_at = study.scale, study.pass_at
    if study.task == "pairwise":
        return msg("Choosing the better of two answers")
    if study.task == "binary":
        return msg("Passing or failing an answer")
    if pass_at is None:
        return msg("Grading an answer {scale}", scale=scale)
    return msg(
        "Passing or failing an answer (a pass is {pass_at} or more on {scale})",
        pass_at=pass_at,
        scale=scale,
    )


def _facts(
    study: StudyResult, judge: Standing, cost: float | None, unit: Message
) -> Iterator[tuple[Message, Message]]:
    task, items = task_words(study), study.items
    scope = msg("{task}, on items like the {items:,} tested.", task=task, items=items)
    yield msg("On what"), scope
    if certificate := judge.result.certificate:
        day = certificate.expires_on
        until = msg("It expires on {day}, or as soon as the judge or its rubric changes.", day=day)
        if certificate.ends_with_model:
            until = msg(
                "It expires with the model on {day}, or as soon as the judge or its rubric "
                "changes.",
                day=day,
            )
        yield msg("Until when"), until
    if cost is None:
        price = msg("Not known: the judge has no prices.")
    elif cost == 0:
        price = msg("No charge for its calls.")
    else:
        price = msg(
            "{cost} per {unit}, in the currency of its prices.", cost=money(cost), unit=unit
        )
    yield msg("At what cost"), price
