"""Local NLI judges on two public sets and the starter set, beside word overlap.

    python -m benchmarks.nli_judges DATA_FOLDER WORK_FOLDER [tuned|untuned]

`tuned` chooses the aggregation and the cut-off on dev items, and measures once on others.
`untuned` measures judges with no `aggregation`, at the default cut-off, on a seeded part of a set.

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
from calibrate.design.splits import falls_in_dev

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
ZERO_SHOT = {"name": "zero-shot", "model": "hf/MoritzLaurer/deberta-v3-base-zeroshot-v2.0"}
STARTER = Path(__file__).parent.parent / "human_labels" / "starter"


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


def write_split(source: Path, folder: Path, start: float, end: float) -> None:
    """In a seeded order of the groups, those between these two shares are the test items."""
    folder.mkdir(parents=True, exist_ok=True)
    samples = pd.read_json(source / "samples.jsonl", lines=True, dtype=False)
    groups = samples.get("group", samples["id"])
    is_test = falls_in_dev(groups, end, SEED) & ~falls_in_dev(groups, start, SEED)
    samples = samples.assign(split=["test" if each else "dev" for each in is_test])
    samples.to_json(folder / "samples.jsonl", orient="records", lines=True)
    labels = pd.read_csv(source / "labels.csv", dtype=str)
    labels[labels["id"].isin(samples["id"])].to_csv(folder / "labels.csv", index=False)


def run(folder: Path, settings: dict[str, Any], split: str | None = None) -> dict[str, Any]:
    study = folder / "study.yaml"
    tables = {"samples": "samples.jsonl", "labels": "labels.csv"}
    study.write_text(yaml.safe_dump(tables | settings), encoding="utf-8")
    started = time.process_time()
    result = calibrate.run(study, split=split).to_dict()
    seconds = time.process_time() - started
    print(f"{folder.name}, {split or 'test'}: {result['items']} items, {seconds:.0f} CPU seconds")
    for judge, found in result["judges"].items():
        figures = [
            "{} {estimate:.2f} ({low:.2f} to {high:.2f})".format(key, **found["metrics"][key])
            for key in ("agreement", "kappa", "recall_pass", "recall_fail")
        ]
        print(f"  {judge}: {found['decision']}; {', '.join(figures)}", flush=True)
    return result["judges"]


def best_on_dev(folder: Path, settings: dict[str, Any], judge: dict[str, Any]) -> dict[str, Any]:
    tried = run(folder, settings | {"judges": [judge]}, "dev").values()
    best = max(tried, key=lambda each: each["suggested_cut_off"]["kappa"])
    chosen = {key: best["factors"][key] for key, value in judge.items() if isinstance(value, list)}
    chosen["score_threshold"] = float(f"{best['suggested_cut_off']['threshold']:.3g}")
    print(f"  chosen: {chosen}, with kappa {best['suggested_cut_off']['kappa']:.2f}")
    return judge | chosen


def tuned(data: Path, work: Path) -> None:
    # The dev items of mtrag are those on which `with_overlap` was designed.
    sets = [(STARTER, (0.5, 1.0), {}), (data / "mtrag", (0.2, 0.6), {"scale": "1-4", "pass_at": 3})]
    for source, shares, settings in sets:
        folder = work / f"{source.name}-split"
        write_split(source, folder, *shares)
        grids = ZERO_SHOT | {"aggregation": ["weakest", "mean", "with_overlap"]}, OVERLAP
        run(folder, settings | {"judges": [best_on_dev(folder, settings, each) for each in grids]})


def untuned(data: Path, work: Path) -> None:
    for name, (size, settings) in STUDIES.items():
        write_part(data / name, work / name, size)
        run(work / name, settings)


if __name__ == "__main__":
    for part in sys.argv[3:] or ("tuned", "untuned"):
        {"tuned": tuned, "untuned": untuned}[part](Path(sys.argv[1]), Path(sys.argv[2]))
