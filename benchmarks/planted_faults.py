"""The planted faults that word overlap catches on two public sets.

    python -m benchmarks.planted_faults DATA_FOLDER WORK_FOLDER

DATA_FOLDER holds mtrag/ and citecheck-zh/ as the three tables.
"""

import sys
from pathlib import Path

import yaml

import calibrate
from calibrate.core.planted import FAULT_KINDS

SETS = {"mtrag": {"scale": "1-4", "pass_at": 3}, "citecheck-zh": {}}
JUDGE = {"name": "overlap", "model": "builtin/word-overlap", "planted": list(FAULT_KINDS)}


def main(data: Path, work: Path) -> None:
    for name, settings in SETS.items():
        source, study = (data / name).resolve(), work / name / "planted.yaml"
        tables = {"samples": str(source / "samples.jsonl"), "labels": str(source / "labels.csv")}
        study.parent.mkdir(parents=True, exist_ok=True)
        study.write_text(yaml.safe_dump(tables | settings | {"judges": [JUDGE]}), encoding="utf-8")
        metrics = calibrate.run(study).to_dict()["judges"]["overlap"]["metrics"]
        for kind in FAULT_KINDS:
            figure = "{estimate:.0%} ({low:.0%} to {high:.0%}) of {n}"
            print(name, kind, figure.format(**metrics[f"caught_{kind}"]))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
