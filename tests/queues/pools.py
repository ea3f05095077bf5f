"""A made-up pool of logs, whose true labels are known."""

import numpy as np
import pandas as pd

POLICY = {"candidates": ["good"]}


def pool(items=1200, errors=0.02):
    random = np.random.default_rng(1)
    truth = random.random(items) < 0.7
    ids = [f"i{row}" for row in range(items)]
    answers = [
        f"{row} " + "word " * words for row, words in enumerate(random.integers(1, 30, items))
    ]
    rates = {"good": errors, "b": 0.1, "c": 0.1, "d": 0.1}
    verdicts = [
        pd.DataFrame(
            {"id": ids, "judge": name, "verdict": words(truth ^ (random.random(items) < rate))}
        )
        for name, rate in rates.items()
    ]
    samples = pd.DataFrame({"id": ids, "question": [f"Q {i}?" for i in ids], "answer": answers})
    return samples.assign(contexts="A passage."), pd.concat(verdicts), pd.Series(words(truth), ids)


def words(passes):
    return np.where(passes, "pass", "fail")
