"""The items on which a judge and the labels differ. If any `dev` item has one, only those."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from calibrate.core.arrays import Ints
from calibrate.core.packed_lists import unpacked
from calibrate.core.records import FAILURE_KINDS
from calibrate.metrics.calls import Calls, calls_by_judge
from calibrate.metrics.items import Items
from calibrate.results.findings import Findings
from calibrate.stats.shares import FAILED

KINDS = ("higher", "lower", "failure")
"""A verdict above the label on the scale (for pairs, toward `a`), one below it, or none."""


@dataclass(frozen=True)
class Misses:
    """One judge's disagreements."""

    judge: str
    at: Ints
    """Positions among the readable items, rising."""
    calls: Calls
    """Its calls on those items, the ones that agree included."""
    kinds: Ints
    """For each of those calls, a position in `KINDS`, or -1 where it agrees."""


def find_misses(findings: Findings) -> dict[str, Misses]:
    """A verdict that matches either side of an even split among raters is no disagreement."""
    items, found = findings.labelled.readable, {}
    ids = findings.dataset.samples["id"].iloc[items.rows]
    reference = items.human @ np.arange(items.human.shape[1])
    for judge, on_samples in calls_by_judge(findings.dataset, findings.verdicts):
        codes = on_samples.codes[items.rows]
        agrees = np.take_along_axis(items.human, np.maximum(codes, 0), axis=1) > 0
        kinds = np.where(agrees, -1, codes < reference[:, None])
        kinds = np.where(codes == FAILED, KINDS.index("failure"), kinds).astype(np.int8)
        if judge.stopped_after is not None:
            kinds[~ids.isin(judge.stopped_after).to_numpy(dtype=bool)] = -1
        if findings.labelled.dev is not None and not _was_asked(on_samples, items):
            kinds[:] = -1
        at = np.flatnonzero((kinds >= 0).any(axis=1))
        found[judge.name] = Misses(judge.name, at, on_samples.take(items.rows[at]), kinds[at])
    return found


def _was_asked(calls: Calls, items: Items) -> bool:
    return calls.table_rows is None or bool((calls.table_rows[items.rows] >= 0).any())


def in_fair_order(misses: Sequence[Misses], items: int) -> Ints:
    """Every disputed item, so ordered that any cut is fair to each judge and each kind."""
    judges_wrong = np.zeros(items, dtype=int)
    for each in misses:
        judges_wrong[each.at] += 1
    turn = np.full(items, np.inf)
    for place, each in enumerate(misses):
        for kind in range(len(KINDS)):
            queue = each.at[(each.kinds == kind).any(axis=1)]
            queue = queue[np.argsort(-judges_wrong[queue], kind="stable")]
            turn[queue] = np.minimum(turn[queue], np.arange(len(queue)) * len(misses) + place)
    return np.argsort(turn, kind="stable")[: np.count_nonzero(judges_wrong)]


def reference_labels(items: Items, at: Ints) -> list[tuple[str, ...]]:
    """Each item's reference label; several where the raters split evenly."""
    labels = items.scale.labels
    return [tuple(labels[code] for code in np.flatnonzero(row)) for row in items.human[at]]


def call_rows(findings: Findings, misses: Misses, among: Ints) -> dict[str, Iterable[object]]:
    """Columns with a row for each of a judge's calls on its disputed items that are in `among`."""
    kept = np.flatnonzero(np.isin(misses.at, among))
    calls, width = misses.calls.take(kept), misses.kinds.shape[1]
    assert calls.table_rows is not None
    assert calls.failures is not None
    table, table_rows = findings.verdicts.table, calls.table_rows.ravel()

    def column(name: str) -> list[object]:
        taken = pd.Series(table[name].array.take(table_rows, allow_fill=True), dtype=object)
        return taken.where(taken.notna(), None).tolist()

    return {
        "at": np.repeat(misses.at[kept], width),
        "judge": np.full(len(table_rows), misses.judge, dtype=object),
        "order": np.tile(np.where(calls.swapped, "ba", "ab"), len(kept)),
        "kind": np.array([*KINDS, None])[misses.kinds[kept].ravel()],
        "verdict": np.array([*findings.labelled.test.scale.labels, None])[calls.codes.ravel()],
        "failure": np.array([*FAILURE_KINDS, None])[calls.failures.ravel()],
        "written": column("verdict"),
        **{name: column(name) for name in ("score", "confidence", "explanation", "details")},
    }


def parts_of(details: str | None) -> Iterator[tuple[str, str]]:
    """The text and verdict of each claim or passage. A recorded table may hold anything here."""
    try:
        yield from [(str(p["text"]), str(p["verdict"])) for p in json.loads(details or "")["parts"]]
    except (ValueError, LookupError, TypeError, RecursionError):
        return


def disagreement_frame(findings: Findings, judges: list[str]) -> pd.DataFrame:
    """A row for each call that differs from the label, with its sample."""
    items, misses = findings.labelled.readable, find_misses(findings)
    calls = pd.concat(
        pd.DataFrame(call_rows(findings, misses[name], misses[name].at)) for name in judges
    )
    calls = calls[calls["kind"].notna()].reset_index(drop=True)
    at = calls["at"].to_numpy(dtype=int)
    samples = unpacked(findings.dataset.samples.iloc[items.rows[at]]).reset_index(drop=True)
    calls["id"] = samples["id"]
    calls["label"] = ["/".join(labels) for labels in reference_labels(items, at)]
    own = ["id", "judge", "label", "verdict", "order", "failure", "score", "confidence"]
    calls = calls[[*own, "explanation", "details"]].astype({"score": float, "confidence": float})
    return calls.join(samples[samples.columns.difference(list(calls.columns), sort=False)])
