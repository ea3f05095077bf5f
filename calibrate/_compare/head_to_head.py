"""Two judges side by side on the same items."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from calibrate.core.arrays import Flags
from calibrate.core.intervals import Interval, Undefined, advantage, side_of, tidy
from calibrate.core.messages import Message, Phrase, msg
from calibrate.design.sampling import SamplingDesign
from calibrate.metrics.items import Labelled, labelled_items
from calibrate.metrics.judged import JudgedItems
from calibrate.metrics.labels_needed import fewest_that_pass
from calibrate.metrics.measures import comparable
from calibrate.metrics.registry import is_bias
from calibrate.results.findings import Findings
from calibrate.stats.bounds import Evidence
from calibrate.stats.differences import difference
from calibrate.stats.measurement import Measurement
from calibrate.stats.paired_means import paired_mean

_ONE_SIDE = Undefined(msg("it was measured on one side only"))


@dataclass(frozen=True)
class Change:
    """One figure on two sides, and the first minus the second."""

    first: float | None
    second: float | None
    difference: Interval | Undefined


@dataclass(frozen=True)
class HeadToHead:
    """Judge `a` against judge `b`, on the test items that both saw."""

    a: JudgedItems
    b: JudgedItems
    changes: Mapping[str, Change]
    labels_needed: int | None
    fixed: pd.DataFrame
    """The readable items on which `b` agrees with people more than `a` does."""
    broken: pd.DataFrame
    listed_from: str
    warnings: tuple[str, ...]

    @property
    def winner(self) -> str | None:
        lead = side_of(self.changes["agreement"].difference)
        return (None, self.a.judge.name, self.b.judge.name)[lead]

    def clearly_worse(self) -> dict[str, list[str]]:
        """For each judge, the figures in which it is clearly behind the other."""
        return {
            side.judge.name: [
                name for name, each in self.changes.items() if advantage(each.difference) == behind
            ]
            for side, behind in ((self.a, -1), (self.b, 1))
        }

    def cost(self) -> dict[str, float | None]:
        """Of 1,000 verdicts, at list prices."""
        a, b = (side.judge.cost_per_1000 for side in (self.a, self.b))
        return {"a": a, "b": b, "difference": None if a is None or b is None else tidy(a - b)}


def head_to_head(findings: Findings, first: str, second: str) -> HeadToHead:
    """Every difference, with a two-sided interval at the policy's confidence."""
    labelled = labelled_items(findings.dataset)
    alpha = (1 - findings.summary["policy"]["confidence"]) / 2
    on_test = findings.judged_on(labelled.test, {first, second})
    readable = on_test if labelled.dev is None else findings.judged_on(labelled.dev, on_test)
    seen = on_test[first].seen & on_test[second].seen
    a, b = on_test[first].subset(seen), on_test[second].subset(seen)
    ours, theirs, design = comparable(a), comparable(b), a.items.design
    lead = paired_mean(a.agreement - b.agreement, design)
    changes = {
        name: change_in(name, ours.get(name), theirs.get(name), design, alpha)
        for name in ours | theirs
        if name != "agreement"
    }
    agreement = Change(
        ours["agreement"].estimate(design),
        theirs["agreement"].estimate(design),
        lead.interval(alpha),
    )
    gain = readable[second].agreement - readable[first].agreement
    return HeadToHead(
        a,
        b,
        {"agreement": agreement, **changes},
        _labels_needed(lead, len(a.items), alpha),
        _listed(findings, readable[first], readable[second], gain > 1e-9, b_is_better=True),
        _listed(findings, readable[first], readable[second], gain < -1e-9, b_is_better=False),
        "test" if labelled.dev is None else "dev",
        tuple(_warnings(findings, labelled, a, b)),
    )


def change_in(
    metric: str,
    first: Measurement | None,
    second: Measurement | None,
    design: SamplingDesign,
    alpha: float,
) -> Change:
    """The difference in a figure that either side may lack."""
    one, other = (None if side is None else side.estimate(design) for side in (first, second))
    if first is None or second is None:
        return Change(one, other, _ONE_SIDE)
    return Change(one, other, difference(first, second, design, alpha, signed=is_bias(metric)))


def _labels_needed(lead: Evidence, items: int, alpha: float) -> int | None:
    def settled(total: int) -> bool:
        return side_of(lead.interval(alpha, total / items)) != 0

    total = None if settled(items) else fewest_that_pass(settled, items + 1)
    return None if total is None else total - items


def _listed(
    findings: Findings, a: JudgedItems, b: JudgedItems, kept: Flags, *, b_is_better: bool
) -> pd.DataFrame:
    a, b = a.subset(kept), b.subset(kept)
    samples = findings.dataset.samples.iloc[a.items.rows].reset_index(drop=True)
    labels = np.array(a.items.scale.labels)
    columns: dict[str, Any] = {
        "id": samples["id"],
        "label": ["/".join(labels[row > 0]) for row in a.items.human],
    }
    for letter, side, better in (("a", a, not b_is_better), ("b", b, b_is_better)):
        shown = _telling_call(findings.verdicts.table, side, better)
        columns |= {f"{name}_{letter}": values for name, values in shown.items()}
    return pd.DataFrame(columns).join(samples.drop(columns=list(columns), errors="ignore"))


def _telling_call(table: pd.DataFrame, side: JudgedItems, better: bool) -> dict[str, Any]:
    """Of an item's calls, one that the better judge got right, or that the worse one got wrong."""
    calls, each = side.calls, np.arange(len(side.items))
    assert calls.table_rows is not None
    credit = np.take_along_axis(np.pad(side.items.human, ((0, 0), (0, 1))), calls.codes, axis=1)
    call = credit.argmax(axis=1) if better else credit.argmin(axis=1)
    return {
        "verdict": np.array([*side.items.scale.labels, "failure"])[calls.codes[each, call]],
        "order": np.where(calls.swapped[call], "ba", "ab"),
        "explanation": table["explanation"].array.take(
            calls.table_rows[each, call], allow_fill=True
        ),
    }


def _warnings(
    findings: Findings, labelled: Labelled, a: JudgedItems, b: JudgedItems
) -> Iterator[Message]:
    if len(a.items) < len(labelled.test):
        yield Phrase(
            f"A judge was stopped early, so this rests on {len(a.items):,} of the "
            f"{len(labelled.test):,} items.",
            f"有评判器被提前停止，因此只比较了 {len(labelled.test):,} 条样本中的 "
            f"{len(a.items):,} 条。",
        )
    for side in (a, b):
        if failed := sum(side.calls.failure_counts().values()):
            name, calls = side.judge.name, side.calls.codes.size
            yield msg(
                "{name} gave no verdict in {failed:,} of {calls:,} calls; each counts against it.",
                name=name,
                failed=failed,
                calls=calls,
            )
    if (judges := len(findings.verdicts.judges)) > 2:
        yield msg(
            "These intervals are for one planned comparison. If you picked these two from the "
            "{judges} judges by their figures, a narrow win may be luck.",
            judges=judges,
        )
