import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.analysis.studies import result

EXCHANGE = {"a": "b", "b": "a", "ab": "ba", "ba": "ab"}
seeds = st.integers(0, 2**32)


def random_study(seed):
    """Pairs with ties, failures, disputes and generators; in groups for every other seed."""
    random = np.random.default_rng(seed)
    size = int(random.choice([12, 60, 900]))
    ids = np.array([f"i{row}" for row in range(size)])
    truth = random.choice(["a", "b", "tie"], size, p=[0.5, 0.4, 0.1])

    def noisy(choices):
        return np.where(random.random(size) < 0.8, truth, random.choice(choices, size))

    table = pd.DataFrame({"id": ids})
    for side in "ab":
        table[f"answer_{side}"] = ["x" * length for length in random.integers(1, 30, size)]
        table[f"generator_{side}"] = random.choice(["gpt-4", "gpt-4o", "qwen3"], size)
    if seed % 2:
        table["group"] = random.choice(ids[: size // 2], size)
    labels = pd.concat(
        pd.DataFrame({"id": ids, "rater": rater, "label": noisy(["a", "b"])}) for rater in "xy"
    )
    rows = pd.concat(
        pd.DataFrame(
            {
                "id": ids,
                "judge": "j",
                "order": order,
                "verdict": noisy(["a", "b", ""]),
                "model": "gpt-4",
            }
        )
        for order in ("ab", "ba")
    )
    return table, rows, labels


def assert_same_figures(one, other):
    first, second = (result(*study)["judges"]["j"] for study in (one, other))
    for key in ("decision", "gates", "failures", "labels_needed"):
        assert first[key] == second[key]
    flat = (pd.json_normalize(each["metrics"]).iloc[0].to_dict() for each in (first, second))
    assert next(flat) == pytest.approx(next(flat), abs=1e-7)


@settings(max_examples=10)
@given(seeds)
def test_row_order_changes_nothing(seed):
    study = random_study(seed)
    assert_same_figures(study, [table.sample(frac=1, random_state=1) for table in study])


@settings(max_examples=10)
@given(seeds)
def test_renaming_ids_and_groups_changes_nothing(seed):
    study = random_study(seed)
    renamed = [
        table.assign(**{name: table[name].str[::-1] for name in ("id", "group") if name in table})
        for table in study
    ]
    assert_same_figures(study, renamed)


@settings(max_examples=10)
@given(seeds)
def test_exchanging_a_with_b_changes_nothing(seed):
    table, rows, labels = study = random_study(seed)
    other_side = {
        f"{name}_{side}": f"{name}_{EXCHANGE[side]}"
        for name in ("answer", "generator")
        for side in "ab"
    }
    assert_same_figures(
        study, (table.rename(columns=other_side), rows.replace(EXCHANGE), labels.replace(EXCHANGE))
    )
