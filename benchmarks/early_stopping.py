"""What early stopping saves, and how often it errs: `python -m benchmarks.early_stopping [FOLDER]`.

FOLDER holds LLMBar's three tables, as `calibrate datasets` writes them.
"""

import sys
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

import calibrate
from calibrate.design.stopping import is_hopeless, random_blocks
from tests.calling.replay import replay

JUDGES = 100


def simulate(items: int, accuracy: float, group_size: int, seed: int) -> tuple[int, int, int]:
    """Of some judges, how many a full run certifies, how many of those stop, and how many stop.

    Each is certified alone and with the bias gates waived, which certifies the most. The items of
    a group are all right or all wrong.
    """
    random = np.random.default_rng(seed)
    certified = wrongly = stopped = 0
    groups = np.arange(items) // group_size
    for _ in range(JUDGES):
        passes = random.random(items) < 0.6
        right = (random.random(items) < accuracy)[groups]
        samples = pd.DataFrame({"id": range(items), "group": groups})
        samples["label"] = np.where(passes, "pass", "fail")
        samples["said"] = np.where(passes == right, "pass", "fail")
        result = calibrate.certify(samples, judge="said", policy={"max_length_bias": None})
        stops = would_stop(right.astype(float), passes, groups)
        certified += bool(result.certified)
        wrongly += bool(result.certified) and stops
        stopped += stops
    return certified, wrongly, stopped


def would_stop(right: np.ndarray, passes: np.ndarray, groups: np.ndarray) -> bool:
    policy = calibrate.Policy()
    held = [(np.ones(len(right)), policy.min_agreement)]
    held += [(kind.astype(float), policy.min_recall) for kind in (passes, ~passes)]
    seen = np.zeros(len(right), dtype=bool)
    for block in random_blocks(len(right), groups)[:-1]:
        seen[block] = True
        if any(is_hopeless(right, weight, seen, limit, groups) for weight, limit in held):
            return True
    return False


def main() -> None:
    if sys.argv[1:]:
        asked, full = replay(Path(sys.argv[1]))
        print(f"LLMBar: {asked:,} of {full:,} calls, {1 - asked / full:.1%} saved", flush=True)
    print("items group accuracy certified wrongly-stopped stopped")
    totals = np.zeros(3, int)
    settings = list(product([(200, 1), (1000, 1), (1000, 4)], [0.8, 0.92, 0.94, 0.97]))
    for seed, ((items, group_size), accuracy) in enumerate(settings):
        counts = simulate(items, accuracy, group_size, seed)
        totals += counts
        print(f"{items:5} {group_size:5} {accuracy:8} {counts[0]:9} {counts[1]:15} {counts[2]:7}")
    print(f"Of {len(settings) * JUDGES:,} judges, {totals[0]} certified; {totals[1]} of them stop.")


if __name__ == "__main__":
    main()
