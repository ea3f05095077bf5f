"""Whether a later rejection or alarm has withdrawn a certificate. This loads no pandas."""

from collections.abc import Iterable, Mapping
from typing import Any

from calibrate.core.messages import Message, coded, joined, msg, restored, translations
from calibrate.core.secrets import shown_configuration
from calibrate.ledger.entries import Issued, Withdrawal, key_of
from calibrate.ledger.file import Ledger
from calibrate.ledger.label_sets import same_question, shared_items
from calibrate.results.certificate import Certificate
from calibrate.results.judge import WITHDRAWN, JudgeResult
from calibrate.results.study import StudyResult

_MAX_REASONS = 2


def judge_key(name: str, configuration: Mapping[str, Any]) -> str:
    """A recorded judge's configuration says too little, so its name counts too."""
    return key_of(
        [shown_configuration(configuration), name if configuration.get("recorded") else None]
    )


def certificate_key(certificate: Certificate, round_name: str | None) -> str:
    """It names the evidence alone, so deciding again on the same evidence renews nothing."""
    tested = certificate.tested
    verdicts = tested.verdicts or [round_name, certificate.issued_on.isoformat()]
    return key_of(
        [
            shown_configuration(certificate.configuration),
            certificate.covers,
            tested.labels,
            verdicts,
        ]
    )


def sentences(reasons: Iterable[str]) -> tuple[dict[str, str], ...]:
    """The first reasons that quote no data, as a ledger keeps them."""
    safe = [each for each in reasons if isinstance(each, Message) and not each.quotes_data]
    return tuple({"en": str(each), **translations(each)} for each in safe[:_MAX_REASONS])


def why_withdrawn(ledger: Ledger, result: StudyResult, name: str) -> Message | None:
    """When and why a judge's certificate was withdrawn; None if it stands, or there is none."""
    judge = result.judges[name]
    if (certificate := judge.certificate) is None:
        return None
    key, own = (
        certificate_key(certificate, result.round),
        judge_key(name, certificate.configuration),
    )
    issues = [each for each in ledger.all(Issued) if (each.certificate, each.judge) == (key, own)]
    for each in ledger.all(Withdrawal):
        if key in each.spared:
            continue
        follows = each.judge == own and _follows(ledger, each, issues, certificate)
        if key in each.certificates or (follows and _speaks_against(each, judge)):
            return coded(WITHDRAWN, _notice(each))
    return None


def with_notices(result: StudyResult, ledger: Ledger) -> StudyResult:
    """Running an old round again gives its old certificate, which may have been withdrawn."""
    judges = dict(result.judges)
    for name, judge in result.judges.items():
        if (notice := why_withdrawn(ledger, result, name)) and notice not in judge.warnings:
            judges[name] = judge.model_copy(update={"warnings": [*judge.warnings, notice]})
    return result.model_copy(update={"judges": judges})


def _follows(
    ledger: Ledger, withdrawal: Withdrawal, issues: list[Issued], certificate: Certificate
) -> bool:
    """Whether it came after the certificate, and on the same question."""
    if not issues:  # It is older than the ledger, or its line was never committed.
        return withdrawal.at.astimezone().date() >= certificate.issued_on
    issued = issues[0]
    # More labels on the replies of an old round do not undo what a newer round showed.
    if withdrawal.at <= issued.at and withdrawal.round_began <= issued.round_began:
        return False
    then, now = ledger.label_set(issued.label_set), ledger.label_set(withdrawal.label_set)
    return not then or not now or same_question(then, now, shared_items(then, now))


def _speaks_against(withdrawal: Withdrawal, judge: JudgeResult) -> bool:
    """Missing a stricter policy's limit says nothing against the limit that was certified."""
    if judge.partial:
        return withdrawal.on_sure_items
    return withdrawal.cause == "alarm" or any(
        kindest <= gate.limit if gate.floor else kindest >= gate.limit
        for name, kindest in withdrawal.failed.items()
        if (gate := judge.gates.get(name)) and gate.limit is not None
    )


def _notice(withdrawal: Withdrawal) -> Message:
    on = withdrawal.on
    where = msg(" in round {round}", round=withdrawal.round) if withdrawal.round else ""
    if withdrawal.cause == "alarm":
        lead = msg(
            "Its certificate was withdrawn on {on}: an audit raised an alarm{where}.",
            on=on,
            where=where,
        )
    else:
        lead = msg(
            "Its certificate was withdrawn on {on}: the judge was rejected{where}.",
            on=on,
            where=where,
        )
    why = (restored(each["en"], each, False) for each in withdrawal.why)
    return joined(lead, *why, msg("It needs a new certificate, on fresh verdicts."), by=" ")
