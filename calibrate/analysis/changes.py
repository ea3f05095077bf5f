"""What differs between two descriptions of a judge, a policy or the data, in plain words."""

import json
from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher
from typing import Any

import numpy as np
import pandas as pd

from calibrate.analysis.certificates import Tested
from calibrate.analysis.fingerprints import label_rows, labelled_samples, row_hashes, verdict_rows
from calibrate.records import Dataset, Findings

_SHORT_TEXT = 60
_CONTEXT = 20
_MOST_EDITS = 3
_MOST_IDS = 5
_OF_THE_RELEASE = ("prompt_format", "probe_format", "algorithm")


def differing(
    then: Mapping[str, Any], now: Mapping[str, Any], within: str = ""
) -> Iterator[tuple[str, Any, Any]]:
    """Each setting that differs, by its dotted name, with both values. Unset is None."""
    for key in dict.fromkeys([*then, *now]):
        old, new = then.get(key), now.get(key)
        if isinstance(old, Mapping) and isinstance(new, Mapping) and list(old) + list(new):
            inner = list(differing(old, new, f"{within}{key}."))
            # In a request body, a null is not the same as no field.
            yield from inner or ([(f"{within}{key}", old, new)] if old != new else [])
        elif old != new:
            yield f"{within}{key}", old, new


def setting_changes(then: Mapping[str, Any], now: Mapping[str, Any], whose: str) -> list[str]:
    """A sentence for each setting that differs."""
    as_stored = json.loads(json.dumps(dict(now)))
    return [
        f"{whose} {name} changed{_how(old, new)}"
        + (", with the release of calibrate." if name in _OF_THE_RELEASE else ".")
        for name, old, new in differing(then, as_stored)
    ]


def data_changes(then: Tested, now: Tested, items: "ChangedItems | None" = None) -> list[str]:
    """A sentence for each way in which the data differ from those that were tested."""
    labels = {"scale", "pass_at"}
    found = setting_changes(
        then.model_dump(include=labels), now.model_dump(include=labels), "The labels'"
    )
    if then.samples["id"] != now.samples["id"]:
        # Every other fingerprint covers the ids too, and would only repeat this.
        counts = f"there were {then.items:,}, and there are {now.items:,}"
        return [*found, f"The labelled items changed{items.ids() if items else ''}: {counts}."]
    if then.labels != now.labels:
        found.append(f"The human labels changed{items.labels() if items else ''}.")
    for column, old, new in differing(then.samples, now.samples):
        if old and new:
            found.append(f"The samples' {column} changed{items.column(column) if items else ''}.")
        else:
            found.append(f"The samples {'gained' if new else 'lost'} the column {column}.")
    if then.verdicts and now.verdicts and then.verdicts != now.verdicts:
        found.append(f"The recorded verdicts changed{items.verdicts() if items else ''}.")
    if then.own_answers and now.own_answers:
        found += setting_changes(then.own_answers, now.own_answers, "The judge's")
    return found


class ChangedItems:
    """Names the items that a change touched, which takes the earlier tables themselves."""

    def __init__(self, then: Findings, now: Dataset, table: pd.DataFrame | None, judge: str):
        self._then, self._now, self._table, self._judge = then, now, table, judge

    def ids(self) -> str:
        return self.column("id")

    def labels(self) -> str:
        return _touched(label_rows(self._then.dataset), label_rows(self._now))

    def column(self, name: str) -> str:
        columns = list(dict.fromkeys(["id", name]))
        return _touched(*(labelled_samples(d)[columns] for d in (self._then.dataset, self._now)))

    def verdicts(self) -> str:
        if self._table is None:
            return ""
        return _touched(
            verdict_rows(self._then.verdicts.table, self._judge, self._then.dataset),
            verdict_rows(self._table, self._judge, self._now),
        )


def _touched(then: pd.DataFrame, now: pd.DataFrame) -> str:
    hashes = np.concatenate([row_hashes(then), row_hashes(now)])
    _, first, kind = np.unique(hashes, return_index=True, return_inverse=True)
    balance = np.bincount(kind, np.repeat([1, -1], [len(then), len(now)]))
    every_id = pd.concat([then["id"].astype("str"), now["id"].astype("str")])
    ids = sorted(set(every_id.iloc[first[balance != 0]]))
    named = ", ".join(ids[:_MOST_IDS]) + (", ..." if len(ids) > _MOST_IDS else "")
    return f" on {len(ids):,} item{'s' * (len(ids) != 1)} ({named})"


def _how(old: Any, new: Any) -> str:
    before, after = _written(old), _written(new)
    if max(len(before), len(after)) <= _SHORT_TEXT or old is None or new is None:
        return f" from {_shortened(before)} to {_shortened(after)}"
    if isinstance(old, str) and isinstance(new, str):
        before, after = old, new
    groups = list(SequenceMatcher(None, before, after).get_grouped_opcodes(_CONTEXT))
    edits = [
        f"{_excerpt(before, group[0][1], group[-1][2])} is now "
        f"{_excerpt(after, group[0][3], group[-1][4])}"
        for group in groups[:_MOST_EDITS]
    ]
    more = len(groups) - len(edits)
    return ": " + "; ".join(edits) + (f"; and in {more} more place(s)" if more else "")


def _written(value: Any) -> str:
    return "unset" if value is None else json.dumps(value, ensure_ascii=False)


def _excerpt(text: str, start: int, end: int) -> str:
    return _written("..." * (start > 0) + _shortened(text[start:end]) + "..." * (end < len(text)))


def _shortened(text: str) -> str:
    half = 2 * _SHORT_TEXT
    return text if len(text) <= 2 * half else f"{text[:half]} ... {text[-half:]}"
