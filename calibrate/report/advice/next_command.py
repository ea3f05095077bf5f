"""The one command that best follows a result, as words after `calibrate`."""

from calibrate.report.advice import places, repairs
from calibrate.report.standings import Standing, standings
from calibrate.report.subject import Subject


def next_command(subject: Subject) -> list[str]:
    """Empty where the data must be added to first."""
    study, folder = subject.study, places.result_folder(subject)
    if (queue := study.queue) and (sides := queue.between):
        if not queue.look:
            return _next_batch(subject, "--between", sides.a, sides.b)
        if sides.rounds:
            return ["audit", folder, "--baseline", "EARLIER_DIR"]
        return ["compare", folder, sides.a, sides.b]
    if study.waiting:
        return _next_batch(subject)
    if study.dev_only:
        return ["run", places.study_file(subject)]
    return _for_the_best(subject, standings(study)[0])


def _for_the_best(subject: Subject, best: Standing) -> list[str]:
    study, queue, folder = subject.study, subject.study.queue, places.result_folder(subject)
    if best.expired or best.withdrawal:
        return _ask_afresh(subject, best)
    if best.result.certificate:
        return places.check_words(subject, best)
    if best.status == "inconclusive" and not any(g.estimate_misses for g in best.gates.values()):
        if queue and queue.next_look:
            return _next_batch(subject)
        if best.result.labels_needed and not queue:
            source = folder if subject.spare >= best.result.labels_needed else "LOGS"
            return ["labels", "next", source, "--out", "more.jsonl"]
        if any(gate.status == "unmeasured" for gate in best.gates.values()):
            return []
    if places.is_asked(subject, best.name):
        criterion = ["--criterion", study.criterion] if study.criterion else []
        improve = ["improve", places.study_file(subject), "--judge", best.name, *criterion]
        return repairs.before_improving(subject) or improve
    return ["labels", "review", folder]


def _next_batch(subject: Subject, *how: str) -> list[str]:
    if not subject.from_study:
        return ["labels", "import", "NEW_LABELS", "--out", subject.origin.labels or "labels.csv"]
    return places.batch_words(subject, *how)


def _ask_afresh(subject: Subject, judge: Standing) -> list[str]:
    if not subject.from_study:
        return ["certify", places.samples_file(subject), "--verdicts", "NEW_VERDICTS"]
    name = "NEW_NAME" if judge.withdrawal else places.renewal_round(judge)
    return ["run", places.study_file(subject), "--round", name]
