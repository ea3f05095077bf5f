"""A/B test two judges of one result, or every factor of its grid. No model is called."""

from itertools import groupby
from typing import overload

from calibrate._certify.factors import factor_effects, varying_factors
from calibrate._compare.between import where_they_differ
from calibrate._compare.head_to_head import head_to_head
from calibrate._compare.result import Comparison, FactorComparison
from calibrate.core.errors import InputError
from calibrate.core.intervals import side_of
from calibrate.core.messages import listed, msg
from calibrate.results.comparison import FactorsResult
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

    Args:
        result: A result's folder, or a `Result`.
        a: The name of the judge that you have. Differences are `a` minus `b`.
        b: The name of the judge that may replace it.

    Returns:
        For two judges, an answer with the `winner` and the items that `b` `fixed` and left
        `broken`. For none, one with each factor's effect on agreement. Both have `to_dict()`.

    Raises:
        InputError: The result cannot be read, the names are not two of its judges, or there is
            no factor to compare by.

    Examples:
        >>> result = calibrate.run("judges/starter.yaml")
        >>> a, b = result.to_frame().index[:2]
        >>> list(calibrate.compare(result, a, b).fixed.columns[:3])
        ['id', 'label', 'verdict_a']
    """
    findings = findings_of(result)
    if findings.dataset.between:
        return Comparison(where_they_differ(findings, a, b))
    if a is None and b is None:
        return _by_factor(findings)
    if a is None or b is None or a == b:
        raise InputError(
            msg(
                "Name two different judges, or none to compare by factor. The result has: {names}.",
                names=_names(findings),
            )
        )
    for name in (a, b):
        findings.result.judge(name)  # It refuses an unknown name.
    return Comparison(head_to_head(findings, a, b))


def _by_factor(findings: Findings) -> FactorComparison:
    effects = factor_effects(findings)
    if not effects:
        raise InputError(
            msg(
                "No two judges differ in exactly one factor, such as model, rubric or scale, so "
                "there is nothing to compare by factor. Name two judges instead, from: {names}.",
                names=_names(findings),
            )
        )
    factors = {name: list(own) for name, own in groupby(effects, lambda effect: effect.factor)}
    found = FactorsResult(
        confidence=findings.result.policy.confidence,
        metric=effects[0].metric,
        comparisons=effects[0].comparisons,
        factors=factors,
        unmatched=[n for n in varying_factors(findings.verdicts.judges) if n not in factors],
        clear=[
            name
            for name, own in factors.items()
            if any(side_of(e.difference) or any(pair.winner for pair in e.pairs) for e in own)
        ],
    )
    return FactorComparison(found)


def _names(findings: Findings) -> str:
    names = list(findings.result.judges)
    return listed(names if len(names) <= 30 else [*names[:30], "..."])
