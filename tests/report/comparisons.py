"""Results to compare."""

import pandas as pd

import calibrate
from tests.analysis.studies import balanced, samples, verdicts, wrong_on_every

OLD, NEW = (f"claude[model=anthropic/sonnet,scale=binary,repeats={n}]" for n in (1, 2))


def in_both_orders(names=("old", "new"), items=60):
    """By an item's place in each ten: 0 and 1 fixed, 2 partly fixed, 3 broken, 4 made worse."""
    wrong_calls = dict(zip(names, ({0: 2, 1: 1, 2: 2, 4: 1}, {2: 1, 3: 1, 4: 2}), strict=True))
    table = pd.DataFrame(
        {
            "id": f"p{row}",
            "question": f"PRIVATE question {row} about {'退货' if row < 20 else 'billing'}",
            "answer_a": "PRIVATE one",
            "answer_b": "PRIVATE two",
            "label": "ab"[row // 10 % 2],
            "topic": "returns" if row < 20 else "billing and fees",
        }
        for row in range(items)
    )
    calls = pd.DataFrame(
        {
            "id": f"p{row}",
            "judge": name,
            "order": order,
            "verdict": "ab"[(row // 10 + (place < wrong.get(row % 10, 0))) % 2],
            "explanation": f"PRIVATE reason {side}-{order}-{row}.",
        }
        for side, (name, wrong) in enumerate(wrong_calls.items())
        for row in range(items)
        for place, order in enumerate(("ba", "ab"))
    )
    return calibrate.certify(table, verdicts=calls, slices=["topic"])


def grid(wrong_every):
    """A judge for each (model, rubric, reasoning_first), wrong on every so many items."""
    labels = balanced(300)
    table = pd.concat(
        verdicts(
            wrong_on_every(labels, step),
            f"{model}-{rubric}-{first}",
            model=model,
            rubric=rubric,
            reasoning_first=first,
        )
        for (model, rubric, first), step in wrong_every.items()
    )
    return calibrate.certify(samples(labels), verdicts=table)
