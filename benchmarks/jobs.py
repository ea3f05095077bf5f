"""How often `compare` names a winner and `audit` raises an alarm, where the truth is known.

`python -m benchmarks.jobs [STUDIES]` prints Markdown. Every study goes through the public calls.
"""

import sys
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

import calibrate

PASS_FAIL = np.array(["fail", "pass"])


@dataclass(frozen=True)
class Design:
    items: int
    group_size: int = 1
    """The items of a group are all right, or all wrong, together."""
    same_items: bool = True
    """Whether an audit's two rounds judge the same items."""
    judges: int = 1


def _samples(design: Design, random: np.random.Generator) -> pd.DataFrame:
    names = random.integers(2**62, size=design.items).astype(str)
    words = random.integers(1, 30, design.items)
    return pd.DataFrame(
        {
            "id": names,
            "answer": [name + " word" * count for name, count in zip(names, words, strict=True)],
            "label": PASS_FAIL[random.integers(2, size=design.items)],
            "group": np.repeat(names[:: design.group_size], design.group_size)[: design.items],
        }
    )


def _result(
    samples: pd.DataFrame, accuracies: Mapping[str, float], random: np.random.Generator
) -> calibrate.Result:
    group = pd.factorize(samples["group"])[0]
    passed = (samples["label"] == "pass").to_numpy()
    tables = [
        samples[["id"]].assign(
            judge=name,
            verdict=PASS_FAIL[(passed ^ (random.random(group.max() + 1) > accuracy)[group]) * 1],
        )
        for name, accuracy in accuracies.items()
    ]
    return calibrate.certify(samples, verdicts=pd.concat(tables))


def winner_rate(design: Design, first: float, second: float, studies: int) -> float:
    random, winners = np.random.default_rng([design.items, design.group_size]), 0
    for _ in range(studies):
        result = _result(_samples(design, random), {"a": first, "b": second}, random)
        winners += calibrate.compare(result, "a", "b").winner is not None
    return winners / studies


def audit_outcomes(design: Design, earlier: float, now: float, studies: int) -> dict[str, float]:
    """The first judge goes from `earlier` to `now`; any others stay as they were."""
    random, outcomes = np.random.default_rng([design.items, design.judges]), []
    before = {f"judge{number}": earlier for number in range(design.judges)}
    for _ in range(studies):
        samples = _samples(design, random)
        baseline = _result(samples, before, random)
        samples = samples if design.same_items else _samples(design, random)
        new = _result(samples, before | {"judge0": now}, random)
        outcomes.append(calibrate.audit(new, baseline).outcome)
    return {name: outcomes.count(name) / studies for name in ("alarm", "inconclusive", "steady")}


COMPARISONS = (
    (Design(50), 0.85, 0.85),
    (Design(500), 0.85, 0.85),
    (Design(500, group_size=5), 0.85, 0.85),
    (Design(500), 0.85, 0.92),
)
AUDITS = (
    (Design(100), 0.95, 0.95),
    (Design(500), 0.95, 0.95),
    (Design(500), 0.88, 0.88),
    (Design(500, same_items=False), 0.88, 0.88),
    (Design(500, group_size=5), 0.9, 0.9),
    (Design(500, judges=4), 0.9, 0.9),
    (Design(500), 0.95, 0.88),
    (Design(500, same_items=False), 0.95, 0.88),
    (Design(100), 0.95, 0.88),
)


def _described(design: Design) -> str:
    notes = {
        f"in groups of {design.group_size}": design.group_size > 1,
        "new each round": not design.same_items,
        f"{design.judges} judges": design.judges > 1,
    }
    return ", ".join([str(design.items), *(note for note, applies in notes.items() if applies)])


def main(studies: int = 400) -> None:
    print("| Items | A is right | B is right | A winner is named |\n|---|--:|--:|--:|")
    for design, first, second in COMPARISONS:
        rate = winner_rate(design, first, second, studies)
        print(f"| {_described(design)} | {first:.0%} | {second:.0%} | {rate:.1%} |", flush=True)
    print("\n| Items | Earlier | Now | Alarm | Cannot tell | Steady |\n|---|--:|--:|--:|--:|--:|")
    for design, earlier, now in AUDITS:
        rates = " | ".join(
            f"{r:.1%}" for r in audit_outcomes(design, earlier, now, studies).values()
        )
        print(f"| {_described(design)} | {earlier:.0%} | {now:.0%} | {rates} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
