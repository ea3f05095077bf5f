"""Print the full table, in Markdown: `python -m benchmarks.guarantee [STUDIES]`."""

import sys

from benchmarks.guarantee.settings import all_settings
from benchmarks.guarantee.trials import Rates, Setting, false_certification, power


def _special(setting: Setting) -> str:
    world = setting.world
    notes = {
        f"limit {setting.limit}": setting.limit,
        "groups": world.grouped,
        "failures": world.fault == "failure" or world.lost_calls,
        f"{setting.looks} looks": setting.looks > 1,
    }
    return ", ".join(note for note, applies in notes.items() if applies)


def _cell(rates: Rates, digits: int = 0) -> str:
    return f"{100 * rates.alone:.{digits}f} / {100 * rates.of_twelve:.{digits}f}"


def main(studies: int = 1000) -> None:
    print("| Task | Gate | With | High | Items | calibrate | Point estimate | Bootstrap | Power |")
    print("|---|---|---|--:|--:|--:|--:|--:|--:|")
    for setting in all_settings():
        world, false = setting.world, false_certification(setting, studies)
        cells = [
            *(world.task, world.gate, _special(setting), f"{world.high_share:.0%}", setting.items),
            _cell(false["calibrate"], 1),
            *(_cell(false[rule]) for rule in ("point estimate", "bootstrap")),
            _cell(power(setting, studies // 2)),
        ]
        print("| " + " | ".join(map(str, cells)) + " |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
