"""A/B test two judges of one result, or every factor of its grid. No model is called."""

from typing import overload

from calibrate._certify.factors import factor_effects, varying_factors
from calibrate._check.validity import judge_entry
from calibrate._compare.head_to_head import head_to_head
from calibrate._compare.result import Comparison, FactorComparison
from calibrate.core.errors import InputError
from calibrate.results.findings import Findings
from calibrate.results.sources import ResultSource, findings_of


@overload
def compare(result: ResultSource, a: str, b: str) -> Comparison: ...
@overload
def compare(result: ResultSource) -> FactorComparison: ...
@overload
def compare(
    result: ResultSource, a: str | None, b: str | None
) -> Comparison | FactorComparison: ...
def compare(
    result: ResultSource, a: str | None = None, b: str | None = None
) -> Comparison | FactorComparison:
    """Judge `a` against judge `b` on the same items; with neither, the effect of each factor.

    `result` is a result's folder, or a `Result`. Differences are `a` minus `b`.
    """
    findings = findings_of(result)
    if a is None and b is None:
        return _by_factor(findings)
    if a is None or b is None or a == b:
        raise InputError(
            "Name two different judges, or none to compare by factor. "
            f"The result has: {_names(findings)}."
        )
    for name in (a, b):
        judge_entry(findings.summary, name)
    return Comparison(head_to_head(findings, a, b), findings.summary)


def _by_factor(findings: Findings) -> FactorComparison:
    effects = factor_effects(findings)
    if not effects:
        raise InputError(
            "No two judges differ in exactly one factor, such as model, rubric or scale, so there "
            f"is nothing to compare by factor. Name two judges instead, from: {_names(findings)}."
        )
    matched = {effect.factor for effect in effects}
    unmatched = [name for name in varying_factors(findings.verdicts.judges) if name not in matched]
    confidence = findings.summary["policy"]["confidence"]
    return FactorComparison(tuple(effects), tuple(unmatched), confidence)


def _names(findings: Findings) -> str:
    names = list(findings.summary["judges"])
    return ", ".join(names[:30]) + ", ..." * (len(names) > 30)
