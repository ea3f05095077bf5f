"""False certificates under `max_gap_to_raters`: `python -m benchmarks.raters [N [N_CARELESS]]`.

Each world is a population with known gaps. Its judges are raters who make extra errors, just enough
to miss one limit. A study samples groups from it, and counts as wrong if that one gate passes,
which a certificate needs.
"""

import sys
from dataclasses import dataclass

import numpy as np

from calibrate.core.arrays import Ints
from calibrate.core.policy import Policy
from calibrate.core.scales import Scale
from calibrate.design.sampling import INDEPENDENT, SamplingDesign
from calibrate.metrics.gates import Gate, gates_for
from calibrate.metrics.items import Items
from calibrate.metrics.judged import JudgedItems
from calibrate.metrics.measures import evidence_for, measure
from calibrate.metrics.panel import Panel
from calibrate.stats.measurement import Measurement
from calibrate.stats.raters import Ratings
from calibrate.stats.shares import reference_shares, vote_counts

POLICY = Policy(max_gap_to_raters=0.05)
GROUPS = 20_000


@dataclass(frozen=True)
class World:
    name: str
    items: int
    gate: str = "agreement_gap"
    scale: str = "binary"
    raters: int = 2
    errors: float = 0.08
    """How often a rater errs."""
    lowest: float = 0.5
    """The share of items with the lowest label."""
    group_size: int = 1
    """The judge makes its extra errors on whole groups."""
    judges: int = 1
    careless: tuple[float, ...] = ()
    """Further raters, whom the true gap leaves out: the share of items on which each guesses."""
    absent: int = 0
    """Careful raters who set the true gap, and whose labels the study lacks."""


WORLDS = (
    World("Two raters", 100),
    World("Two raters", 400),
    World("Two raters", 2000),
    World("Raters who rarely differ", 60, errors=0.005),
    World("Raters who rarely differ", 200, errors=0.005),
    World("Three raters", 400, raters=3),
    World("Kappa, 20% fails", 400, "kappa_gap", lowest=0.2, errors=0.04),
    World("Kappa, raters who rarely differ", 150, "kappa_gap", errors=0.005),
    World("Recall of fails, 20% fails", 400, "recall_fail_gap", lowest=0.2, errors=0.04),
    World("Pairs with ties, four raters", 400, scale="pairwise", raters=4, errors=0.2),
    World("Weighted kappa, grades 1-5", 200, "kappa_gap", "1-5", raters=3, lowest=0.2),
    World("Groups of five", 400, group_size=5),
    World("Groups of five", 2000, group_size=5),
    World("Kappa, groups of five", 2000, "kappa_gap", group_size=5, raters=3),
    World("Five judges", 400, judges=5),
    World("Five judges, groups of five", 1000, judges=5, group_size=5),
)
CARELESS = (
    World("One rater guesses, beside two", 400, careless=(1,)),
    World("One rater guesses, beside four", 400, raters=4, careless=(1,)),
    World("One guesses on half, beside two", 400, careless=(0.5,)),
    World("One guesses on a quarter, beside two", 400, careless=(0.25,)),
    World("One rater guesses, beside one", 400, careless=(1,), absent=1),
    World("One guesses on half, beside one", 400, careless=(0.5,), absent=1),
    World("One guesses on a quarter, beside one", 400, careless=(0.25,), absent=1),
)


def judged(scale: Scale, labels: Ints, verdicts: Ints, design: SamplingDesign) -> JudgedItems:
    """`labels` is items x raters."""
    item, rater = np.divmod(np.arange(labels.size), labels.shape[1])
    votes = vote_counts(item, labels.ravel(), len(labels), len(scale.labels))
    graded, names = scale.task == "graded", ("",) * labels.shape[1]
    panel = Panel(Ratings(item, rater, labels.ravel()), names, votes, graded, design)
    human = reference_shares(votes, graded=graded)
    items = Items(scale, np.arange(len(labels)), human, design, panel=panel)
    return JudgedItems.always_saying(items, verdicts)


class Population:
    def __init__(self, world: World) -> None:
        self.world, self.scale = world, Scale.parse(world.scale)
        self.random = np.random.default_rng(1)
        self.gate: Gate = next(g for g in gates_for(POLICY, self.scale) if g.name == world.gate)
        size, labels = GROUPS * world.group_size, len(self.scale.labels)
        higher = self.random.integers(1, labels, size)
        self.truth = np.where(self.random.random(size) < world.lowest, 0, higher)
        careful = np.column_stack([self._rater() for _ in range(world.raters)])
        self.verdicts = [self._at_the_limit(careful) for _ in range(world.judges)]
        guesses = [
            np.where(self.random.random(size) < share, self.random.permutation(own), own)
            for share in world.careless
            for own in [self._rater()]
        ]
        self.labels = np.column_stack([careful[:, world.absent :], *guesses])

    def _other(self, labels: Ints) -> Ints:
        count = len(self.scale.labels)
        return (labels + self.random.integers(1, count, len(labels))) % count

    def _rater(self) -> Ints:
        errs = self.random.random(len(self.truth)) < self.world.errors
        return np.where(errs, self._other(self.truth), self.truth)

    def _at_the_limit(self, labels: Ints) -> Ints:
        own, wrong = self._rater(), self._other(self.truth)
        lot = np.repeat(self.random.random(GROUPS), self.world.group_size)
        items, low, high = judged(self.scale, labels, own, INDEPENDENT).items, 0.0, 0.5
        for _ in range(13):
            middle = (low + high) / 2
            judge = JudgedItems.always_saying(items, np.where(lot < middle, wrong, own))
            [(_, gap)] = measure(judge, [self.gate.name])
            assert isinstance(gap, Measurement), gap
            passes = self.gate.allows(float(gap.value(gap.mass.sum(axis=0))))
            low, high = (middle, high) if passes else (low, middle)
        return np.where(lot < high, wrong, own)

    def study(self) -> tuple[bool, bool]:
        """Whether any judge passed the gate, and whether the raters were refused."""
        world, size = self.world, self.world.group_size
        groups = self.random.integers(GROUPS, size=world.items // size)
        rows = (groups[:, None] * size + np.arange(size)).ravel()
        design = SamplingDesign(np.arange(len(rows)) // size) if size > 1 else INDEPENDENT
        first = judged(self.scale, self.labels[rows], self.verdicts[0][rows], design)
        alpha = (1 - POLICY.confidence) / world.judges
        for verdicts in self.verdicts:
            judge = JudgedItems.always_saying(first.items, verdicts[rows])
            # Any growth but 1 leaves out the parts, which no gate reads.
            evidence = evidence_for(judge, [self.gate.name])
            if self.gate.decide_from(evidence, alpha, 1 + 1e-9).status == "passed":
                return True, False
        return False, first.objection_to_gaps is not None


def rates(world: World, studies: int) -> tuple[float, float]:
    population = Population(world)
    passed, refused = np.mean([population.study() for _ in range(studies)], axis=0)
    return float(passed), float(refused)


def main(studies: int = 1000, careless: int = 400) -> None:
    for worlds, count in ((WORLDS, studies), (CARELESS, careless)):
        print("\n| World | Items | Passed wrongly | Raters refused |\n|---|--:|--:|--:|")
        for world in worlds:
            passed, refused = rates(world, count)
            print(f"| {world.name} | {world.items:,} | {passed:.1%} | {refused:.1%} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
