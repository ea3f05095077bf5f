"""How often `compare` names a winner and `audit` raises an alarm, where the truth is known.

`python -m benchmarks.jobs [STUDIES] [slices]` prints Markdown; with `slices`, only the last table.
Every study goes through the public calls.
"""

import sys
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

import calibrate
from calibrate.metrics.registry import METRICS

PASS_FAIL = np.array(["fail", "pass"])


@dataclass(frozen=True)
class Design:
    items: int
    group_size: int = 1
    """The items of a group are all right, or all wrong, together."""
    same_items: bool = True
    """Whether an audit's two rounds judge the same items."""
    judges: int = 1
    slices: int = 0
    """Into how many equal slices the items fall. Only the first can change."""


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


def _sliced_judge(design: Design, random: np.random.Generator) -> calibrate.Result:
    """A flawless judge. Its gates are waived, so that no decision rests on its verdicts."""
    samples = _samples(design, random).assign(part=np.arange(design.items) % design.slices)
    verdicts = samples[["id"]].assign(judge="judge", verdict=samples["label"])
    waived = {metric.limit: None for metric in METRICS.values() if metric.limit}
    return calibrate.certify(samples, verdicts=verdicts, slices="part", policy=waived)


def _erring(flawless: calibrate.Result, wrong: np.ndarray) -> calibrate.Result:
    """The result with other verdicts, which costs far less than to certify again."""
    findings, table = flawless.findings, flawless.findings.verdicts.table.copy()
    table["verdict"] = table["verdict"].mask(wrong, PASS_FAIL[(table["verdict"] == "fail") * 1])
    return calibrate.Result(
        replace(findings, verdicts=replace(findings.verdicts, table=table), made_at=None)
    )


def slice_outcomes(design: Design, earlier: float, now: float, studies: int) -> list[float]:
    """How often there is an alarm, the first slice is named, and any other is."""
    random, found = np.random.default_rng([design.items, design.slices]), []
    flawless = _sliced_judge(design, random)
    accuracy = np.where(np.arange(design.items) % design.slices == 0, now, earlier)
    for _ in range(studies):
        baseline = _erring(flawless, random.random(design.items) > earlier)
        audit = calibrate.audit(_erring(flawless, random.random(design.items) > accuracy), baseline)
        named = set(audit.to_dict()["judges"]["judge"]["worse_slices"])
        found.append([audit.alarm, "part=0" in named, bool(named - {"part=0"})])
    return list(np.mean(found, axis=0))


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
SLICED_AUDITS = (
    (Design(500, slices=4), 0.88, 0.88),
    (Design(500, slices=4), 0.95, 0.80),
)


def _described(design: Design) -> str:
    notes = {
        f"in groups of {design.group_size}": design.group_size > 1,
        "new each round": not design.same_items,
        f"{design.judges} judges": design.judges > 1,
        f"{design.slices} slices": design.slices > 0,
    }
    return ", ".join([str(design.items), *(note for note, applies in notes.items() if applies)])


def print_unsliced(studies: int) -> None:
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


def print_sliced(studies: int) -> None:
    print("\n| Items | Earlier | Now, in one slice | Alarm | Names it | Names another |")
    print("|---|--:|--:|--:|--:|--:|")
    for design, earlier, now in SLICED_AUDITS:
        rates = " | ".join(f"{r:.1%}" for r in slice_outcomes(design, earlier, now, studies))
        print(f"| {_described(design)} | {earlier:.0%} | {now:.0%} | {rates} |", flush=True)


def main(studies: str = "400", only: str = "") -> None:
    if only != "slices":
        print_unsliced(int(studies))
    print_sliced(int(studies))


if __name__ == "__main__":
    main(*sys.argv[1:])
