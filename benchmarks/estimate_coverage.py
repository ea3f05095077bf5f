"""How often the 95% intervals of `calibrate estimate` hold the true rate, in simulation."""

import sys
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from calibrate.core.arrays import Floats
from calibrate.core.intervals import Interval
from calibrate.design.sampling import SamplingDesign
from calibrate.stats import rates
from calibrate.stats.rates import Outcomes

ITEMS = 3000


@dataclass(frozen=True)
class World:
    rate: float
    recall_pass: float
    recall_fail: float
    labels: int = 100
    group: int = 1
    """Items in a group share their label and verdict, and are labelled together."""
    failures: float = 0.0


def draw(world: World, random: np.random.Generator, luck: Floats | None = None) -> Outcomes:
    """`luck` is each group's draw, so that two versions can share how hard a question is."""
    groups = ITEMS // world.group
    truth = (random.random(groups) if luck is None else luck) < world.rate
    passes = random.random(groups) < np.where(truth, world.recall_pass, 1 - world.recall_fail)
    # Calls fail on bad answers only, which is what would mislead if they were dropped.
    failed = ~truth & (random.random(groups) < world.failures)
    verdict = np.where(failed, np.nan, passes).repeat(world.group)
    label = np.where(np.arange(ITEMS) < world.labels, truth.repeat(world.group), np.nan)
    return Outcomes(verdict, label, np.ones(ITEMS, dtype=bool))


def design_of(world: World) -> SamplingDesign:
    return SamplingDesign(np.arange(ITEMS) // world.group if world.group > 1 else None)


def powered(judged: Outcomes) -> rates.Rate:
    return rates.prediction_powered(judged, rates.tuned_weight(judged))


def normal_interval(judged: Outcomes, estimate: float) -> Interval:
    """The textbook PPI++ interval, for comparison."""
    weight, verdict = rates.tuned_weight(judged), judged.verdict
    verdict = np.nan_to_num(verdict, nan=float(np.nanmean(verdict)))
    parts = (
        (judged.label - weight * verdict)[judged.labelled],
        weight * verdict[judged.unlabelled],
    )
    reach = 1.959964 * np.sqrt(sum(part.var() / len(part) for part in parts))
    return Interval(estimate, estimate - reach, estimate + reach, ITEMS)


def one_rate(world: World, random: np.random.Generator) -> tuple[float, list[Interval]]:
    judged = draw(world, random)
    found = rates.rate_interval(powered(judged), design_of(world), 0.95, rough=True)
    return world.rate, [found, normal_interval(judged, found.estimate)]


def by_recall(world: World, random: np.random.Generator) -> tuple[float, list[Interval]]:
    """The labelled items are half passes, whatever the true rate."""
    judged, chosen = draw(world, random), draw(replace(world, rate=0.5), random)
    verdict = np.where(chosen.labelled, chosen.verdict, judged.verdict)
    judged = replace(chosen, verdict=verdict)
    rate = rates.recall_corrected(judged, judged, judged.unlabelled)
    return world.rate, [rates.rate_interval(rate, design_of(world), 0.95, rough=True)]


def difference(world: World, random: np.random.Generator) -> tuple[float, list[Interval]]:
    """The new version fails two points more, all on questions that the old one passed."""
    luck = random.random(ITEMS // world.group)
    new, old = draw(replace(world, rate=world.rate - 0.02), random, luck), draw(world, random, luck)
    found = rates.difference_interval(
        powered(new), powered(old), design_of(world), 0.95, rough=True
    )
    return -0.02, [found]


def main(runs: int = 1000) -> None:
    judges = [(0.6, 0.5), (0.9, 0.8), (0.99, 0.95), (1.0, 1.0)]
    plain = [
        World(rate, *judge, labels)
        for labels, rate, judge in product((100, 400), (0.5, 0.8, 0.95), judges)
    ]
    hard = [World(0.95, 0.97, 0.9, 200, group=5), World(0.8, 0.9, 0.8, failures=0.3)]
    print("study, world, then coverage and mean width: ours, and the normal interval's")
    for study, worlds in (
        (one_rate, [*plain, *hard]),
        (by_recall, [*plain[5:8], *plain[9:12], *hard]),
        (difference, [*plain[5:8], *plain[9:12], *hard]),
    ):
        for world in worlds:
            random = np.random.default_rng(0)
            results = [study(world, random) for _ in range(runs)]
            truth = results[0][0]
            cells = [
                f"{np.mean([each.low <= truth <= each.high for each in figures]):6.1%} "
                f"{np.mean([each.high - each.low for each in figures]):.3f}"
                for figures in zip(*(figures for _, figures in results), strict=True)
            ]
            print(f"{study.__name__:10} {tuple(vars(world).values())!s:36}", *cells, flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
