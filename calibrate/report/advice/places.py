"""Commands with the user's own paths in them, and where a setting is to be written."""

import json

from calibrate.core.commands import command
from calibrate.core.messages import Message, msg
from calibrate.report.standings import Standing
from calibrate.report.subject import Subject


def in_yaml(value: object) -> str:
    """Quoted, since a grid's names hold commas and brackets."""
    return json.dumps(value, ensure_ascii=False)


def study_file(subject: Subject) -> str:
    """Here and below, a word in capitals stands for a path that the result does not know."""
    return subject.origin.study or "STUDY"


def result_folder(subject: Subject) -> str:
    return subject.folder or "RESULT"


def samples_file(subject: Subject) -> str:
    return next(iter(subject.origin.samples), "SAMPLES")


def check_words(subject: Subject, judge: Standing) -> list[str]:
    study = ["--study", study_file(subject)] if subject.from_study else []
    share = ["--allow-escalation"] if judge.result.partial else []
    return ["check", result_folder(subject), "--judge", judge.name, *study, *share]


def batch_words(subject: Subject, *how: str) -> list[str]:
    queue = subject.study.queue
    assert queue is not None
    batch = f"batch-{queue.next_look}.jsonl"
    return ["labels", "next", "--study", study_file(subject), *how, "--out", batch]


def renewal_round(judge: Standing) -> str:
    assert judge.result.certificate is not None
    return f"after-{judge.result.certificate.expires_on}"


def is_asked(subject: Subject, judge: str) -> bool:
    """Whether a study calls it, so that its settings can change its verdicts."""
    profile = subject.profiles.get(judge)
    return profile is not None and not profile.recorded and "members" not in profile.configuration


def under_policy(subject: Subject) -> Message:
    study = study_file(subject)
    if subject.from_study and (criterion := subject.study.criterion):
        return msg(
            "under `policy` of the criterion {criterion} in {study}",
            criterion=criterion,
            study=study,
        )
    if subject.origin.policy:
        return msg("in {file}", file=subject.origin.policy)
    if subject.from_study:
        return msg("under `policy` in {study}", study=study)
    return msg("in a file that you give to `calibrate certify` as `--policy policy.yaml`")


def under_judges(subject: Subject) -> Message:
    study = study_file(subject)
    if criterion := subject.study.criterion:
        return msg(
            "under `judges` of the criterion {criterion} in {study}",
            criterion=criterion,
            study=study,
        )
    return msg("at the end of `judges` in {study}", study=study)


def in_judge(subject: Subject, judge: str) -> Message:
    if file := subject.origin.judge_files.get(judge):
        return msg("in {file}", file=file)
    return msg("in the judge's entry in {study}", study=study_file(subject))


def rerun(subject: Subject) -> Message:
    if not subject.from_study:
        return msg("run the same `calibrate certify` command again")
    named = ["--round", subject.study.round] if subject.study.round else []
    return msg("run `{command}`", command=command("run", study_file(subject), *named))
