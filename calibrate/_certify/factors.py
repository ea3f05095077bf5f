"""What each factor of a grid does to agreement, from judges that differ in that factor alone."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from calibrate.core.arrays import Floats
from calibrate.core.intervals import Interval, estimate_of
from calibrate.core.records import JudgeProfile
from calibrate.design.sampling import SamplingDesign
from calibrate.results.factors import FactorEffect, MatchedPair
from calibrate.results.findings import Findings
from calibrate.results.judge import JudgeResult
from calibrate.stats.paired_means import paired_mean

MAX_VALUE_PAIRS = 15
"""Past this, only the best value of a factor is set against the others."""

# Settings that change with a factor as a matter of course, and so do not spoil a match.
_COMES_WITH = {
    "model": ("endpoint", "base_url", "fingerprint", "algorithm", "structured_output"),
    "base_url": ("endpoint",),
    "rubric": ("rubric_text",),
    "language": ("rubric_text",),
    "scale": ("pass_at",),
}

_Pair = tuple[JudgeProfile, JudgeProfile]


def factor_effects(findings: Findings) -> list[FactorEffect]:
    """Every effect that the study's judges can show, with Bonferroni's correction over them all."""
    judges = findings.verdicts.judges
    factors = varying_factors(judges)
    matches = {factor: found for factor in factors if (found := _matches(judges, factor))}
    if not matches:
        return []
    items = findings.labelled.test
    names = {judge.name for judge in judges}
    judged, metric = findings.judged_on(items, names), findings.result.main_metrics[0]
    agreement = {name: each.gated_agreement for name, each in judged.items()}
    # Comparisons that are not shown count too, since the data chose which to show.
    comparisons = sum(
        len(pairs) + (len(pairs) > 1) for found in matches.values() for pairs in found
    )
    alpha = (1 - findings.result.policy.confidence) / (2 * comparisons)
    grid = _Grid(metric, agreement, items.design, factors, comparisons, alpha)
    return [
        effect
        for factor, found in matches.items()
        for pairs in _worth_showing(found, factor, findings.result.judges, metric)
        if (effect := grid.effect(factor, pairs))
    ]


def varying_factors(judges: Sequence[JudgeProfile]) -> list[str]:
    values = defaultdict(set)
    for judge in judges:
        for factor, value in judge.factors.items():
            values[factor].add(_key(value))
    return [factor for factor, distinct in values.items() if len(distinct) > 1]


@dataclass(frozen=True)
class _Grid:
    metric: str
    agreement: Mapping[str, Floats]
    design: SamplingDesign
    factors: Sequence[str]
    comparisons: int
    alpha: float

    def effect(self, factor: str, pairs: Sequence[_Pair]) -> FactorEffect | None:
        matched, total = [], np.zeros(1)
        for a, b in pairs:
            gaps = self.agreement[a.name] - self.agreement[b.name]
            total = total + gaps
            held = {
                name: a.factors[name]
                for name in self.factors
                if name in a.factors and a.factors[name] == b.factors.get(name)
            }
            if isinstance(gap := paired_mean(gaps, self.design).interval(self.alpha), Interval):
                matched.append(MatchedPair(a.name, b.name, held, gap))
        # Averaged within each item first: the pairs share their items, so they are not replicates.
        pooled = paired_mean(total / len(pairs), self.design).interval(self.alpha)
        if not isinstance(pooled, Interval):
            return None
        first, second = (judge.factors[factor] for judge in pairs[0])
        return FactorEffect(
            factor, first, second, pooled, tuple(matched), self.comparisons, self.metric
        )


def _matches(judges: Sequence[JudgeProfile], factor: str) -> list[list[_Pair]]:
    """For each two values of the factor, the pairs of judges that differ in nothing else."""
    having = [judge for judge in judges if factor in judge.factors]
    # True comes first, so that a switch's effect is that of turning it on.
    having.sort(key=lambda judge: judge.factors[factor] is not True)
    values = list(dict.fromkeys(_key(judge.factors[factor]) for judge in having))
    alike = defaultdict(list)
    for judge in having:
        place = values.index(_key(judge.factors[factor]))
        alike[_key(_other_settings(judge, factor))].append((place, judge))
    found = defaultdict(list)
    for members in alike.values():
        for (first, a), (second, b) in combinations(sorted(members, key=lambda m: m[0]), 2):
            if first != second:
                found[first, second].append((a, b))
    return [found[both] for both in sorted(found)]


def _other_settings(judge: JudgeProfile, factor: str) -> dict[str, Any]:
    configuration = judge.configuration
    settings = {**configuration, "rubric_text": configuration.get("rubric"), **judge.factors}
    left_out = {"factors", factor, *_COMES_WITH.get(factor, ())}
    return {
        name: value
        for name, value in settings.items()
        if name not in left_out and value is not None
    }


def _worth_showing(
    found: list[list[_Pair]], factor: str, results: Mapping[str, JudgeResult], metric: str
) -> list[list[_Pair]]:
    if len(found) <= MAX_VALUE_PAIRS:
        return found
    best = max(
        (judge for pairs in found for pair in pairs for judge in pair),
        key=lambda judge: estimate_of(results[judge.name].metrics[metric]) or 0,
    ).factors[factor]
    return [pairs for pairs in found if any(judge.factors[factor] == best for judge in pairs[0])]


def _key(value: Any) -> str:
    return json.dumps(value, sort_keys=True)
