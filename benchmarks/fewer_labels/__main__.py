"""`python -m benchmarks.fewer_labels false|targets|gains|real [FOLDER]` prints a Markdown table.

`real` reads the public data sets from FOLDER, which has a folder of three tables for each.
"""

import sys
from functools import partial
from pathlib import Path

from benchmarks.fewer_labels.real_sets import REAL_SETS
from benchmarks.fewer_labels.settings import FALSE_SETTINGS, GAIN_SETTINGS, TARGETS
from benchmarks.fewer_labels.trials import POOL, false_certification, labels_for_power
from calibrate._plan.pools import ImaginedPool
from calibrate._plan.queue_power import queue_power
from calibrate.core.policy import Policy
from calibrate.core.scales import BINARY

FALSE_STUDIES = 4000
POWER_STUDIES = 1000
SEARCH_STUDIES = 400
REAL_SIZE = 155


def _row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def _header(*titles: str) -> None:
    _row(*titles)
    _row(*["---"] * len(titles))


def false_table() -> None:
    _header("Setting", "Gate", "Size", "Strata", "Certified")
    for each in FALSE_SETTINGS:
        found = each.false_rate(FALSE_STUDIES)
        _row(each.name, each.metric, each.size, found.strata, f"{found.rate:.1%}")


def target_table() -> None:
    _header("Judges", "Shared", "Pass", "For 80%", "Size", "By that size", "By the last look")
    for judges, shared, pass_rate, size in TARGETS:
        pools = ImaginedPool(BINARY, 0.95, pass_rate, judges, shared)
        needed = labels_for_power(pools, size, POWER_STUDIES, Policy())
        power = queue_power(pools, Policy(), size, studies=POWER_STUDIES)
        shares = f"{power.by_size:.1%}", f"{power.by_last_look:.1%}"
        _row(judges, f"{shared:.0%}", f"{pass_rate:.0%}", needed, size, *shares)


def gain_table() -> None:
    _header("Setting", "One stratum", "Strata")
    for name, world, start in GAIN_SETTINGS:
        search = partial(labels_for_power, partial(world.population().pool, POOL), start)
        _row(name, *(search(SEARCH_STUDIES, Policy(), stratified=s) for s in (False, True)))


def real_table(data: str) -> None:
    _header("Set", "Gate", "Limit", "Strata", "Certified")
    for each in REAL_SETS:
        population = each.population(Path(data))
        for metric in each.metrics:
            found = false_certification(population, metric, REAL_SIZE, FALSE_STUDIES)
            _row(each.folder, metric, f"{found.limit:.3f}", found.strata, f"{found.rate:.1%}")


if __name__ == "__main__":
    tables = {
        "false": false_table,
        "targets": target_table,
        "gains": gain_table,
        "real": real_table,
    }
    tables[sys.argv[1]](*sys.argv[2:])
