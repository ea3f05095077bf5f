"""Whether a judge's certificate holds today."""

from collections.abc import Iterator
from os import PathLike
from pathlib import Path

from calibrate.core.messages import msg
from calibrate.ledger.file import read_ledger
from calibrate.ledger.links import ledgers_of, own_ledger
from calibrate.ledger.withdrawal import why_withdrawn
from calibrate.metrics.registry import whole_share
from calibrate.report.wording import status_word
from calibrate.results.certificate import Certificate
from calibrate.results.judge import JudgeResult
from calibrate.results.result_file import OVERVIEW_FILE, criteria_in
from calibrate.results.sources import ResultSource, folder_of
from calibrate.results.study import StudyResult


def objections(judge: JudgeResult, *, allow_escalation: bool = False) -> list[str]:
    """Every reason why the judge may not run unattended today; none if it may."""
    if judge.certificate is None or not (judge.certified or judge.unattended):
        decision = status_word(judge.decision)
        lead = msg("It has no certificate: the decision was {decision}.", decision=decision)
        return [lead, *judge.reasons]
    found: list[str] = []
    if judge.partial and not allow_escalation:
        found.append(
            msg(
                "It is certified only on the {share} of items that it is sure of. If people see "
                "the rest, accept that with --allow-escalation.",
                share=whole_share(judge.partial.share),
            )
        )
    if judge.certificate.expired:
        found.append(judge.certificate.about_expiry())
    return found


def withdrawals(
    source: ResultSource, result: StudyResult, judge: str, study: str | PathLike[str] | None
) -> list[str]:
    """When and why the certificate was withdrawn, if it was."""
    ledgers = ledgers_of(source, None if study is None else Path(study).expanduser())
    notice = why_withdrawn(read_ledger(*ledgers), result, judge)
    return [notice] if notice else []


def left_behind(source: ResultSource, result: StudyResult) -> list[str]:
    """A renamed criterion's old folder is never replaced, and so would pass until it expires."""
    folder, ledger = folder_of(source), own_ledger(source)
    if not (folder and ledger) or result.criterion != folder.resolve().name or ledger.exists():
        return []
    above = folder.resolve().parent
    if not (above / OVERVIEW_FILE).exists() or result.criterion in criteria_in(above):
        return []
    return [
        msg(
            "A later run into {folder} had no criterion '{name}', so this result may be out of "
            "date. Check the criterion's new folder, or give --study.",
            folder=above,
            name=result.criterion,
        )
    ]


def cautions(certificate: Certificate | None, *, with_study: bool) -> Iterator[str]:
    """What does not stop a certified judge, but should be known."""
    if certificate is None:
        return
    if not certificate.expired and (notice := certificate.expiry_notice()):
        yield notice
    if certificate.unplanned_look:
        yield msg(
            "It was tested more often than the policy's `looks` planned, so the guarantee does "
            "not hold in full. Certify it on fresh items to restore that."
        )
    yield from certificate.eased_policy
    if not with_study:
        yield msg(
            "No study was given (--study), so changes to the judge or its data were not looked "
            "for, and it cannot see whether a later run or audit withdrew the certificate."
        )
