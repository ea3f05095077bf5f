"""Peak memory of `calibrate score` with a built-in judge: `python -m benchmarks.scoring_memory`."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import calibrate

STUDY = "samples: labelled.jsonl\njudges: [{name: overlap, model: builtin/word-overlap}]\n"


def write_samples(path: Path, count: int) -> None:
    """Word overlap is right on all of these, so it is scored under a real certificate."""
    with path.open("w", encoding="utf-8") as file:
        for number in range(count):
            passage = f"Order {number} ships from the northern depot within five working days."
            wrong = f"Parcel {number + 1} never leaves, since couriers strike every single week."
            sample = {
                "id": f"s{number}",
                "question": f"When does order {number} ship?",
                "contexts": [passage, "Returns are free for thirty days after delivery."],
                "answer": (wrong if number % 2 else passage) + "." * (number // 2 % 40),
                "label": "fail" if number % 2 else "pass",
            }
            file.write(json.dumps(sample) + "\n")


def main() -> None:
    with TemporaryDirectory() as scratch:
        lab = Path(scratch)
        write_samples(lab / "labelled.jsonl", 400)
        (lab / "study.yaml").write_text(STUDY, encoding="utf-8")
        calibrate.run(lab / "study.yaml", out=lab / "result")
        for count in (100_000, 1_000_000):
            write_samples(lab / "new.jsonl", count)
            command = [sys.executable, "-m", "calibrate", "score", "result", "new.jsonl"]
            command += ["--judge", "overlap", "--study", "study.yaml", "--out", f"scored-{count}"]
            started = time.perf_counter()
            process = subprocess.Popen(command, cwd=lab, stdout=subprocess.DEVNULL)
            _, status, usage = os.wait4(process.pid, 0)
            if status:
                sys.exit("calibrate score failed; the reason is above.")
            seconds, megabytes = time.perf_counter() - started, usage.ru_maxrss / 1024
            print(f"{count:9,} items {seconds:5.0f} s {megabytes:5.0f} MB", flush=True)


if __name__ == "__main__":
    main()
