"""What each factor of a grid does to agreement, from judges that differ in that factor alone."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from calibrate.core.intervals import Interval
from calibrate.core.records import Findings, JudgeProfile
from calibrate.metrics.items import labelled_items
from calibrate.metrics.judged import judged_on
from calibrate.stats.arrays import Floats, Ints
from calibrate.stats.differences import side_of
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


@dataclass(frozen=True)
class MatchedPair:
    """Two judges that differ in one factor."""

    a: str
    b: str
    held: Mapping[str, Any]
    """The values that they share, of the other factors that vary in the study."""
    difference: Interval

    @property
    def winner(self) -> str | None:
        return (None, self.a, self.b)[side_of(self.difference)]

    def to_dict(self) -> dict[str, Any]:
        return {
            "a": self.a,
            "b": self.b,
            "held": dict(self.held),
            "difference": self.difference.to_dict(),
            "winner": self.winner,
        }


@dataclass(frozen=True)
class FactorEffect:
    """One value of a factor against another: `a` minus `b`, averaged over the matched pairs."""

    factor: str
    a: Any
    b: Any
    difference: Interval
    pairs: tuple[MatchedPair, ...]
    comparisons: int
    """How many comparisons in the whole study every interval is corrected for."""
    metric: str = "agreement"

    @property
    def better(self) -> Any:
        """The value that is clearly better on average, or None."""
        return (None, self.a, self.b)[side_of(self.difference)]

    def to_dict(self) -> dict[str, Any]:
        return {
            "a": self.a,
            "b": self.b,
            "better": self.better,
            "difference": self.difference.to_dict(),
            "pairs": [pair.to_dict() for pair in self.pairs],
        }


def factor_effects(findings: Findings) -> list[FactorEffect]:
    """Every effect that the study's judges can show, with Bonferroni's correction over them all."""
    judges = findings.verdicts.judges
    factors = varying_factors(judges)
    matches = {factor: found for factor in factors if (found := _matches(judges, factor))}
    if not matches:
        return []
    items = labelled_items(findings.dataset).test
    names = {judge.name for judge in judges}
    agreement = {name: each.agreement for name, each in judged_on(findings, items, names).items()}
    # Comparisons that are not shown count too, since the data chose which to show.
    comparisons = sum(
        len(pairs) + (len(pairs) > 1) for found in matches.values() for pairs in found
    )
    tail = (1 - findings.summary["policy"]["confidence"]) / (2 * comparisons)
    grid = _Grid(agreement, items.groups, factors, comparisons, tail)
    return [
        effect
        for factor, found in matches.items()
        for pairs in _worth_showing(found, factor, findings.summary["judges"])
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
    agreement: Mapping[str, Floats]
    groups: Ints | None
    factors: Sequence[str]
    comparisons: int
    tail: float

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
            if isinstance(gap := paired_mean(gaps, self.groups).interval(self.tail), Interval):
                matched.append(MatchedPair(a.name, b.name, held, gap))
        # Averaged within each item first: the pairs share their items, so they are not replicates.
        pooled = paired_mean(total / len(pairs), self.groups).interval(self.tail)
        if not isinstance(pooled, Interval):
            return None
        first, second = (judge.factors[factor] for judge in pairs[0])
        return FactorEffect(factor, first, second, pooled, tuple(matched), self.comparisons)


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
    found: list[list[_Pair]], factor: str, entries: Mapping[str, Any]
) -> list[list[_Pair]]:
    if len(found) <= MAX_VALUE_PAIRS:
        return found
    best = max(
        (judge for pairs in found for pair in pairs for judge in pair),
        key=lambda judge: entries[judge.name]["metrics"]["agreement"]["estimate"],
    ).factors[factor]
    return [pairs for pairs in found if any(judge.factors[factor] == best for judge in pairs[0])]


def _key(value: Any) -> str:
    return json.dumps(value, sort_keys=True)
