"""The words that pages, charts and the terminal share."""

import json

from calibrate.core.messages import Message, capitalized, msg, msg_in
from calibrate.core.records import FAILURE_WORDS
from calibrate.metrics.registry import metric_named, title

_STATUSES = {
    "certified": ("✓", msg("certified")),
    "rejected": ("✗", msg("rejected")),
    "inconclusive": ("?", msg("inconclusive")),
    "stopped": ("✗", msg("stopped")),
    "measured": ("–", msg("measured only")),
    "expired": ("!", msg("expired")),
    "withdrawn": ("✗", msg("withdrawn")),
    "passed": ("✓", msg("passed")),
    "failed": ("✗", msg("failed")),
    "unmeasured": ("!", msg("not measured")),
    "not_applicable": ("–", msg("does not apply")),
    "waived": ("–", msg("waived")),
}
_LABELS = {
    "pass": msg("pass"),
    "fail": msg("fail"),
    "a": msg("A"),
    "b": msg("B"),
    "tie": msg("tie"),
    "failure": msg("no verdict"),
    **FAILURE_WORDS,
    "supported": msg("supported"),
    "contradicted": msg("contradicted"),
    "not_mentioned": msg("not mentioned"),
    "relevant": msg("relevant"),
    "not_relevant": msg("not relevant"),
}


def before_another(sentence: str) -> Message:
    """A sentence with the space, if the language has one, that parts it from the next."""
    return msg_in("a sentence before another", "{sentence} ", sentence=sentence)


def heading(metric: str) -> Message:
    """A metric's name at the start of a line."""
    return capitalized(title(metric))


def by_its_probe(gate: str) -> Message:
    return msg(
        "The gate on {name} is decided by the {probe} probe, and shows the probe's figure.",
        name=title(gate),
        probe=metric_named(gate).probe,
    )


def status_word(status: str) -> str:
    """A judge's decision or a gate's status."""
    return _STATUSES[status][1]


def status_mark(status: str) -> str:
    """The sign that tells a status without colour."""
    return _STATUSES[status][0]


def label_word(label: str) -> str:
    """A label, a kind of failure or a verdict on a claim. Grades stay as they are."""
    return _LABELS.get(label, label)


def order_words(*, pairwise: bool) -> dict[str, Message]:
    """How a call in each order showed its item."""
    if pairwise:
        return {"ab": msg("A shown first"), "ba": msg("B shown first")}
    return {"ab": msg("passages in order"), "ba": msg("passages reversed")}


def money(amount: float) -> str:
    """A price, in whatever currency the judge's prices were given."""
    return f"{amount:.2g}" if 0 < amount < 0.1 else f"{amount:,.2f}"


def setting(value: object) -> str:
    """A setting's value as a study file would have it."""
    return json.dumps(value) if value is None or isinstance(value, bool) else str(value)
