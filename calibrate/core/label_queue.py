"""A labelling queue: which items of a pool are labelled, in what order, and when to decide."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Self

from pydantic import BaseModel, ConfigDict

from calibrate.core.errors import InputError
from calibrate.core.messages import msg
from calibrate.core.text_files import reading, write_text

if TYPE_CHECKING:
    from calibrate.core.arrays import Flags, Ints

QUEUE_FORMAT = 2
"""A queue of one criterion is still written as 1, which every release reads."""
MARK_PATTERN = "(planned|between)-[0-9a-f]{10}"
"""A queue's name, which marks its labels in a column `queue`."""
BETWEEN_MARK = "between-"
SKIP = "skip"
"""In place of a label: the rater saw the item and could not say."""


class Between(BaseModel):
    """Two judges, or two rounds. The queue holds only items on which they differ."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    a: str
    b: str
    earlier: dict[str, list[list[int]]] | None = None
    """For rounds: each judge's verdicts on the pool in round `a`, as codes of items x calls."""

    @property
    def judges(self) -> list[str]:
        return [self.a, self.b] if self.earlier is None else list(self.earlier)


class LabelQueue(BaseModel):
    """The items to label, in order. `label_queue` draws one, and labels never change it.

    `ids` runs to the last look. `looks` are the label counts at which a decision is given, and
    `size` is the one that was planned for.

    Examples:
        >>> import pandas as pd
        >>> logs = pd.DataFrame({"id": range(900), "gpt": ["pass", "pass", "fail"] * 300})
        >>> calibrate.label_queue(logs, judge="gpt", size=100).save("queue.json")
        >>> calibrate.LabelQueue.load("queue.json").looks
        [50, 75, 100, 150, 200]
    """

    model_config = ConfigDict(frozen=True, defer_build=True)

    size: int
    seed: int
    looks: list[int]
    alphas: list[float]
    """Of each look, for one try. More tries scale them down together."""
    candidates: list[str]
    tested: list[str]
    """A fingerprint of each judge that could be certified when the queue was drawn."""
    one_stratum: Literal["low_agreement", "nothing_to_divide_by", "too_few_labels"] | None
    """Why it is a plain random sample, if it is."""
    ids: list[str]
    pool: list[str]
    strata: list[int]
    """For each item of the pool. With `between`, 1 where the two differ and otherwise 0."""
    between: Between | None = None
    also_tested: list[list[str]] = []
    """As `tested`, for each further criterion that it serves."""

    @property
    def name(self) -> str:
        """It follows from the content, so an edited or redrawn queue has another."""
        content = json.dumps(self.model_dump(exclude_unset=True), sort_keys=True)
        digest = sha256(content.encode()).hexdigest()
        return self.pair_mark + digest[:5] if self.between else f"planned-{digest[:10]}"

    @property
    def pair_mark(self) -> str:
        """How the name begins of every `between` queue of the same two sides."""
        rounds = self.between and self.between.earlier and sorted([self.between.a, self.between.b])
        sides = json.dumps([sorted(self.tested), rounds])
        return BETWEEN_MARK + sha256(sides.encode()).hexdigest()[:5]

    def save(self, path: str | PathLike[str]) -> None:
        """Write it as JSON, to be kept with the labels.

        Args:
            path: The file. It is refused if it holds another queue.
        """
        file = Path(path).expanduser()
        if file.exists() and LabelQueue.load(file) != self:
            raise InputError(
                msg(
                    "{path} holds another queue, which its labels need. Name a new file.", path=path
                )
            )
        version = QUEUE_FORMAT if self.also_tested else 1
        content = {"format": version, "name": self.name, **self.model_dump(exclude_unset=True)}
        lines = (f'"{key}": {json.dumps(v, ensure_ascii=False)}' for key, v in content.items())
        write_text(file, "{\n" + ",\n".join(lines) + "\n}\n")

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """Open a queue that `save` or a study wrote.

        Args:
            path: The file.
        """
        file = Path(path).expanduser()
        with reading(file):
            stored = file.read_bytes()
        try:
            content = json.loads(stored)
            too_new = content["format"] > QUEUE_FORMAT
            if not too_new and (queue := cls.model_validate(content)).name == content["name"]:
                return queue
        except (ValueError, LookupError, TypeError):
            too_new = False
        if too_new:
            raise InputError(
                msg("{path}: this queue is from a newer release. Upgrade calibrate.", path=path)
            )
        raise InputError(
            msg(
                "{path}: this queue was edited or damaged, or was not written by calibrate. "
                "Restore it from version control.",
                path=path,
            )
        )

    def __repr__(self) -> str:
        return f"LabelQueue(pool={len(self.pool)}, looks={self.looks})"

    __str__ = __repr__


@dataclass(frozen=True)
class Look:
    """How far a queue has been labelled."""

    queue: LabelQueue
    count: int
    """The labels at the last completed look; 0 before the first."""
    missing: tuple[str, ...]
    """The ids that the next look still waits for."""
    pool_slices: Sequence["Flags"] = ()
    pool_verdicts: Sequence["Ints"] = ()
    """What is known of the unlabelled items, for `SamplingDesign.stratified`."""
    later: tuple[str, ...] = ()
    """The ids that only the looks after the next wait for."""

    @property
    def ids(self) -> list[str]:
        """The test items."""
        return self.queue.ids[: self.count]

    @property
    def next_count(self) -> int | None:
        return next((count for count in self.queue.looks if count > self.count), None)
