"""The next steps for one judge, the most useful first."""

from collections.abc import Iterator

from calibrate.core.commands import command
from calibrate.core.intervals import lacks_control
from calibrate.core.messages import Message, msg, sentences
from calibrate.report.advice import labels, places, repairs
from calibrate.report.advice.places import in_yaml
from calibrate.report.raters import advice_on_the_floors
from calibrate.report.standings import Standing, standings
from calibrate.report.subject import Subject

_MAX_CANDIDATES = 5
_TOO_MANY_LABELS = 1000
_SIGNS_OF_CONFIDENCE = ("flip_rate", "self_disagreement", "rank_correlation", "calibration_error")


def next_steps(subject: Subject, judge: Standing) -> list[str]:
    """Never empty."""
    if judge.withdrawal:
        return [judge.withdrawal]
    if judge.expired:
        return [_renew(subject, judge)]
    if judge.result.certificate:
        return list(_put_to_use(subject, judge))
    if subject.study.dev_only:  # More labels here would certify nothing, so none are counted.
        fixes = [*repairs.lacking(subject, judge), *repairs.repairs(subject, judge)]
        return fixes or [_to_the_test_items(subject)]
    if not judge.tested:
        return repairs.repairs(subject, judge) or [_put_first(subject, judge)]
    return _towards_a_certificate(subject, judge)


def steps_for_study(subject: Subject, best: Standing) -> list[str]:
    """Where no judge may run: those for the closest, and those that are about all of them."""
    study = subject.study
    floors, own = advice_on_the_floors(study), next_steps(subject, best)
    misses = any(gate.estimate_misses for gate in best.gates.values() if gate.floor)
    train = repairs.train(subject) if misses and not repairs.is_reversed(best) else ()
    if study.dev_only:
        decide = _to_the_test_items(subject)
        own = [step for step in own if step != decide]
        return [*own, *train, *floors, *_order_to_paste(subject), decide]
    rivals = (
        _put_first(subject, judge)
        for judge in standings(study)
        if not judge.tested and all(gate.cleared for gate in judge.result.gates.values())
    )
    return [*floors, *own, *train, *list(rivals)[:1]]


def _towards_a_certificate(subject: Subject, judge: Standing) -> list[str]:
    study, result = subject.study, judge.result
    steps: list[str] = [*repairs.lacking(subject, judge), *labels.second_raters(subject, judge)]
    fixes, by_probe = repairs.repairs(subject, judge), repairs.probe_route(subject, judge)
    if fixes:
        steps += fixes
        if study.queue and study.queue.next_look and result.binding_gate:
            doubt = msg("As it stands, more labels are unlikely to certify it.")
            steps.append(sentences(doubt, *labels.to_next_look(subject)))
    elif study.queue and result.binding_gate:
        steps += labels.to_next_look(subject)
        steps += [] if study.queue.next_look else [repairs.improve(subject, judge)]
    elif result.labels_needed and by_probe:
        ask = msg(
            "Label more test items, picked at random; its reasons say how many it may take. A "
            "look beyond those that `looks` first planned takes more."
        )
        steps.append(sentences(ask, labels.drawing(subject, judge, None)))
    elif result.labels_needed:
        if result.labels_needed > _TOO_MANY_LABELS:
            near = msg("It is so near the limit that a better judge may cost less than the labels.")
            steps.append(sentences(near, repairs.improve(subject, judge)))
        steps += labels.more_labels(subject, judge, result.labels_needed)
    elif any(map(lacks_control, result.metrics.values())) and by_probe:
        steps.append(msg("Label items on which people may go the other way, and test it again."))
    elif any(gate.status == "inconclusive" for gate in result.gates.values()):
        close = msg("It is too close to the limit for more labels to settle soon.")
        steps.append(sentences(close, repairs.improve(subject, judge)))
    steps += [by_probe] if by_probe else []
    return [*(steps or [repairs.improve(subject, judge)]), *_escalate(subject, judge)]


def _escalate(subject: Subject, judge: Standing) -> Iterator[Message]:
    policy, result = subject.study.policy, judge.result
    could = policy.candidates[:1] in ([], [judge.name]) and not result.stopped
    knows = any(name in result.metrics for name in _SIGNS_OF_CONFIDENCE)
    if could and knows and not policy.escalate and not repairs.is_reversed(judge):
        yield msg(
            "To see whether it may run on just the items that it is sure of, write "
            "`escalate: true` {where}.",
            where=places.under_policy(subject),
        )


def _put_to_use(subject: Subject, judge: Standing) -> Iterator[Message]:
    folder, profile = places.result_folder(subject), subject.profiles.get(judge.name)
    study = ["--study", places.study_file(subject)] if subject.from_study else []
    yield msg(
        "Put `{command}` in CI. It fails once the certificate no longer holds.",
        command=command(*places.check_words(subject, judge)),
    )
    if profile is None or profile.recorded:
        return
    yield msg(
        "`{command}` runs it on new samples, exactly as it was certified.",
        command=command("score", folder, "SAMPLES", "--judge", judge.name, *study),
    )
    on_faithfulness = profile.factors.get("rubric") == "faithfulness"
    if on_faithfulness and subject.study.decision_scale.task == "binary" and not profile.planted:
        yield msg(
            "Your labels may hold few subtle errors. To see whether it catches them, write "
            "`planted: [number, negation]` {where}, and {rerun}.",
            where=places.in_judge(subject, judge.name),
            rerun=places.rerun(subject),
        )


def _renew(subject: Subject, judge: Standing) -> Message:
    profile, held = subject.profiles.get(judge.name), judge.result.certificate
    assert held is not None
    if held.ends_with_model:
        return msg(
            "Its model is retired. Write another `model` {where}, and {rerun}.",
            where=places.in_judge(subject, judge.name),
            rerun=places.rerun(subject),
        )
    if profile and profile.recorded:
        return msg("Record new verdicts of the judge, and {rerun}.", rerun=places.rerun(subject))
    return msg(
        "Test it again on new verdicts: `{command}` asks afresh.",
        command=command("run", places.study_file(subject), "--round", places.renewal_round(judge)),
    )


def _to_the_test_items(subject: Subject) -> Message:
    return msg(
        "When you have finished tuning, {rerun}. Without `--split dev`, it decides on the test "
        "items.",
        rerun=places.rerun(subject),
    )


def _order_to_paste(subject: Subject) -> Iterator[Message]:
    """The judges by their hits on the dev items; among equals, the cheaper first."""
    study = subject.study

    def rank(judge: Standing) -> tuple[float, float]:
        return -judge.estimate(study.main_metrics[0]), judge.result.cost_per_1000 or 0

    names = [judge.name for judge in sorted(standings(study), key=rank)][:_MAX_CANDIDATES]
    if len(study.judges) > 1 and names != study.policy.candidates:
        yield msg(
            "Write `{line}` {where}. The judge that agreed most is then tested first, and its "
            "rivals cost no labels.",
            line=f"candidates: {in_yaml(names)}",
            where=places.under_policy(subject),
        )


def _put_first(subject: Subject, judge: Standing) -> Message:
    others = [name for name in subject.study.policy.candidates if name != judge.name]
    met = all(gate.cleared for gate in judge.result.gates.values())
    why = msg("{name} met every gate, but its turn did not come.", name=judge.name)
    how = msg(
        "To test it first, write `{line}` {where}. That is a new try on these labels, which "
        "widens every range. The ledger counts it; in Python, `certify` keeps one only with `out`.",
        line=f"candidates: {in_yaml([judge.name, *others])}",
        where=places.under_policy(subject),
    )
    return sentences(why if met else "", how)
