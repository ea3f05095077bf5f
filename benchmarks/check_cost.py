"""Processor time of `calibrate check` without a study, beside importing pandas.

`python -m benchmarks.check_cost`
"""

import resource
import subprocess
import sys
from statistics import median
from tempfile import TemporaryDirectory

import pandas as pd

import calibrate

RUNS = 15


def processor_seconds(*arguments: str) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    sheet = pd.DataFrame({"id": range(200), "label": ["pass", "fail"] * 100, "answer": "Yes."})
    judges = {f"judge-{number}": sheet["label"] for number in range(10)}
    with TemporaryDirectory() as folder:
        calibrate.certify(sheet.assign(**judges), judge=list(judges), out=folder)
        check = ["-m", "calibrate", "check", folder, "--judge", "judge-0"]
        commands = {
            "import pandas": ["-c", "import pandas"],
            "check": check,
            "check --language zh": [*check, "--language", "zh"],
        }
        # In turns, so that a busy moment slows them alike.
        runs = [[processor_seconds(*each) for each in commands.values()] for _ in range(RUNS)]
    for name, seconds in zip(commands, zip(*runs, strict=True), strict=True):
        print(f"{name:20} {median(seconds):.2f} s")


if __name__ == "__main__":
    main()
