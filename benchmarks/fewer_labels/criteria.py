"""`python -m benchmarks.fewer_labels.criteria false|labels`: one queue for several criteria."""

import sys
from dataclasses import replace

from benchmarks.fewer_labels.settings import FALSE_SETTINGS
from benchmarks.fewer_labels.trials import false_certification, labels_for_power
from calibrate._plan.pools import ImaginedPool
from calibrate.core.policy import Policy
from calibrate.core.scales import BINARY

FALSE_STUDIES = 2000
SEARCH_STUDIES = 400
SETTINGS = [
    ("Four judges, 85% pass", "agreement"),
    ("Blind spot", "agreement"),
    ("Blind spot", "length_bias"),
    ("Blind spot, 90% pass", "recall_fail"),
    ("90% pass", "kappa"),
    ("Groups of 1 to 6", "agreement"),
    ("Required slice of 20%", "agreement"),
]
OTHERS = ImaginedPool(BINARY, 0.95, 0.9, judges=4)


def false_table() -> None:
    for each in FALSE_SETTINGS:
        if (each.name, each.metric) in SETTINGS:
            population = each.world.population()
            found = false_certification(
                population, each.metric, each.size, FALSE_STUDIES, beside=[OTHERS] * 3
            )
            cells = each.name, each.metric, each.size, found.strata, f"{found.rate:.1%}"
            print("|", " | ".join(map(str, cells)), "|", flush=True)


def labels_table() -> None:
    for pass_rate, start in ((0.5, 220), (0.85, 220), (0.9, 300)):
        one = replace(OTHERS, pass_rate=pass_rate)
        searches = [(replace(one, criteria=n), True) for n in (1, 2, 4)] + [(one, False)]
        found = [
            labels_for_power(pools, start, SEARCH_STUDIES, Policy(), stratified=stratified)
            for pools, stratified in searches
        ]
        print(f"| {pass_rate:.0%} |", " | ".join(map(str, found)), "|", flush=True)


if __name__ == "__main__":
    {"false": false_table, "labels": labels_table}[sys.argv[1]]()
