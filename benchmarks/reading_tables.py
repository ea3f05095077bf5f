"""How fast large tables are read, and in how much memory: `python -m benchmarks.reading_tables`."""

import multiprocessing
import resource
import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from calibrate.data.formats.write import append_csv, write_table
from calibrate.data.schema.dataset import read_dataset
from calibrate.data.schema.samples import iter_samples
from calibrate.data.schema.verdicts import read_verdicts

ITEMS, JUDGES, STREAMED = 100_000, 10, 1_000_000


def write_inputs(folder: Path) -> None:
    random = np.random.default_rng(0)
    ids = [f"item-{number}" for number in range(ITEMS)]
    labels = random.choice(["pass", "fail"], ITEMS)
    write_table(pd.DataFrame({"id": ids, "label": labels}), folder / "labelled.csv")
    verdicts = pd.DataFrame(
        {
            "id": ids * JUDGES,
            "judge": np.repeat([f"judge-{number}" for number in range(JUDGES)], ITEMS),
            "verdict": random.choice(["pass", "fail"], ITEMS * JUDGES),
        }
    )
    write_table(verdicts, folder / "verdicts.csv")
    samples = pd.DataFrame(
        {
            "id": [f"item-{number}" for number in range(STREAMED)],
            "question": "How long do refunds take?",
            "contexts": [["Refunds take five days. " * 5, "Returns are free. " * 5]] * STREAMED,
            "answer": "Five days. " * 5,
        }
    )
    append_csv(samples, folder / "samples.csv")
    write_table(samples, folder / "samples.jsonl")
    write_table(samples, folder / "samples.parquet")


def verdicts_from_csv(folder: Path) -> Callable[[], object]:
    dataset = read_dataset(folder / "labelled.csv")
    return lambda: read_verdicts(folder / "verdicts.csv", dataset)


def verdicts_from_dataframe(folder: Path) -> Callable[[], object]:
    dataset, frame = read_dataset(folder / "labelled.csv"), pd.read_csv(folder / "verdicts.csv")
    return lambda: read_verdicts(frame, dataset)


def streamed_samples(path: Path) -> Callable[[], object]:
    return lambda: sum(map(len, iter_samples(path)))


def measure(prepare: Callable[[Path], Callable[[], object]], path: Path) -> None:
    work = prepare(path)
    start = time.process_time()
    work()
    seconds = time.process_time() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak / (1 << 20 if sys.platform == "darwin" else 1 << 10)
    print(f"{prepare.__name__} {path.suffix}: {seconds:.2f} s of CPU, peak {megabytes:.0f} MB")


def in_own_process(task: Callable[..., None], *arguments: object) -> None:
    process = multiprocessing.get_context("spawn").Process(target=task, args=arguments)
    process.start()
    process.join()


def main() -> None:
    with TemporaryDirectory() as name:
        folder = Path(name)
        in_own_process(write_inputs, folder)
        in_own_process(measure, verdicts_from_dataframe, folder)
        in_own_process(measure, verdicts_from_csv, folder)
        for suffix in ("csv", "jsonl", "parquet"):
            in_own_process(measure, streamed_samples, folder / f"samples.{suffix}")


if __name__ == "__main__":
    main()
