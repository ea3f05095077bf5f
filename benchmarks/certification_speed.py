"""Time and memory of a whole certification, beside kappa intervals the usual way.

`python -m benchmarks.certification_speed`; with `--quick`, the slow reference is left out.
"""

import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pandas as pd

import calibrate

JUDGES = 10
ITEMS = 100_000


def codes(items: int) -> tuple[np.ndarray, np.ndarray]:
    """People's labels, and judges that are 88% to 97% right."""
    random = np.random.default_rng(1)
    human = (random.random(items) < 0.6).astype(int)
    right = random.random((JUDGES, items)) < np.linspace(0.88, 0.97, JUDGES)[:, None]
    return human, np.where(right, human, 1 - human)


def time_certification(items: int, grouped: bool) -> tuple[float, float]:
    """Best seconds of three from DataFrames to result, and the process's peak megabytes."""
    random = np.random.default_rng(2)
    human, judged = codes(items)
    ids, words = pd.array([f"item-{n}" for n in range(items)]), pd.array(["fail", "pass"])
    samples = pd.DataFrame(
        {
            "id": ids,
            "answer": pd.array(["x" * n for n in range(20, 200)]).take(
                random.integers(180, size=items)
            ),
            "generator": pd.array(["gpt-4o", "qwen3", "llama-3"]).take(
                random.integers(3, size=items)
            ),
        }
    )
    if grouped:
        samples["group"] = ids.take(random.integers(items // 5, size=items))
    labels = pd.DataFrame({"id": ids, "label": words.take(human)})
    judge = np.repeat(np.arange(JUDGES), items)
    verdicts = pd.DataFrame(
        {
            "id": ids.take(np.tile(np.arange(items), JUDGES)),
            "judge": pd.array([f"judge-{n}" for n in range(JUDGES)]).take(judge),
            "model": "gpt-4o",
            "verdict": words.take(judged.ravel()),
        }
    )
    certify, seconds = calibrate.certify, []
    for _ in range(3):
        start = time.perf_counter()
        certify(samples, labels, verdicts).to_dict()
        seconds.append(time.perf_counter() - start)
    return min(seconds), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def time_reference(items: int) -> float:
    from scipy.stats import bootstrap
    from sklearn.metrics import cohen_kappa_score

    human, judged = codes(items)
    start = time.perf_counter()
    for verdicts in judged:
        bootstrap(
            (human, verdicts),
            cohen_kappa_score,
            paired=True,
            vectorized=False,
            n_resamples=1000,
            batch=50,
            method="percentile",
            rng=0,
        )
    return time.perf_counter() - start


def main() -> None:
    seconds = {}
    for grouped in (False, True):
        for items in (ITEMS // 10, ITEMS, ITEMS * 10):
            # A process for each, so that each peak is its own.
            with ProcessPoolExecutor(1, get_context("spawn")) as pool:
                taken, peak = pool.submit(time_certification, items, grouped).result()
            seconds[items, grouped] = taken
            print(f"{items:>9,} items, groups={grouped!s:5} {taken:6.2f} s {peak:6.0f} MB")
    if "--quick" not in sys.argv:
        reference = time_reference(ITEMS)
        ratios = [f"{reference / seconds[ITEMS, grouped]:.0f}x" for grouped in (False, True)]
        print(f"scikit-learn in scipy.stats.bootstrap: {reference:.0f} s; {' and '.join(ratios)}")


if __name__ == "__main__":
    main()
