"""Gate a deployment on a judge's certificate. No model is called."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from os import PathLike
from typing import Any

from calibrate._certify.certificates import Basis
from calibrate._check.result import Check
from calibrate._check.validity import certificate_of, objections
from calibrate.core.clock import today
from calibrate.core.errors import InputError, NotCertifiedError
from calibrate.core.messages import Message, msg
from calibrate.core.policy import Policy
from calibrate.core.records import JudgeProfile
from calibrate.ensembles.verdicts import combined_profiles
from calibrate.judges.registry import profile_of
from calibrate.results.certificate import Certificate
from calibrate.results.changes import Tables, data_changes, setting_changes
from calibrate.results.findings import Findings
from calibrate.results.sources import ResultSource, findings_of, summary_of
from calibrate.study.load import Study, load_study

_NO_STUDY = msg(
    "No study was given (--study), so changes to the judge or its data were not looked for."
)
_UNPLANNED_LOOK = msg(
    "It was tested more often than the policy's `looks` planned, so the guarantee does not hold "
    "in full. Certify it on fresh items to restore that."
)


def check(
    result: ResultSource,
    judge: str,
    *,
    study: str | PathLike[str] | None = None,
    allow_escalation: bool = False,
) -> Check:
    """Whether a judge is certified, unexpired and, given its `study`, unchanged.

    `result` is a result's folder, or a `Result`. `allow_escalation` accepts a judge that is
    certified only on the items that it is sure of. In a test, use `assert_certified`.
    """
    summary, findings = summary_of(result), None
    # result.json is enough to decide. The rest of the folder only makes the reasons more exact.
    with suppress(InputError):
        findings = findings_of(result)
        summary = findings.summary
    certificate = certificate_of(summary, judge)
    reasons = objections(summary, judge, allow_escalation=allow_escalation)
    current = None if study is None else load_study(study)
    warnings = []
    if certificate is not None:
        if current is not None:
            reasons += changes_since(certificate, current, judge, findings)
        warnings = list(_warnings(certificate, with_study=current is not None))
    return Check(judge, tuple(reasons), tuple(warnings), summary)


def assert_certified(
    result: ResultSource,
    judge: str,
    *,
    study: str | PathLike[str] | None = None,
    allow_escalation: bool = False,
) -> Check:
    """As `check`, but raises `NotCertifiedError`, with every reason, unless the judge passes."""
    __tracebackhide__ = True
    found = check(result, judge, study=study, allow_escalation=allow_escalation)
    if not found:
        reasons = "".join(f"\n - {reason}" for reason in found.reasons)
        raise NotCertifiedError(f"{judge} may not run unattended.{reasons}")
    return found


def changes_since(
    certificate: Certificate, study: Study, judge: str, findings: Findings | None
) -> Iterator[Message]:
    """Each way in which the study is not as it was when the certificate was issued."""
    profiles = _as_configured(study)
    if judge not in profiles:
        names = ", ".join(list(profiles)[:10]) + ", ..." * (len(profiles) > 10)
        yield msg(
            "{path} no longer has a judge of this name; it has {names}.",
            path=study.path,
            names=names,
        )
        return
    profile = profiles[judge]
    verdicts = next((each.table for each in study.recorded if profile in each.judges), None)
    yield from setting_changes(certificate.configuration, profile.configuration, "judge")
    # A key that a later release adds voids nothing while it has its default.
    policy: Mapping[str, Any] = Policy().model_dump(mode="json") | certificate.policy
    yield from setting_changes(policy, study.policy.model_dump(mode="json"), "policy")
    tested = Basis(study.dataset, study.policy).tested(profile, verdicts)
    tables = Tables(findings, study.dataset, verdicts, judge) if findings else None
    yield from data_changes(certificate.tested, tested, tables)


def _as_configured(study: Study) -> dict[str, JudgeProfile]:
    """Every judge as the study has it now."""
    judges = [*map(profile_of, study.judges), *(j for each in study.recorded for j in each.judges)]
    recorded = [each.table for each in study.recorded]
    judges += combined_profiles(study.combined, judges, study.dataset, recorded)
    return {judge.name: judge for judge in judges}


def _warnings(certificate: Certificate, *, with_study: bool) -> Iterator[Message]:
    if certificate.expires_on > today() and (notice := certificate.expiry_notice()):
        yield notice
    if certificate.unplanned_look:
        yield _UNPLANNED_LOOK
    if not with_study:
        yield _NO_STUDY
