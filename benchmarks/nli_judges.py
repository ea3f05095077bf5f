"""Local NLI judges on a seeded part of two public sets, beside Ragas's recorded scores.

    python -m benchmarks.nli_judges DATA_FOLDER WORK_FOLDER

DATA_FOLDER holds mtrag/ and citecheck-zh/ as the three tables. Replies stay in WORK_FOLDER, so a
second run is quick.
"""

import sys
import time
from pathlib import Path
from random import Random
from typing import Any

import pandas as pd
import yaml

import calibrate

SEED = 0
ENGLISH = {"name": "nli-deberta-v3-base", "model": "hf/cross-encoder/nli-deberta-v3-base"}
MULTILINGUAL = {"name": "mDeBERTa-v3-base", "model": "hf/MoritzLaurer/mDeBERTa-v3-base-mnli-xnli"}
OVERLAP = {"name": "word-overlap", "model": "builtin/word-overlap"}
STUDIES: dict[str, tuple[int, dict[str, Any]]] = {
    "mtrag": (
        120,
        {"scale": "1-4", "pass_at": 3, "judges": [ENGLISH, OVERLAP, {"recorded": "verdicts.csv"}]},
    ),
    "citecheck-zh": (120, {"judges": [MULTILINGUAL, ENGLISH, OVERLAP]}),
}


def write_part(source: Path, folder: Path, size: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    lines = Random(SEED).sample((source / "samples.jsonl").read_bytes().splitlines(), size)
    (folder / "samples.jsonl").write_bytes(b"\n".join(lines))
    ids = pd.read_json(folder / "samples.jsonl", lines=True, dtype=False)["id"]
    for path in source.glob("*.csv"):
        table = pd.read_csv(path, dtype=str, keep_default_na=False)
        kept = table["id"].isin(ids)
        if "judge" in table:
            kept &= table["judge"] == "ragas-faithfulness"
        table[kept].to_csv(folder / path.name, index=False)


def main(data: Path, work: Path) -> None:
    for name, (size, settings) in STUDIES.items():
        write_part(data / name, work / name, size)
        study = work / name / "study.yaml"
        tables = {"samples": "samples.jsonl", "labels": "labels.csv"}
        study.write_text(yaml.safe_dump(tables | settings), encoding="utf-8")
        started = time.process_time()
        judges = calibrate.run(study).to_dict()["judges"]
        print(f"{name}: {size} items, {time.process_time() - started:.0f} CPU seconds")
        for judge, found in judges.items():
            figures = [
                "{} {estimate:.2f} ({low:.2f} to {high:.2f})".format(key, **found["metrics"][key])
                for key in ("agreement", "kappa", "recall_pass", "recall_fail")
            ]
            print(f"  {judge}: {found['decision']}; {', '.join(figures)}")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
