"""How often a scorecard of equal versions marks any difference as clear, in simulation.

It runs the scorecard's own figures over a whole card: three versions, three criteria, two slice
columns with five slices, and three retrieval measures. That is 72 differences.
"""

import sys
from dataclasses import dataclass, replace

import numpy as np

from calibrate._estimate.figures import Figures, Judged, Part
from calibrate.design.sampling import SamplingDesign
from calibrate.results.scorecard import Row
from calibrate.stats.rates import Outcomes


@dataclass(frozen=True)
class World:
    items: int = 300
    versions: int = 3
    rates: tuple[float, ...] = (0.9, 0.75, 0.6)
    """Each criterion's. The first also has the retrieval measures."""
    labels: tuple[int, ...] = (0, 0, 0)
    """Each version's number of random labels."""
    group: int = 1
    """Items in a group share their fate within a version."""
    failures: float = 0.0
    """The share of the last version's bad answers on which the call fails."""
    leniency: float = 0.0
    """How much more often the judge passes the last version's bad answers."""
    drop: float = 0.0
    """How much worse the last version truly is on the first criterion."""


WORLDS = {
    "No labels": World(),
    "No labels, 2,000 items": World(items=2000),
    "No labels, groups of 5": World(group=5),
    "Calls fail on 30% of one version's bad answers": World(failures=0.3),
    "Only the first version has labels": World(labels=(100, 0, 0)),
    "100 labels each; the judge favours one version": World(labels=(100,) * 3, leniency=0.3),
}


def card(world: World, random: np.random.Generator) -> list[Row]:
    items, groups = world.items, world.items // world.group
    everything = np.ones(items, bool)
    names = [f"v{number}" for number in range(world.versions)]
    criteria = {}
    for number, rate in enumerate(world.rates):
        luck = random.random(groups)
        criteria[f"c{number}"] = {
            name: _version(world, place, number, rate, luck, random)
            for place, name in enumerate(names)
        }
    columns = {"language": random.random(items) < 0.3, "topic": random.integers(3, size=items)}
    slices = [
        Part(column, str(value), dict.fromkeys(names, everything & (cells == value)))
        for column, cells in columns.items()
        for value in np.unique(cells)
    ]
    design = SamplingDesign(np.arange(items) // world.group if world.group > 1 else None)
    return Figures(design, 0.95, rough=True).rows(criteria, slices)


def _version(
    world: World,
    place: int,
    criterion: int,
    rate: float,
    luck: np.ndarray,
    random: np.random.Generator,
) -> Judged:
    last, groups = place == world.versions - 1, len(luck)
    # Half of the questions are as hard for every version, and the others are drawn again.
    own = np.where(random.random(groups) < 0.5, luck, random.random(groups))
    truth = own < rate - world.drop * (last and criterion == 0)
    passes = random.random(groups) < np.where(truth, 0.95, 0.2 + world.leniency * last)
    failed = ~truth & (random.random(groups) < world.failures * last)
    verdict = np.where(failed, np.nan, passes).repeat(world.group)
    labelled = np.arange(world.items) < world.labels[place]
    label = np.where(labelled, truth.repeat(world.group), np.nan)
    hits = (random.random((groups, 3)) < (1 - own[:, None]) * [0.9, 0.7, 0.5]).repeat(
        world.group, 0
    )
    gains = 1 / np.log2(np.arange(3) + 2)
    measures = {
        "precision@3": hits.mean(axis=1),
        "mrr": hits.any(axis=1) / (hits.argmax(axis=1) + 1),
        "ndcg": hits @ gains / np.append(1, gains.cumsum())[hits.sum(axis=1)],
    }
    outcomes = Outcomes(verdict, label, np.ones(world.items, bool))
    return Judged(outcomes, {} if criterion else measures)


def cards_with_a_difference(world: World, trials: int, seed: int = 0) -> int:
    random = np.random.default_rng(seed)
    return sum(
        any(f.change.side for row in card(world, random) for f in row.figures.values() if f.change)
        for _ in range(trials)
    )


def drops_found(world: World, trials: int, seed: int = 0) -> int:
    random = np.random.default_rng(seed)
    last = f"v{world.versions - 1}"
    return sum(card(world, random)[0].figures[last].change.side < 0 for _ in range(trials))


if __name__ == "__main__":
    trials = int(sys.argv[1]) if sys.argv[1:] else 200
    for seed, (name, world) in enumerate(WORLDS.items()):
        # Corrected differences are resampled, which takes far longer.
        count = trials // 4 if all(world.labels) else trials
        shown = cards_with_a_difference(world, count, seed)
        print(f"| {name} | {shown} of {count} ({shown / count:.1%}) |", flush=True)
    found = drops_found(replace(World(), drop=0.15), trials // 4)
    print(f"A true drop of 15 points is found in {found} of {trials // 4}.")
