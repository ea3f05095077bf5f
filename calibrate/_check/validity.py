"""Whether a judge's certificate holds today."""

from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from calibrate.core.clock import today
from calibrate.core.errors import InputError, suggest
from calibrate.core.messages import Phrase, in_chinese, msg
from calibrate.metrics.registry import whole_share
from calibrate.report.wording import status_word
from calibrate.results.certificate import Certificate

Summary = Mapping[str, Any]


def judge_entry(summary: Summary, judge: str) -> Mapping[str, Any]:
    """A judge's part of result.json."""
    if judge not in summary["judges"]:
        raise InputError(
            f"The result has no judge named '{judge}'. {suggest(judge, summary['judges'])}"
        )
    entry: Mapping[str, Any] = summary["judges"][judge]
    return entry


def certificate_of(summary: Summary, judge: str) -> Certificate | None:
    """The judge's certificate, in force or not; None if it was given none."""
    stored = judge_entry(summary, judge).get("certificate")
    try:
        return None if stored is None else Certificate.model_validate(stored)
    except ValidationError:
        raise InputError(
            f"The certificate of '{judge}' in result.json is damaged. Certify the judge again."
        ) from None


def objections(
    summary: Summary,
    judge: str,
    *,
    allow_escalation: bool = False,
) -> list[str]:
    """Every reason why the judge may not run unattended today; none if it may."""
    entry, certificate = judge_entry(summary, judge), certificate_of(summary, judge)
    if certificate is None or (entry["decision"] != "certified" and not entry["unattended"]):
        decision = entry["decision"]
        lead = Phrase(
            f"It has no certificate: the decision was {decision}.",
            f"它没有证书：结论为“{in_chinese(status_word(decision))}”。",
        )
        return [lead, *entry["reasons"]]
    found: list[str] = []
    if entry["decision"] != "certified" and not allow_escalation:
        share = whole_share(entry["unattended"]["share"])
        found.append(
            msg(
                "It is certified only on the {share} of items that it is sure of. If people see "
                "the rest, accept that with --allow-escalation.",
                share=share,
            )
        )
    if certificate.expires_on <= today():
        found.append(certificate.about_expiry())
    return found
