"""Steps that gather labels."""

from collections.abc import Iterator

from calibrate.core.commands import command
from calibrate.core.messages import Message, msg, plural, sentences
from calibrate.design.error_budget import price_of_unplanned_look
from calibrate.design.strata import MIN_AGREEMENT
from calibrate.metrics.registry import is_gap
from calibrate.report.advice import places
from calibrate.report.standings import Standing
from calibrate.report.subject import Subject
from calibrate.results.study import StudyResult

_WORTH_A_QUEUE = 100
_POOL_FOR_EACH_LABEL = 3


def to_next_look(subject: Subject) -> list[str]:
    queue = subject.study.queue
    assert queue is not None
    if queue.next_look is None:
        return [
            msg("That was the queue's last look. Improve the judge, and draw from fresh items.")
        ]
    how = msg("`{command}` hands out the batch.", command=command(*places.batch_words(subject)))
    if not subject.from_study:
        how = msg(
            "The batch is what still has no label in `queue.ids[:{look}]`.", look=queue.next_look
        )
    wanted = plural(
        "Label {n:,} more item of the queue to reach the next decision, at {look:,}.",
        "Label {n:,} more items of the queue to reach the next decision, at {look:,}.",
        queue.remaining,
        look=queue.next_look,
    )
    blanks = msg("A blank is waited for. Where nobody can say, give the label `skip`.")
    return [sentences(wanted, how, blanks)]


def more_labels(subject: Subject, judge: Standing, more: int) -> Iterator[Message]:
    """For a judge that `more` labels would settle at a planned look."""
    study, gate = subject.study, judge.result.gates.get(judge.result.binding_gate or "")
    in_pairs = gate is not None and is_gap(gate.metric)
    have = judge.result.metrics["agreement_gap"].n if in_pairs else study.items
    needed = _with_unplanned_look(study, have, more)
    why = ""
    if needed != more:
        why = msg(
            "The {more:,} in its reasons would do for a planned look, but the policy planned no "
            "second one, so the ranges will be wider. In a new study, set `looks` before the "
            "first test.",
            more=more,
        )
    if in_pairs:
        ask = msg("Get two labels on about {more:,} more test items.", more=needed)
        # Second labels on the items that have one come first, and have a step of their own.
        fresh = needed - (judge.result.items - have)
        draw = drawing(subject, judge, fresh) if fresh > 0 else _then_again(subject)
        yield sentences(ask, draw, why)
        return
    ask = msg("Label about {more:,} more test items, picked at random.", more=needed)
    yield sentences(ask, drawing(subject, judge, needed), why)
    if gate and gate.floor and not gate.slice:
        yield from _by_a_queue(subject, have + needed)


def drawing(subject: Subject, judge: Standing, count: int | None) -> Message:
    """How to draw test items, and what follows. No `count` is given where none can be promised."""
    size = ["--count", count] if count else []
    if subject.spare >= (count or 1):
        source = places.result_folder(subject)
        draw = msg(
            "`{command}` draws them.",
            command=command("labels", "next", source, *size, "--out", "more.jsonl"),
        )
    else:
        draw = msg(
            "Too few of the samples are unlabelled, so `{command}` draws them from your logs. Add "
            "them to the samples.",
            command=command("labels", "next", "LOGS", *size, "--out", "more.jsonl"),
        )
    profile = subject.profiles.get(judge.name)
    recorded = profile is not None and profile.recorded
    cover = msg("The recorded verdicts must cover them too.") if recorded else ""
    return sentences(draw, cover, _then_again(subject))


def second_raters(subject: Subject, judge: Standing) -> Iterator[Message]:
    """How to get the labels that the gaps to raters count."""
    result, queue = judge.result, subject.study.queue
    is_open = any(is_gap(gate.metric) and not gate.cleared for gate in result.gates.values())
    if not is_open or result.decision == "rejected":
        return
    asks = ["--study", subject.origin.study] if subject.origin.study else ["--rubric", "RUBRIC"]
    sheet = ["labels", "sheet", places.samples_file(subject), *asks, "--rater", "NAME"]
    single = result.items - result.metrics["agreement_gap"].n
    if single > (queue.skipped if queue else 0):
        yield msg(
            "{single:,} test items have one rater. Have someone else label them too, all or a "
            "random part: `{command}` writes a blind sheet, and `calibrate labels import` reads "
            "it back. For new items, name two raters and leave out `--overlap`.",
            single=single,
            command=command(*sheet, "--out", "second.xlsx"),
        )


def _then_again(subject: Subject) -> Message:
    return msg("Once the labels are in, {rerun}.", rerun=places.rerun(subject))


def _with_unplanned_look(study: StudyResult, have: int, more: int) -> int:
    if study.error_budget.looks > 1:
        return more
    return round((have + more) * price_of_unplanned_look(study.error_budget.per_bound)) - have


def _by_a_queue(subject: Subject, total: int) -> Iterator[Message]:
    study = subject.study
    stratified = (study.policy.agreement_to_stratify_for or 0) >= MIN_AGREEMENT
    worth_it = total - study.items >= _WORTH_A_QUEUE
    has_pool = subject.spare >= _POOL_FOR_EACH_LABEL * total
    if subject.from_study and stratified and worth_it and has_pool:
        yield msg(
            "Or let a queue choose them, which usually takes fewer labels: add the line `{line}` "
            "to {study}, and run `{command}`. Your labels still count, and the judges are asked "
            "about up to 3,000 samples.",
            line=f"sampling: {{size: {total}}}",
            study=places.study_file(subject),
            command=command(
                "labels", "next", "--study", places.study_file(subject), "--out", "batch.jsonl"
            ),
        )
