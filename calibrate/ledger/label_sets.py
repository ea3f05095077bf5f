"""Whether two sets of labels are about the same items, and answer the same question."""

from collections import Counter
from collections.abc import Hashable, Sequence

from calibrate.ledger.entries import LabelSet, Question, key_of

KEPT_ITEMS = 500
"""A set's items are in the order of a hash, so its first ones are a random sample of it."""

_SAME_LABELS_KAPPA = 0.8
_COPIED_LABELS_KAPPA = 0.95
"""Two questions that stand side by side may well be alike. Beyond this, one is a copy."""

Shared = list[tuple[int, int]]
"""The places of the same items in two sets."""


def shortened(labels: LabelSet) -> LabelSet:
    """What a ledger keeps of a set."""
    columns = {name: hashes[:KEPT_ITEMS] for name, hashes in labels.columns.items()}
    kept = {"labels": labels.labels[:KEPT_ITEMS], "votes": labels.votes[:KEPT_ITEMS]}
    return labels.model_copy(update={"columns": columns, **kept})


def shared_items(then: LabelSet, now: LabelSet) -> Shared:
    """Items are the same if the text that both sets have is; with no such text, if the ids are."""
    names = [name for name in then.columns if name in now.columns and name != "id"] or ["id"]
    old, new = (list(zip(*(s.columns[name] for name in names), strict=True)) for s in (then, now))
    by_text = {text: place for place, text in enumerate(new)}
    # Where texts repeat, as questions do without their answers, the id tells them apart.
    by_id = {each: place for place, each in enumerate(zip(new, now.columns["id"], strict=True))}
    return [
        (place, by_id.get((text, item), by_text[text]))
        for place, (text, item) in enumerate(zip(old, then.columns["id"], strict=True))
        if text in by_text
    ]


def same_question(then: LabelSet, now: LabelSet, shared: Shared) -> bool:
    """By name, or else by the labels, so that renaming a column or a file changes nothing."""
    old, new = then.question, now.question
    if old is None or new is None:
        return True
    least = _SAME_LABELS_KAPPA
    if old.criterion and new.criterion:
        if old.criterion == new.criterion:
            return True
        if not shared:
            return False
        least = _COPIED_LABELS_KAPPA if _side_by_side(old, new) else least
    elif not shared or _same_column(old, new):
        return True
    return alike([then.labels[a] for a, _ in shared], [now.labels[b] for _, b in shared], least)


def same_votes(then: LabelSet, now: LabelSet, shared: Shared) -> bool:
    """Whether no item that two sets of a queue share has been labelled otherwise since."""
    old, new = (then.votes, now.votes) if then.votes else (then.labels, now.labels)
    return all(old[a] == new[b] for a, b in shared)


def _same_column(old: Question, new: Question) -> bool:
    """A file of unnamed labels gets a name once labels that record their criterion join it."""
    return old.file == new.file and all(q.recorded or not q.criterion for q in (old, new))


def _side_by_side(old: Question, new: Question) -> bool:
    """Two columns of one table, unless one is named like a revision of the other."""
    first, second = str(old.criterion), str(new.criterion)
    together = key_of(first) in new.beside or key_of(second) in old.beside
    return together and first not in second and second not in first


def alike(
    old: Sequence[Hashable], new: Sequence[Hashable], kappa: float = _SAME_LABELS_KAPPA
) -> bool:
    """Whether two lists of labels are the same but for a few."""
    differ = sum(a != b for a, b in zip(old, new, strict=True))
    counts = Counter(new)
    by_chance = len(old) - sum(counts[label] for label in old) / len(old)
    return differ <= (1 - kappa) * by_chance
