"""Gate a deployment on a judge's certificate. No model is called."""

from contextlib import suppress
from os import PathLike

from calibrate._check.earlier_rules import REPEATS_COUNTED_APART, earlier_rule_cautions
from calibrate._check.result import Check
from calibrate._check.validity import cautions, left_behind, objections, withdrawals
from calibrate.core.errors import InputError, NotCertifiedError
from calibrate.core.messages import joined, msg
from calibrate.results.certificate import Certificate
from calibrate.results.sources import ResultSource, findings_of, result_of


def check(
    result: ResultSource,
    judge: str,
    *,
    study: str | PathLike[str] | None = None,
    allow_escalation: bool = False,
) -> Check:
    """Whether a judge is certified, unexpired and, given its `study`, unchanged and not withdrawn.

    Args:
        result: A result's folder, or a `Result`.
        judge: The name of the judge to be deployed.
        study: The study file. With it, a changed judge, policy or data set fails too.
        allow_escalation: Accept a judge that is certified only on the items that it is sure of.

    Returns:
        An answer that is true if the judge may run, and otherwise lists its `reasons`.

    Examples:
        >>> found = calibrate.check(calibrate.run("judges/starter.yaml"), "longer")
        >>> bool(found), found.reasons[0]
        (False, 'It has no certificate: the decision was rejected.')
    """
    decided = result_of(result)
    entry = decided.judge(judge)
    reasons = objections(entry, allow_escalation=allow_escalation)
    reasons += withdrawals(result, decided, judge, study)
    warnings = [*cautions(entry.certificate, with_study=study is not None)]
    if study is not None:
        changes, notes = _against_study(result, judge, entry.certificate, study)
        reasons += changes
        warnings += notes
    else:
        reasons += left_behind(result, decided)
    missed = [entry.planted.caution] if entry.planted and entry.planted.caution else []
    said = (*missed, *earlier_rule_cautions(entry), *warnings)
    return Check(judge, tuple(reasons), said, entry, decided.criterion)


def assert_certified(
    result: ResultSource,
    judge: str,
    *,
    study: str | PathLike[str] | None = None,
    allow_escalation: bool = False,
) -> Check:
    """As `check`, for a test: it raises unless the judge may run.

    Args:
        result: A result's folder, or a `Result`.
        judge: The name of the judge to be deployed.
        study: The study file. With it, a changed judge, policy or data set fails too.
        allow_escalation: Accept a judge that is certified only on the items that it is sure of.

    Raises:
        NotCertifiedError: With every reason why the judge may not run.

    Examples:
        >>> try:
        ...     calibrate.assert_certified(calibrate.run("judges/starter.yaml"), "longer")
        ... except calibrate.NotCertifiedError as error:
        ...     print(str(error).splitlines()[0])
        longer may not run unattended.
    """
    __tracebackhide__ = True
    found = check(result, judge, study=study, allow_escalation=allow_escalation)
    if not found:
        refusal = msg("{judge} may not run unattended.", judge=judge)
        raise NotCertifiedError(joined(refusal, *found.reasons, by="\n - "))
    return found


def _against_study(
    result: ResultSource, judge: str, certificate: Certificate | None, path: str | PathLike[str]
) -> tuple[list[str], list[str]]:
    """What changed, and warnings."""
    # Imported here: without a study, `check` reads two JSON files and needs no pandas.
    from calibrate._check.changes import changes_since, with_repeats_as_tested
    from calibrate.study.every_criterion import study_of

    study, findings = study_of(result_of(result), path, only=judge), None
    # result.json is enough to decide. The rest of the folder only makes the reasons more exact.
    with suppress(InputError):
        findings = findings_of(result)
    if certificate is None:
        return [], []
    earlier = with_repeats_as_tested(certificate, study, judge)
    changes = changes_since(certificate, earlier or study, judge, findings)
    return list(changes), [REPEATS_COUNTED_APART] if earlier else []
