"""The disagreements as the page lists them, within a budget of bytes."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from operator import itemgetter

import numpy as np
from markupsafe import Markup

from calibrate.core.arrays import Ints
from calibrate.core.packed_lists import unpacked
from calibrate.report.disagreements import (
    Misses,
    call_rows,
    find_misses,
    in_fair_order,
    parts_of,
    reference_labels,
)
from calibrate.report.html.render import render
from calibrate.report.wording import order_words
from calibrate.results.findings import Findings

MAX_ITEMS = 1000
MAX_BYTES = 5_000_000

TEXT_COLUMNS = ("question", "answer", "answer_a", "answer_b", "reference")
PASSAGE_COLUMNS = ("contexts", "contexts_a", "contexts_b")


@dataclass(frozen=True)
class Listing:
    items: list[Markup]
    total: int
    """The disputed items, listed or not."""
    disputed: dict[str, int]
    """Each judge's disputed items, listed or not."""

    @property
    def choices(self) -> list[tuple[int, str]]:
        """For the filter by judge."""
        return [(at, f"{name} ({n:,})") for at, (name, n) in enumerate(self.disputed.items())]


@dataclass(frozen=True)
class _Calls:
    """One judge's calls on an item. Those with the same order and outcome are shown once."""

    number: int
    name: str
    both_orders: bool
    first: dict[object, Mapping[str, object]] = field(default_factory=dict)
    times: Counter[object] = field(default_factory=Counter)


def list_disagreements(
    findings: Findings, judges: Sequence[str], language: str, text: bool
) -> Listing:
    """`judges` are best first, and the best have first claim on the room."""
    items, found = findings.labelled.readable, find_misses(findings)
    misses = [found[name] for name in judges]
    order = in_fair_order(misses, len(items))
    chosen = order[:MAX_ITEMS]
    samples = unpacked(findings.dataset.samples.iloc[items.rows[chosen]])
    samples = samples.astype(object).where(samples.notna(), None)
    ratings = _ratings(findings, list(samples["id"]))
    verdicts = _verdicts(findings, misses, chosen)
    listed: list[tuple[int, Markup]] = []
    room = MAX_BYTES
    for at, sample, reference in zip(
        chosen, samples.to_dict("records"), reference_labels(items, chosen), strict=True
    ):
        html = render(
            "report/item.html",
            language,
            id=sample["id"],
            sample=sample if text else None,
            reference=reference,
            ratings=ratings[sample["id"]],
            verdicts=verdicts[at],
            judges=len(judges),
            parts_of=parts_of,
            order_words=order_words(pairwise=items.pairwise),
        )
        room -= len(html.encode(errors="replace"))
        if room < 0:
            break
        listed.append((len(verdicts[at]), Markup(html)))
    listed.sort(key=lambda pair: -pair[0])
    totals = {each.judge: len(each.at) for each in misses}
    return Listing([html for _, html in listed], len(order), totals)


def _ratings(findings: Findings, ids: list[str]) -> Mapping[str, list[tuple[str, str]]]:
    labels, ratings = findings.dataset.labels, defaultdict(list)
    theirs = labels.loc[labels["id"].isin(ids), ["id", "rater", "label"]]
    for item, rater, label in theirs.itertuples(index=False):
        ratings[item].append((rater, label))
    return ratings


def _verdicts(
    findings: Findings, misses: Sequence[Misses], chosen: Ints
) -> Mapping[int, list[_Calls]]:
    """For each item, the judges that differ."""
    by_item = defaultdict(list)
    for number, each in enumerate(misses):
        both_orders = len(np.unique(each.calls.swapped)) > 1
        columns = call_rows(findings, each, chosen)
        rows = zip(*columns.values(), strict=True)
        calls = (dict(zip(columns, row, strict=True)) for row in rows)
        for at, on_item in groupby(calls, itemgetter("at")):
            judge = _Calls(number, each.judge, both_orders)
            for call in on_item:
                outcome = call["order"], call["verdict"], call["failure"]
                judge.first.setdefault(outcome, call)
                judge.times[outcome] += 1
            by_item[at].append(judge)
    return by_item
