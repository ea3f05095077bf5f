"""A scorecard of two of mtrag's generators, beside the rates from all of its human labels.

Give it the folder that `calibrate datasets fetch mtrag` wrote, and a new folder for the output.
The judge is Ragas's faithfulness, as the makers of the set recorded it.
"""

import sys
from pathlib import Path

import pandas as pd
import yaml

import calibrate

VERSIONS = {"llama": "llama-3.1-405b-instruct", "gpt-4o": "gpt-4o"}
LABELLED = 60


def main(data: Path, out: Path) -> None:
    out.mkdir(parents=True)
    samples = pd.read_json(data / "samples.jsonl", lines=True)
    labels = pd.read_csv(data / "labels.csv")
    answers = {name: samples[samples["generator"] == model] for name, model in VERSIONS.items()}
    study = {
        "samples": str(data / "samples.jsonl"),
        "labels": "none-yet.csv",
        "scale": "1-4",
        "pass_at": 3,
        "slices": "answerability",
        "judges": [{"recorded": str(data / "verdicts.csv")}],
    }
    (out / "study.yaml").write_text(yaml.safe_dump(study), encoding="utf-8")
    drawn = pd.concat(
        calibrate.labels_next(each, count=LABELLED).samples for each in answers.values()
    )
    for name, given in {
        "no-labels": (),
        f"{LABELLED}-labels": labels[labels["id"].isin(drawn["id"])],
        "all-labels": labels,
    }.items():
        card = calibrate.scorecard(
            answers,
            study=out / "study.yaml",
            judge="ragas-faithfulness",
            labels=given,
            out=out / name,
        )
        print(name, card, card.to_frame()[:2].round(3).to_string(), sep="\n")


if __name__ == "__main__":
    main(*(Path(each).resolve() for each in sys.argv[1:3]))
