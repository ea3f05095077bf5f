"""The report's size for 50 judges on 100,000 wordy items: `python -m benchmarks.report_size`."""

import time

import numpy as np
import pandas as pd

import calibrate

JUDGES, ITEMS = 50, 100_000
PASS_FAIL = np.array(["fail", "pass"])


def main() -> None:
    random = np.random.default_rng(0)
    passed = random.random(ITEMS) < 0.6
    samples = pd.DataFrame(
        {
            "id": np.arange(ITEMS).astype(str),
            "question": [f"第 {number} 个问题是什么？" for number in range(ITEMS)],
            "contexts": [["这是一段很长的检索内容。" * 50] * 3] * ITEMS,
            "answer": ["这是回答。" * count for count in random.integers(1, 80, ITEMS)],
            "label": PASS_FAIL[passed * 1],
            "topic": random.integers(8, size=ITEMS).astype(str),
        }
    )
    verdicts = pd.concat(
        samples[["id"]].assign(
            judge=f"judge-{number}",
            verdict=PASS_FAIL[(passed ^ (random.random(ITEMS) < 0.02 + number / 200)) * 1],
            explanation="The passages support some of this answer, but not all. " * 3,
        )
        for number in range(JUDGES)
    )
    result = calibrate.certify(samples, verdicts=verdicts, slices="topic")
    started = time.process_time()
    size = len(result.to_html().encode())
    print(f"{size / 1e6:.1f} MB, written in {time.process_time() - started:.0f} CPU seconds")


if __name__ == "__main__":
    main()
