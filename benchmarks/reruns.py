"""How often a judge just under the bar is certified when `certify` is rerun as labels grow.

Each study goes through the ledger's own counting. A look is analysed only if the most lenient
bound that any look can have would pass, since no other can end in a certificate.
"""

import numpy as np
import pandas as pd
from scipy.stats import binom

import calibrate
from calibrate._certify.analysis import analyse
from calibrate.data.schema.dataset import read_dataset
from calibrate.data.schema.verdicts import verdicts_from_columns
from calibrate.ledger.entries import Entry
from calibrate.ledger.file import Ledger
from calibrate.ledger.tries import Attempt, Tries

STUDIES, LOOKS, RIGHT, BAR = 2000, 10, 0.899, 0.9
POLICY = calibrate.Policy(min_kappa=None, min_recall=None, max_length_bias=None)


def could_pass(wrong: np.ndarray, items: int) -> bool:
    return bool(binom.cdf(wrong[:items].sum(), items, 1 - BAR) <= 1 - POLICY.confidence)


def certified(wrong: np.ndarray, looks: list[int], promising: list[int]) -> bool:
    labels = np.resize(["pass", "fail"], len(wrong))
    said = np.where(wrong, np.roll(labels, 1), labels)
    sheet = pd.DataFrame({"id": range(len(wrong)), "label": labels, "judge_a": said})
    entries: list[Entry] = []
    for look, items in enumerate(looks[: looks.index(promising[-1]) + 1], 1):
        dataset = read_dataset(sheet[:items])
        verdicts = verdicts_from_columns(dataset, ["judge_a"])
        # As a user might, raise `looks` to match each time.
        policy = POLICY.model_copy(update={"looks": look})
        attempt = Attempt(dataset, "sheet.csv", policy)
        tries = Tries(Ledger(entries), attempt, verdicts.judges, verdicts.table)
        if items in promising:
            result = analyse(dataset, verdicts, policy, history=tries.history()).result
            if result.judges["judge_a"].certified:
                return True
        entries += tries.entries(["judge_a"])
    return False


def main() -> None:
    print("| Labels at each look | At the first look | With the ledger | With no memory |")
    print("|--:|--:|--:|--:|")
    for step in (50, 100, 200):
        random, counts = np.random.default_rng(step), np.zeros(3)
        looks = [step * look for look in range(1, LOOKS + 1)]
        for _ in range(STUDIES):
            wrong = random.random(looks[-1]) > RIGHT
            if promising := [items for items in looks if could_pass(wrong, items)]:
                counts += [promising[0] == step, certified(wrong, looks, promising), True]
        print(f"| {step} |", " | ".join(f"{n / STUDIES:.1%}" for n in counts), "|", flush=True)


if __name__ == "__main__":
    main()
