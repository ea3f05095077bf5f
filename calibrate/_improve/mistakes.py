"""A judge's errors with the raters' comments, grouped by cause. No model is needed for this."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import pdist, squareform

from calibrate._improve.dev_items import DevItems
from calibrate.core.messages import msg
from calibrate.metrics.judged import JudgedItems
from calibrate.rubrics.sentences import content_words
from calibrate.stats.shares import FAILED

KINDS = {
    "lenient": msg("The judge is more lenient than people"),
    "strict": msg("The judge is stricter than people"),
    "other_answer": msg("The judge prefers the other answer"),
    "missed_tie": msg("The judge picks a side where people see a tie"),
    "false_tie": msg("The judge sees a tie where people pick a side"),
    "unsteady": msg("The verdict changes with the order or on repeating"),
    "no_verdict": msg("The judge gave no verdict"),
}
_FARTHEST_ALIKE = 0.65
"""The cosine distance between the words of two comments, up to which they name one cause."""


@dataclass(frozen=True)
class Mistake:
    id: str
    label: str
    """Several are joined by `/` where the raters split evenly."""
    verdict: str | None
    order: str
    explanation: str | None
    comments: tuple[str, ...]
    """Of the raters who differ from the judge."""


@dataclass(frozen=True)
class Cause:
    kind: str
    """One of `KINDS`."""
    comment: str | None
    """The most typical comment, where several errors have like ones."""
    errors: tuple[Mistake, ...]


def find_causes(dev: DevItems, judged: JudgedItems, table: pd.DataFrame) -> list[Cause]:
    """Those with a shared comment first, and then the largest. `table` holds the verdicts."""
    by_kind = defaultdict(list)
    for kind, mistake in _mistakes(dev, judged, table):
        by_kind[kind].append(mistake)
    causes = [cause for kind, each in by_kind.items() for cause in _by_comment(kind, each)]
    return sorted(causes, key=lambda cause: (cause.comment is None, -len(cause.errors)))


def _mistakes(
    dev: DevItems, judged: JudgedItems, table: pd.DataFrame
) -> Iterator[tuple[str, Mistake]]:
    items, calls, labels = judged.items, judged.calls, judged.items.scale.labels
    assert calls.table_rows is not None
    agrees = np.take_along_axis(items.human, np.maximum(calls.codes, 0), axis=1) > 0
    wrong = ~agrees | (calls.codes == FAILED)
    comments = dev.comments()
    for at in np.flatnonzero(wrong.any(axis=1)):
        call, right = int(wrong[at].argmax()), np.flatnonzero(items.human[at])
        code, row = int(calls.codes[at, call]), calls.table_rows[at, call]
        if code == FAILED:
            kind = "no_verdict"
        elif (~wrong[at]).any():
            kind = "unsteady"
        elif not items.pairwise:
            kind = "lenient" if code > right[0] else "strict"
        elif labels[code] == "tie":
            kind = "false_tie"
        else:
            kind = "missed_tie" if labels[right[0]] == "tie" else "other_answer"
        item = dev.rows[items.rows[at]]["id"]
        explanation = table["explanation"].iloc[row] if row >= 0 else None
        yield (
            kind,
            Mistake(
                id=item,
                label="/".join(labels[each] for each in right),
                verdict=None if code == FAILED else labels[code],
                order="ba" if calls.swapped[call] else "ab",
                explanation=explanation if isinstance(explanation, str) else None,
                comments=tuple(text for said, text in comments[item] if said != code),
            ),
        )


def _by_comment(kind: str, mistakes: Sequence[Mistake]) -> Iterator[Cause]:
    words = {each: content_words(" ".join(each.comments)) for each in mistakes}
    worded = [each for each in mistakes if words[each]]
    grouped: set[Mistake] = set()
    if len(worded) > 1:
        counts = Counter(word for each in worded for word in words[each])
        # A word that most comments have, such as "answer", says little about the cause.
        weights = {word: np.log(1 + len(worded) / counts[word]) for word in sorted(counts)}
        vectors = [
            [weight * (w in words[each]) for w, weight in weights.items()] for each in worded
        ]
        distances = pdist(np.array(vectors), "cosine").clip(0).round(9)
        clusters = fcluster(linkage(distances, "average"), _FARTHEST_ALIKE, "distance")
        square = squareform(distances)
        for cluster in dict.fromkeys(clusters):
            if len(places := np.flatnonzero(clusters == cluster)) > 1:
                typical = worded[places[square[np.ix_(places, places)].sum(axis=1).argmin()]]
                members = tuple(worded[place] for place in places)
                grouped.update(members)
                yield Cause(kind, typical.comments[0], members)
    if rest := [each for each in mistakes if each not in grouped]:
        yield Cause(kind, None, tuple(sorted(rest, key=lambda each: not each.comments)))
