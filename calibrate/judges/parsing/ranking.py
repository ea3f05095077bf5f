"""Ranking measures from the relevance of each retrieved passage, best-ranked first."""

from collections.abc import Sequence
from math import log2

CUT_OFFS = (1, 3, 5, 10)


def ranking_measures(relevant: Sequence[bool]) -> dict[str, float]:
    """Precision at each cut-off that the list reaches, the reciprocal rank, and NDCG.

    NDCG is over the whole list, against the same passages in their best order (Järvelin and
    Kekäläinen, 2002). With nothing relevant, it and the reciprocal rank are 0.
    """
    ranks = [rank for rank, hit in enumerate(relevant, 1) if hit]
    gain = sum(1 / log2(rank + 1) for rank in ranks)
    best_gain = sum(1 / log2(rank + 1) for rank in range(1, len(ranks) + 1))
    return {
        **{f"precision@{k}": sum(relevant[:k]) / k for k in CUT_OFFS if k <= len(relevant)},
        "mrr": 1 / ranks[0] if ranks else 0.0,
        "ndcg": gain / best_gain if ranks else 0.0,
    }


def recall_measures(found: Sequence[bool], known: int) -> dict[str, float]:
    """The share of the `known` relevant passages that were found by each cut-off."""
    return {f"recall@{k}": sum(found[:k]) / known for k in CUT_OFFS}
