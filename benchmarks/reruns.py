"""How often a judge just under the bar is certified when `certify` is rerun as labels grow.

The ledger counts the looks, the error budget gives each its alpha, and the agreement gate decides.
Only looks that would pass with no memory are analysed, since no other can end in a certificate.
"""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
from scipy.stats import binom

import calibrate
from calibrate.core.records import Verdicts
from calibrate.data.schema.dataset import read_dataset
from calibrate.data.schema.judge_columns import verdicts_from_columns
from calibrate.design.error_budget import ErrorBudget
from calibrate.ledger.entries import Entry
from calibrate.ledger.file import Ledger
from calibrate.ledger.tries import Attempt, Tries
from calibrate.metrics.calls import calls_by_judge
from calibrate.metrics.gates import Gate
from calibrate.metrics.items import labelled_items
from calibrate.metrics.judged import JudgedItems
from calibrate.metrics.measures import evidence_for

STUDIES, LOOKS, RIGHT, BAR = 1000, 10, 0.899, 0.9


@cache
def at_look(look: int, items: int) -> tuple[Attempt, Verdicts]:
    """The labels so far, and a perfect judge. As a user might, it raises `looks` to match."""
    labels = np.resize(["pass", "fail"], items)
    dataset = read_dataset(pd.DataFrame({"id": range(items), "label": labels, "mine": labels}))
    attempt = Attempt(dataset, "sheet.csv", calibrate.Policy(looks=look))
    return attempt, verdicts_from_columns(dataset, ["mine"])


def passes(attempt: Attempt, verdicts: Verdicts, alpha: float) -> bool:
    dataset = attempt.dataset
    [(judge, calls)] = calls_by_judge(dataset, verdicts)
    judged = JudgedItems.of(judge, labelled_items(dataset).test, calls, dataset)
    evidence = evidence_for(judged, ["agreement"])
    return Gate(("agreement",), BAR).decide_from(evidence, alpha).status == "passed"


def certified(wrong: np.ndarray, looks: np.ndarray, promising: np.ndarray) -> bool:
    entries: list[Entry] = []
    for look, items in enumerate(looks[looks <= promising[-1]], 1):
        attempt, perfect = at_look(look, int(items))
        right = perfect.table["verdict"]
        said = right.mask(wrong[:items], right.map({"pass": "fail", "fail": "pass"}))
        verdicts = replace(perfect, table=perfect.table.assign(verdict=said))
        tries = Tries(Ledger(entries), attempt, verdicts.judges, verdicts.table)
        alpha = ErrorBudget.of(attempt.policy, 1, tries.history()).alpha
        if items in promising and passes(attempt, verdicts, alpha):
            return True
        entries += tries.entries(["mine"])
    return False


def main() -> None:
    print("| Labels added each time | First look alone | With the ledger | With no memory |")
    print("|--:|--:|--:|--:|")
    for step in (50, 100, 200):
        random, counts = np.random.default_rng(step), np.zeros(3)
        looks = step * np.arange(1, LOOKS + 1)
        for _ in range(STUDIES):
            wrong = random.random(looks[-1]) > RIGHT
            promising = looks[binom.cdf(wrong.cumsum()[looks - 1], looks, 1 - BAR) <= 0.05]
            if len(promising):
                counts += [promising[0] == step, certified(wrong, looks, promising), True]
        print(f"| {step} |", " | ".join(f"{n / STUDIES:.1%}" for n in counts), "|", flush=True)


if __name__ == "__main__":
    main()
