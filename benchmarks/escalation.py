"""How often a certified share truly misses the policy: `python -m benchmarks.escalation [STUDIES]`.

A judge's confidence is uniform on 0..1, and its chance of being right rises along it in a line, so
the true agreement above any threshold is known. Every study goes through `calibrate.certify`.
"""

import sys
from dataclasses import dataclass

import numpy as np
import pandas as pd

import calibrate

FLOOR = 0.9
POLICY = {
    **dict.fromkeys(["min_kappa", "min_recall", "max_length_bias"]),
    "min_agreement": FLOOR,
    "escalate": True,
}
PASS_FAIL = np.array(["fail", "pass"])


@dataclass(frozen=True)
class World:
    items: int
    best: float
    """The chance of being right at the highest confidence."""
    worst: float
    judges: int = 1
    group_size: int = 1
    """The items of a group have one confidence, and are right or wrong together."""

    def agreement_above(self, threshold: float) -> float:
        return self.worst + (self.best - self.worst) * (1 + threshold) / 2


@dataclass(frozen=True)
class Rates:
    missed: float
    """The share of studies that certify any judge on items where it truly misses the policy."""
    mean_share: float
    """The first judge's certified share, counting none as zero."""


def _study(world: World, random: np.random.Generator) -> list[dict[str, float] | None]:
    group = np.arange(world.items) // world.group_size
    passed = random.random(world.items) < 0.5
    samples = pd.DataFrame(
        {"id": np.arange(world.items), "group": group, "label": PASS_FAIL[passed * 1]}
    )
    tables = []
    for judge in range(world.judges):
        confidence, luck = random.random((2, group.max() + 1))[:, group]
        wrong = luck > world.worst + (world.best - world.worst) * confidence
        said = PASS_FAIL[(passed ^ wrong) * 1]
        tables.append(
            samples[["id"]].assign(judge=f"j{judge}", verdict=said, confidence=confidence)
        )
    result = calibrate.certify(samples, verdicts=pd.concat(tables), policy=POLICY)
    return [judge["unattended"] for judge in result.to_dict()["judges"].values()]


def miss_rate(world: World, studies: int) -> Rates:
    random = np.random.default_rng([world.items, world.judges, world.group_size])
    missed, shares = [], []
    for _ in range(studies):
        found = _study(world, random)
        missed.append(any(world.agreement_above(u["min_confidence"]) < FLOOR for u in found if u))
        shares.append(found[0]["share"] if found[0] else 0)
    return Rates(float(np.mean(missed)), float(np.mean(shares)))


WORLDS = (
    World(200, 0.899, 0.899),
    World(1000, 0.899, 0.899),
    World(1000, 0.899, 0.899, judges=4),
    World(1000, 0.899, 0.899, group_size=5),
    World(1000, 0.92, 0.8),
    World(1000, 1.0, 0.7),
    World(5000, 1.0, 0.7),
)


def main(studies: int = 400) -> None:
    print("| Items | Judges | Group size | Right when least, most sure | Missed | Mean share |")
    print("|--:|--:|--:|--:|--:|--:|")
    for world in WORLDS:
        rates = miss_rate(world, studies)
        print(
            f"| {world.items:,} | {world.judges} | {world.group_size} | {world.worst:.1%}, "
            f"{world.best:.1%} | {rates.missed:.1%} | {rates.mean_share:.0%} |",
            flush=True,
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
