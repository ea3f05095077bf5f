"""Peak memory of `calibrate certify` on a large file of long passages, through to its report.

`python -m benchmarks.certification_memory [--items N] [FILE...]`, where a file is named by its
language and format, such as `zh.csv`. With none named, all are measured.
"""

import argparse
import csv
import json
import os
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

ITEMS = 50_000
PASSAGE_BYTES, PASSAGES = 1_520, 5
LETTERS = {
    "en": "abcdefghijklmnopqrstuvwxyz     ",
    "zh": "".join(map(chr, range(0x4E00, 0x5600))),
    # One curly quote makes a Python string take two bytes a letter, and one emoji four.
    "en-curly": "abcdefghijklmnopqrstuvwxyz     " * 8 + "’",
    "en-emoji": "abcdefghijklmnopqrstuvwxyz     " * 8 + "🙂",
}
FILES = [f"{text}.{kind}" for text in LETTERS for kind in ("jsonl", "csv", "json", "parquet")]


def samples(language: str, items: int) -> Iterator[dict[str, Any]]:
    """Items of 8 kB, no two alike, with a judge that is 98% right and so gets certified."""
    import numpy as np

    random = np.random.default_rng(0)
    letters = np.array(list(LETTERS[language]))
    pool = "".join(random.choice(letters, 5_000_000))

    def text(size: int) -> str:
        start = random.integers(len(pool) - size)
        return pool[start : start + size // len(letters[0].encode())]

    for number in range(items):
        good, right = random.random() < 0.6, random.random() < 0.98
        yield {
            "id": f"item-{number}",
            "question": text(60),
            "contexts": [text(PASSAGE_BYTES) for _ in range(PASSAGES)],
            "answer": text(random.integers(100, 350)),
            "label": "pass" if good else "fail",
            "gpt": "pass" if good == right else "fail",
        }


def write_samples(path: Path, items: int) -> None:
    rows = samples(path.stem, items)
    if path.suffix == ".parquet":
        import pandas as pd

        # Uncompressed, so that its size is that of its text.
        pd.DataFrame(rows).to_parquet(path, compression=None)
        return
    with path.open("w", encoding="utf-8", newline="") as file:
        if path.suffix == ".json":
            json.dump(list(rows), file, ensure_ascii=False)
        elif path.suffix == ".jsonl":
            file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
        else:
            writer = csv.writer(file)
            writer.writerow(["id", "question", "contexts", "answer", "label", "gpt"])
            for row in rows:
                row["contexts"] = json.dumps(row["contexts"], ensure_ascii=False)
                writer.writerow(row.values())


def measure(name: str, items: int) -> str:
    with TemporaryDirectory() as scratch:
        path = Path(scratch, name)
        # Written by another process, since a child's peak starts from its parent's.
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            pool.submit(write_samples, path, items).result()
        command = [sys.executable, "-m", "calibrate", "certify", name, "--judge", "gpt"]
        process = subprocess.Popen([*command, "--out", "out"], cwd=scratch, stdout=subprocess.PIPE)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit("calibrate certify failed; the reason is above.")
        result = json.loads(Path(scratch, "out", "result.json").read_bytes())
        size, peak = path.stat().st_size / 1e6, usage.ru_maxrss * 1024 / 1e6
    return (
        f"{name:16} {size:4.0f} MB file, {peak:5.0f} MB peak, {peak / size:.2f} times, "
        f"{usage.ru_utime + usage.ru_stime:3.0f} s of CPU, {result['judges']['gpt']['decision']}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", default=FILES)
    parser.add_argument("--items", type=int, default=ITEMS)
    given = parser.parse_args()
    for name in given.files:
        print(measure(name, given.items), flush=True)


if __name__ == "__main__":
    main()
