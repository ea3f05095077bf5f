"""A/B tests and audits from labels only where two judges differ, where the truth is known.

`python -m benchmarks.between [STUDIES]` prints Markdown. Each study has a new pool, and stops at
the first look that gives an answer. It calls the statistic itself, which the tests hold to the
public calls.
"""

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.stats import binom

from calibrate.core.intervals import Interval, side_of
from calibrate.design.sampling import INDEPENDENT, SamplingDesign
from calibrate.queues.between import BETWEEN_SIZE, looks_for
from calibrate.stats.lead import alpha_at, lead, mean_lead, share_of_pool
from calibrate.stats.paired_means import paired_mean

POOL, DIFFER, POWER = 3000, 0.1, 0.8


@dataclass(frozen=True)
class Setting:
    name: str
    leads: tuple[float, ...] = (-1, 1)
    """What an item on which the two differ can add to the lead, with these `chances`."""
    chances: tuple[float, ...] = (0.5, 0.5)
    group_size: int = 1
    """The items of a group share their lead."""
    skips: float = 0.0
    """The share that raters skip of the items that speak against B, and of no other."""
    differ: float = DIFFER

    @property
    def truth(self) -> float:
        return self.differ * float(np.dot(self.leads, self.chances))


SETTINGS = [
    Setting("Pass or fail"),
    Setting("They differ on 2%", differ=0.02),
    Setting("Groups of 5", group_size=5),
    Setting("Grades, or failed calls: both can be wrong", (-1, 0, 1), (0.25, 0.5, 0.25)),
    Setting("Pairs in both orders, lopsided", (-0.5, 1), (2 / 3, 1 / 3)),
    Setting("Skips that favour one judge", skips=0.2),
    Setting("B is 4 points better", chances=(0.3, 0.7)),
    Setting("B is 4 points worse", chances=(0.7, 0.3)),
]


@cache
def independent_mean(least: tuple[float, ...], most: tuple[float, ...], alpha: float) -> Interval:
    return mean_lead(np.array(least), np.array(most), INDEPENDENT, alpha)


def answers(setting: Setting, random: np.random.Generator) -> Callable[[float], list[Interval]]:
    """One study: for a one-sided error rate, the interval at each look."""
    size = setting.group_size
    groups = np.arange(POOL) // size
    differ = (random.random(POOL // size) < setting.differ)[groups]
    leads = random.choice(setting.leads, POOL // size, p=setting.chances)[groups].astype(float)
    skipped = (leads < 0) & (random.random(POOL) < setting.skips)
    least, most = np.where(skipped, -1, leads), np.where(skipped, 1, leads)
    design = SamplingDesign(groups) if size > 1 else INDEPENDENT
    order = random.permutation(np.flatnonzero(differ))
    looks = looks_for(BETWEEN_SIZE, len(order))

    def mean(count: int, error: float) -> Interval:
        at, alpha = order[:count], alpha_at(looks, count, error)
        if design.grouped:
            return mean_lead(least[at], most[at], design.subset(at), alpha)
        return independent_mean(tuple(np.sort(least[at])), tuple(np.sort(most[at])), alpha)

    def at_each_look(error: float) -> list[Interval]:
        share = share_of_pool(differ, design, error)
        return [lead(share, mean(count, error)) for count in looks.counts]

    return at_each_look


def error_rates(studies: int) -> Iterator[str]:
    yield "| Setting | A winner is named | Alarm | The range misses |\n|---|--:|--:|--:|"
    for seed, setting in enumerate(SETTINGS):
        random, counts = np.random.default_rng(seed), np.zeros(3)
        for _ in range(studies):
            study = answers(setting, random)
            compared, audited = study(0.025), study(0.05)
            counts += [
                any(map(side_of, compared)),
                any(each.high < 0 for each in audited),
                any(not each.low <= setting.truth <= each.high for each in compared),
            ]
        yield f"| {setting.name} | " + " | ".join(f"{n / studies:.1%}" for n in counts) + " |"


def wins_with(wins: int, losses: int, items: int, alpha: float) -> bool:
    leads = np.repeat([1.0, -1.0, 0.0], [wins, losses, items - wins - losses])
    return side_of(paired_mean(leads, INDEPENDENT).interval(alpha)) > 0


def power_at_random(items: int, right: float) -> float:
    """Summed over the counts of wins and losses, so it has no noise."""
    win, loss = DIFFER * right, DIFFER * (1 - right)
    wins = np.arange(*binom.interval(1 - 1e-4, items, win), dtype=int)
    allowed, losses = [], -1
    for count in wins:
        while wins_with(count, losses + 1, items, 0.025):
            losses += 1
        allowed.append(losses)
    return float(binom.pmf(wins, items, win) @ binom.cdf(allowed, items - wins, loss / (1 - win)))


def power_between(size: int, right: float) -> float:
    """At the first look alone."""
    alpha = alpha_at(looks_for(size, POOL), size, 0.025)
    fewest = next(
        (n for n in range(size // 2, size + 1) if wins_with(n, size - n, size, alpha)), POOL
    )
    return float(binom.sf(fewest - 1, size, right))


def labels_needed() -> Iterator[str]:
    yield "| B is right on | Its lead | Random labels | `between` |\n|--:|--:|--:|--:|"
    for right in (0.7, 0.8, 0.9):
        size = next(n for n in range(5, 200) if power_between(n, right) >= POWER)
        items = next(n for n in range(100, 2000, 10) if power_at_random(n, right) >= POWER)
        yield f"| {right:.0%} | {100 * DIFFER * (2 * right - 1):.0f} points | {items} | {size} |"


if __name__ == "__main__":
    print(*error_rates(int(sys.argv[1]) if len(sys.argv) > 1 else 4000), "", sep="\n", flush=True)
    print(*labels_needed(), sep="\n")
