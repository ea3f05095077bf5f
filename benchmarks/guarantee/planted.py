"""Known biases, and judges that must not pass, through the whole of `calibrate.certify`.

`python -m benchmarks.guarantee.planted [STUDIES]` prints Markdown.
"""

import sys
from typing import Any

import numpy as np

import calibrate
from benchmarks.guarantee.settings import SIZES
from benchmarks.guarantee.tables import NEVER_CERTIFIED, UNBIASED, Maker, planted


def judge_entries(make: Maker, items: int, studies: int) -> list[dict[str, Any]]:
    random = np.random.default_rng(items)
    results = (calibrate.certify(**make(items, random)) for _ in range(studies))
    return [result.to_dict()["judges"]["judge"] for result in results]


def _bias_row(name: str, metric: str, truth: float, entries: list[dict[str, Any]]) -> str:
    figures = [entry["metrics"][metric] for entry in entries]
    gates = np.array([entry["gates"][metric] for entry in entries])
    means = [
        f"{np.mean([figure[way]['estimate'] for figure in figures]):+.3f}"
        if way in figures[0]
        else ""
        for way in ("excess", "controlled")
    ]
    cells = [
        *(name, f"{truth:.2f}", f"{np.mean([figure['estimate'] for figure in figures]):+.3f}"),
        *means,
        f"{np.mean([figure['low'] <= truth <= figure['high'] for figure in figures]):.0%}",
        *(f"{np.mean(gates == status):.0%}" for status in ("passed", "failed")),
    ]
    return f"| {' | '.join(cells)} |"


def main(studies: int = 200) -> None:
    print("| Judge | True | Measured | excess | controlled | Covered | Passed | Failed |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    for metric in ("position_bias", "length_bias", "self_preference"):
        for size in (0, 0.05, 0.15, 0.25):
            print(
                _bias_row(metric, metric, size, judge_entries(planted(metric, size), 400, studies))
            )
    for make in UNBIASED:
        print(_bias_row(make.__name__, "length_bias", 0, judge_entries(make, 400, studies)))
    print(f"\n| Judge | {' | '.join(f'{items} items' for items in SIZES)} |\n|---|--:|--:|--:|--:|")
    for make in NEVER_CERTIFIED:
        certified = [
            sum(entry["decision"] == "certified" for entry in judge_entries(make, items, studies))
            for items in SIZES
        ]
        print(f"| {make.__name__} | {' | '.join(map(str, certified))} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
