"""The kinds of line in a ledger. Each stands by itself, so their order means nothing."""

import json
import zlib
from base64 import b64decode, b64encode
from collections.abc import Sequence
from datetime import date
from hashlib import sha256
from typing import Annotated, Any, Literal

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, PlainSerializer, PlainValidator

LEDGER_FORMAT = 1
HASH_BYTES = 6
NO_LOOK = ""
"""The look of a try on dev items, which uses no error budget."""


def key_of(value: Any) -> str:
    """A short name for anything that JSON can hold."""
    return sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def _pack(hashes: Sequence[int]) -> str:
    return b64encode(zlib.compress(b"".join(h.to_bytes(HASH_BYTES) for h in hashes))).decode()


def _unpack(given: str | Sequence[int]) -> tuple[int, ...]:
    if not isinstance(given, str):
        return tuple(given)
    try:
        packed = zlib.decompress(b64decode(given))
    except zlib.error as error:
        raise ValueError(str(error)) from None
    starts = range(0, len(packed), HASH_BYTES)
    return tuple(int.from_bytes(packed[start : start + HASH_BYTES]) for start in starts)


Hashes = Annotated[tuple[int, ...], PlainValidator(_unpack), PlainSerializer(_pack)]
"""A number for each item of a `LabelSet`, in its order."""


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class Question(_Part):
    """What tells one question that people were asked from another."""

    criterion: str | None
    recorded: bool = False
    """Whether the labels themselves record the criterion. Otherwise it is their column's name."""
    file: str
    """A fingerprint of where the labels were read."""
    beside: tuple[str, ...] = ()
    """Fingerprints of the names of the samples' columns, where other questions may stand."""


class LabelSet(_Part):
    """Labelled items, as hashes. A ledger keeps those of a large set's first items only."""

    kind: Literal["labels"] = "labels"
    key: str
    items: int
    question: Question | None
    """None for a set from a reply store, which knew no questions."""
    by_text: str
    """A fingerprint of every label with its item's text."""
    by_id: str | None
    queue: str | None = None
    """The name of the labelling queue that chose the items."""
    includes: tuple[str, ...] = ()
    """The sets from a reply store that share an item with it."""
    labels: Hashes
    votes: Hashes = ()
    """With a queue: for each item, how its raters divided."""
    columns: dict[str, Hashes]


class StatedPolicy(_Part):
    kind: Literal["policy"] = "policy"
    key: str
    policy: dict[str, Any]


class Try(_Part):
    """One judge held against one set of labels."""

    kind: Literal["try"] = "try"
    at: AwareDatetime
    name: str
    judge: str
    """The same for every try of one judge, whatever its name."""
    label_set: str
    look: str
    """The same for every try on the same labels."""
    round: str = ""
    policy: str | None = None
    order: str | None = None
    """The same for every run that fixed the same candidates in the same order."""
    unlisted: int = 0
    """How many more judges the user said were tried, beyond those in the ledger."""
    settings: str | None = None
    all_verdicts: str | None = None
    verdicts: Hashes | None = None
    """With the two above, for a recorded judge only."""
    replies: Hashes = ()
    """What an asked judge said about each item; 0 where a call failed."""
    asking: str = ""
    """Set where it was asked again in the same round, as in a clone, and answered otherwise."""


class _Outcome(_Part):
    name: str
    on: date
    judge: str
    """See `withdrawal.judge_key`."""
    label_set: str | None
    at: AwareDatetime
    """When the judge was first held against these labels, which a rerun does not change."""
    round_began: AwareDatetime


class Issued(_Outcome):
    kind: Literal["certificate"] = "certificate"
    certificate: str


class Withdrawal(_Outcome):
    """A rejection or an alarm, which ends the judge's earlier certificates."""

    kind: Literal["withdrawal"] = "withdrawal"
    cause: Literal["rejection", "alarm"]
    round: str | None
    why: tuple[dict[str, str], ...]
    """Sentences, each by language."""
    failed: dict[str, float] = Field(default_factory=dict)
    """Of a rejection: for each failed gate, the kindest value that its interval allows."""
    on_sure_items: bool = True
    """Whether it also speaks against running on just the items that the judge is sure of."""
    certificates: tuple[str, ...] = ()
    """Of an alarm: the certificates of its baselines."""
    spared: tuple[str, ...] = ()
    """Of an alarm: the new result's own certificate."""


class RewriteCheck(_Part):
    """A rewritten rubric held against the old one, on dev items that took no part in writing it."""

    kind: Literal["rewrite"] = "rewrite"
    at: AwareDatetime
    name: str
    label_set: str
    key: str
    """The same for the same two judges, labels and verdicts."""
    number: int
    """Its place among the checks on these dev items, which sets its share of the error rate."""
    guidance: str = ""
    """A fingerprint of the new guidance, by which a judge that was given it is known."""


Entry = LabelSet | StatedPolicy | Try | Issued | Withdrawal | RewriteCheck


def identity(entry: Entry) -> str:
    """Equal for two lines that say the same thing, whenever each was written."""
    if isinstance(entry, LabelSet):
        return key_of([entry.kind, entry.key, entry.includes])
    unsaid = {"at", "round_began", "on", "name", "why", "verdicts", "replies"}
    return key_of(entry.model_dump(mode="json", exclude=unsaid))
