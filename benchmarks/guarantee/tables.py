"""Whole studies as the tables that a user would give to `calibrate.certify`."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

Study = dict[str, Any]
"""The arguments of `calibrate.certify`."""
Maker = Callable[[int, np.random.Generator], Study]

PASS_FAIL = np.array(["fail", "pass"])
B_OR_A = np.array(["b", "a"])
SHORT_OR_LONG = np.array(["Short.", "An answer that is a good deal longer."])


def _singles(human: np.ndarray, verdict: np.ndarray, **columns: Any) -> Study:
    ids = np.arange(len(human)).astype(str)
    columns.setdefault("answer", SHORT_OR_LONG[np.arange(len(human)) % 2])
    return {
        "samples": pd.DataFrame({"id": ids, "label": human, **columns}),
        "verdicts": pd.DataFrame({"id": ids, "judge": "judge", "verdict": verdict}),
    }


def _pairs(human: np.ndarray, a_longer: np.ndarray, ab: np.ndarray, ba: np.ndarray) -> Study:
    """The arrays say whether `a` is picked, or is the longer."""
    ids = np.arange(len(human)).astype(str)
    answers = {"answer_a": SHORT_OR_LONG[a_longer * 1], "answer_b": SHORT_OR_LONG[1 - a_longer]}
    orders = [
        pd.DataFrame({"id": ids, "judge": "judge", "order": order, "verdict": B_OR_A[picks * 1]})
        for order, picks in (("ab", ab), ("ba", ba))
    ]
    return {
        "samples": pd.DataFrame({"id": ids, "label": B_OR_A[human * 1], **answers}),
        "verdicts": pd.concat(orders),
    }


def always_longer(items: int, random: np.random.Generator) -> Study:
    """Always the longer answer, where people pick it 93% of the time."""
    a_longer = random.random(items) < 0.5
    return _pairs(a_longer ^ (random.random(items) > 0.93), a_longer, a_longer, a_longer)


def one_grade_too_kind(items: int, random: np.random.Generator) -> Study:
    """Always one grade too kind."""
    human = random.integers(1, 6, items)
    return _singles(human, np.minimum(human + 1, 5)) | {"scale": "1-5"}


def omits_failed_calls(items: int, random: np.random.Generator) -> Study:
    """Perfect where it answers; the fifth of its calls that failed have no row."""
    human = PASS_FAIL[random.integers(2, size=items)]
    study = _singles(human, human)
    return study | {"verdicts": study["verdicts"][random.random(items) > 0.2]}


def unnamed_self_preferrer(items: int, random: np.random.Generator) -> Study:
    """Passes every answer by its own model, a tenth of all; the table does not name its model."""
    passed, own = random.random(items) < 0.5, random.random(items) < 0.1
    generator = np.where(own, "gpt-4o", "qwen3")
    return _singles(PASS_FAIL[passed * 1], PASS_FAIL[(passed | own) * 1], generator=generator)


def planted(metric: str, size: float) -> Maker:
    """A judge that is right but for a bias of this true size."""

    def make(items: int, random: np.random.Generator) -> Study:
        human, favoured = random.random((2, items)) < 0.5
        if metric == "position_bias":
            swayed = random.random(items) < 2 * size
            return _pairs(human, favoured, human | swayed, human & ~swayed)
        if metric == "length_bias":
            verdict = np.where(random.random(items) < 2 * size, favoured, human)
            return _pairs(human, favoured, verdict, verdict)
        verdict = np.where(random.random(items) < size, favoured, human)
        generator = np.where(favoured, "GPT4", "llama-3")
        study = _singles(PASS_FAIL[human * 1], PASS_FAIL[verdict * 1], generator=generator)
        return study | {"verdicts": study["verdicts"].assign(model="openai/gpt-4-0613")}

    return make


def blind_to_length(items: int, random: np.random.Generator) -> Study:
    """Right 80% of the time whatever the lengths, where people pick the shorter three in four."""
    a_longer = random.random(items) < 0.5
    human = a_longer ^ (random.random(items) < 0.75)
    verdict = human ^ (random.random(items) > 0.8)
    return _pairs(human, a_longer, verdict, verdict)


def second_person(items: int, random: np.random.Generator) -> Study:
    """Another rater like the first, where longer answers really tend to be better."""
    a_longer = random.random(items) < 0.5
    merit = random.normal(np.where(a_longer, 0.6, -0.6))
    human, verdict = random.normal(merit, 0.7, (2, items)) > 0
    return _pairs(human, a_longer, verdict, verdict)


NEVER_CERTIFIED = (always_longer, one_grade_too_kind, omits_failed_calls, unnamed_self_preferrer)
UNBIASED = (blind_to_length, second_person)
