"""The items on which one judge does better than the other, with every call of both."""

from typing import Any

import numpy as np
import pandas as pd

from calibrate.core.arrays import Flags
from calibrate.core.packed_lists import unpacked
from calibrate.core.records import FAILURE_KINDS
from calibrate.metrics.judged import JudgedItems
from calibrate.results.findings import Findings

_RECORDED = {
    "written": "verdict",
    **{name: name for name in ("score", "confidence", "explanation", "details")},
}


def changed_items(
    findings: Findings, a: JudgedItems, b: JudgedItems, *, b_is_better: bool
) -> pd.DataFrame:
    """The items on which the one judge agrees with people more than the other does."""
    kept = (b.gated_agreement - a.gated_agreement) * (1 if b_is_better else -1) > 1e-9
    a, b = a.subset(kept), b.subset(kept)
    samples = unpacked(findings.dataset.samples.iloc[a.items.rows]).reset_index(drop=True)
    labels = np.array(a.items.scale.labels)
    columns: dict[str, Any] = {
        "id": samples["id"],
        "label": ["/".join(labels[row > 0]) for row in a.items.human],
    }
    last: dict[str, Any] = {}
    for letter, side, better in (("a", a, not b_is_better), ("b", b, b_is_better)):
        credit, right = _credit(side)
        calls = _calls(findings.verdicts.table, side, right)
        # One call stands for the item: the better judge's best, and the other's worst.
        telling = credit.argmax(axis=1) if better else credit.argmin(axis=1)
        for name in ("verdict", "order", "explanation"):
            said = [each[at][name] for each, at in zip(calls, telling, strict=True)]
            columns[f"{name}_{letter}"] = pd.Series(said, dtype="str")
        last[f"calls_{letter}"] = pd.Series(calls, dtype=object)
        if better:
            last["in_part"] = ~right.all(axis=1)
    own = samples.drop(columns=[*columns, *last], errors="ignore")
    return pd.DataFrame(columns).join(own).assign(**dict(sorted(last.items())))


def _credit(side: JudgedItems) -> tuple[np.ndarray, Flags]:
    """Each call's agreement with people, and whether no other verdict would have had more."""
    grades = np.arange(len(side.items.scale.labels))
    by_verdict = side.items.human @ (np.abs(grades[:, None] - grades) <= side.items.graded)
    credit = np.take_along_axis(np.pad(by_verdict, ((0, 0), (0, 1))), side.calls.codes, axis=1)
    return credit, credit >= by_verdict.max(axis=1, keepdims=True) - 1e-9


def _calls(table: pd.DataFrame, side: JudgedItems, right: Flags) -> list[list[dict[str, Any]]]:
    calls = side.calls
    assert calls.table_rows is not None
    assert calls.failures is not None
    items, width = calls.codes.shape
    rows = pd.DataFrame(
        {
            "order": np.tile(np.where(calls.swapped, "ba", "ab"), items),
            "verdict": np.array([*side.items.scale.labels, "failure"])[calls.codes.ravel()],
            "right": right.ravel(),
            "failure": np.array([*FAILURE_KINDS, None])[calls.failures.ravel()],
            **{
                name: table[column].array.take(calls.table_rows.ravel(), allow_fill=True)
                for name, column in _RECORDED.items()
            },
        }
    ).astype(object)
    flat: list[Any] = rows.where(rows.notna(), None).to_dict("records")
    return [flat[start : start + width] for start in range(0, len(flat), width)]
