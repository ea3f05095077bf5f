"""Write the text-free tables in calibrate/data/public/figures from the full sets.

`python -m scripts.make_public_figures FOLDER`, where FOLDER/NAME has each set's three tables.
"""

import sys
from pathlib import Path

import pandas as pd

from calibrate.data.public.figures import FIGURES, NAMES

KEPT = ["id", "group", "generator", "generator_a", "generator_b", "subset", "answerability"]


def main(source: Path) -> None:
    for name in NAMES:
        samples = pd.read_json(source / name / "samples.jsonl", lines=True, dtype=False)
        answers = samples.filter(["answer", "answer_a", "answer_b"])
        lengths = answers.map(len).add_suffix("_length")
        tables = {"samples": samples.filter(KEPT).join(lengths)}
        for table in ("labels", "verdicts"):
            tables[table] = pd.read_csv(source / name / f"{table}.csv", dtype=str, na_filter=False)
        (FIGURES / name).mkdir(exist_ok=True)
        for table, rows in tables.items():
            rows.to_csv(FIGURES / name / f"{table}.csv", index=False, lineterminator="\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
