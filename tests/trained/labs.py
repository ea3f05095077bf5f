"""A study whose two judges each see half of what makes an answer sound."""

import numpy as np
import pandas as pd

from tests.calling.labs import AGREEMENT_ONLY, write_study

LEARNED = {"name": "learned", "trained": ["left", "right"]}
POLICY = AGREEMENT_ONLY | {"min_agreement": 0.8, "candidates": ["learned"]}
CALLS = []
DRIFT = {"left": 0.0}


def _sides(answer):
    return np.random.default_rng(int(answer.split("#")[1][:4])).random(2)


def left(sample):
    CALLS.append("left")
    return float(np.clip(_sides(sample["answer"])[0] + DRIFT["left"], 0, 1))


def right(sample):
    CALLS.append("right")
    return float(_sides(sample["answer"])[1])


def shaky(sample):
    if sample["id"] in ("s1", "s2"):
        raise ValueError("too long")
    return left(sample)


def contrary(sample):
    CALLS.append("contrary")
    return float(1 - _sides(sample["answer"]).mean())


def exact(sample):
    return bool(_sides(sample["answer"]).sum() > 1)


def first_at_times(sample):
    number = int(sample["answer_a"].split("#")[1][:4])
    return "a" if number % 4 == 0 or "SOUND" in sample["answer_a"] else "b"


def members(*names):
    return [{"name": name, "model": f"python/{__name__}:{name}"} for name in names]


def items(dev=40, test=60, start=0):
    return [
        {
            "id": f"s{number}",
            "question": f"What about item {number}?",
            "answer": (answer := f"It is #{number:04}."),
            "label": "pass" if exact({"answer": answer}) else "fail",
            "split": "dev" if number - start < dev else "test",
        }
        for number in range(start, start + dev + test)
    ]


def study(folder, samples=None, judges=None, **keys):
    judges = judges or [*members("left", "right"), LEARNED]
    return write_study(folder, judges, samples or items(), **{"policy": POLICY} | keys)


def fitted(result, judge="learned"):
    return result.to_dict()["judges"][judge]["combined"]["fitted"]


def summary(result, judge="learned"):
    return result.to_dict()["judges"][judge]["combined"]["summary"]


def unlabelled(samples):
    return pd.DataFrame(samples).drop(columns=["label", "split"])


def flipped(row):
    return row | {"label": "pass" if row["label"] == "fail" else "fail"}
