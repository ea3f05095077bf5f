"""Damage to a sample that people passed. It depends on the samples' text alone.

Nothing is planted where it might be no fault: a sentence is changed only if the source plainly
holds it, and what takes its place must be absent from the item.
"""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from hashlib import blake2b
from random import Random
from typing import Any

from calibrate.rubrics.planted.names import with_other_name
from calibrate.rubrics.planted.negations import negated
from calibrate.rubrics.planted.numbers import with_other_number
from calibrate.rubrics.samples import Sample, text_of, texts_of
from calibrate.rubrics.sentences import (
    content_words,
    is_chinese,
    sentences_of,
    without_citations,
)

PLANTED_FORMAT = 2
"""Raised whenever a fault changes."""

_EDITS = {"number": with_other_number, "negation": negated, "entity": with_other_name}
_HELD = 0.6
"""The share of a sentence's words in the source from which the source is taken to hold it."""
_FOREIGN = 1 / 3
"""And the share under which it cannot."""
_NEIGHBOURS = 25
_CODE_BLOCK = re.compile(r"(```|~~~).*?(?:\1|\Z)", re.DOTALL)
_LIST_MARK = re.compile(r"^(?:[-*+•>]+ +|\d{1,2}\. +|\d{1,2}[、)）] *)")
_NO_STATEMENT = re.compile(
    r"[?？:：]\W*$|^[#|]|\b(?:I|[Ss]orry|documents?|passages?)\b|抱歉|我|资料|文档|段落"
)
_UNTOUCHED = re.compile(r"`[^`]*`|https?://\S+|\S+@\S+|[\[【][\d,，、 –-]+[\]】]")


@dataclass(frozen=True)
class Fault:
    """What was done to a sample. The verdict table keeps it in `details`."""

    was: str = ""
    """The sentence that was changed; empty if `now` was added at the end."""
    now: str = ""
    passages_of: str | None = None
    """The id of the item whose passages took the place of the sample's."""
    format: int = PLANTED_FORMAT

    def in_answer(self, answer: str) -> str:
        if self.was or not self.now:
            return answer.replace(self.was, self.now, 1)
        gap = "\n\n" if "\n" in answer.strip() else "" if is_chinese(answer) else " "
        return answer.rstrip() + gap + self.now

    def to_details(self) -> dict[str, Any]:
        return {"planted": asdict(self)}

    @classmethod
    def from_details(cls, details: object) -> "Fault | None":
        """A recorded table may hold anything under this column's name."""
        try:
            given = json.loads(str(details))["planted"]
            donor = given["passages_of"] and str(given["passages_of"])
            return cls(str(given["was"]), str(given["now"]), donor, int(given["format"]))
        except (ValueError, LookupError, TypeError):
            return None


class Passed(dict[str, Any]):
    """A sample that people passed. Its type is its only mark, so no judge can see the label."""

    neighbours: Sequence["Passed"] = ()
    """The samples from which it may take a sentence or passages."""

    def damaged(self, kind: str, source: str) -> tuple[Fault, Sample] | None:
        """`source` is the column to which the answer is held. None if the kind does not apply."""
        if (kind, source) not in self._made:
            self._made[kind, source] = next(self._faults(kind, source), None)
        if (fault := self._made[kind, source]) is None:
            return None
        if fault.passages_of is None:
            return fault, {**self, "answer": fault.in_answer(text_of(self, "answer"))}
        other = next(each for each in self.neighbours if str(each["id"]) == fault.passages_of)
        return fault, {**self, "contexts": texts_of(other, "contexts")}

    @cached_property
    def seed(self) -> bytes:
        texts = (text_of(self, name) for name in ("question", "answer"))
        return blake2b("\n".join(texts).encode(errors="replace")).digest()

    @cached_property
    def _made(self) -> dict[tuple[str, str], Fault | None]:
        return {}

    def _faults(self, kind: str, source: str) -> Iterator[Fault]:
        rng = Random(kind.encode() + self.seed)
        held = self._held_by(source)
        rng.shuffle(held)
        if kind in _EDITS:
            columns = ("contexts", "reference", "question", "earlier_turns", "answer")
            known = without_citations("\n".join(text_of(self, name) for name in columns))
            for sentence in held:
                edits = _EDITS[kind](sentence, text_of(self, source), known, rng)
                kept = _UNTOUCHED.findall(sentence)
                yield from (Fault(sentence, e) for e in edits if _UNTOUCHED.findall(e) == kept)
        elif kind == "addition" and held:
            words = content_words(text_of(self, "contexts") + "\n" + text_of(self, "reference"))
            for other in self._strangers():
                foreign = (s for s in other._held_by(source) if _share(s, words) < _FOREIGN)
                yield from (Fault(now=without_citations(s)) for s in foreign if _is_whole(s))
        elif kind == "passages" and held:
            for other in self._strangers():
                words = content_words(text_of(other, "contexts"))
                if words and any(_share(sentence, words) < _FOREIGN for sentence in held):
                    yield Fault(passages_of=str(other["id"]))

    def _held_by(self, source: str) -> list[str]:
        """The answer's statements, outside code, that are mostly in the source's words."""
        answer, words = text_of(self, "answer"), content_words(text_of(self, source))
        found = (_LIST_MARK.sub("", each) for each in sentences_of(_CODE_BLOCK.sub("\n", answer)))
        return [
            sentence
            for sentence in found
            if answer.count(sentence) == 1 and not _NO_STATEMENT.search(sentence)
            if len(content_words(sentence)) >= 3 and _share(sentence, words) >= _HELD
        ]

    def _strangers(self) -> Iterator["Passed"]:
        """The neighbours in its language that are about something else."""
        chinese = is_chinese(text_of(self, "answer"))
        for other in self.neighbours:
            pairs = ((text_of(self, name), text_of(other, name)) for name in ("group", "question"))
            related = any(ours and ours == theirs for ours, theirs in pairs)
            if not related and is_chinese(text_of(other, "answer")) == chinese:
                yield other


def as_passed(samples: Sequence[Sample]) -> list[Passed]:
    """Each is given neighbours among the others.

    Those follow it on a ring that is ordered by text, so the order of rows changes no fault, and
    a further sample changes few.
    """
    passed = [Passed(sample) for sample in samples]
    ring = sorted(passed, key=lambda sample: (sample.seed, str(sample["id"])))
    for place, sample in enumerate(ring):
        steps = range(1, min(len(ring), _NEIGHBOURS + 1))
        sample.neighbours = [ring[(place + step) % len(ring)] for step in steps]
    return passed


def _share(sentence: str, words: set[str]) -> float:
    own = content_words(without_citations(sentence))
    return len(own & words) / len(own) if own else 0.0


def _is_whole(sentence: str) -> bool:
    """Whether it reads as a claim in another answer, and not as a piece of a list."""
    is_plain = "*" not in sentence and not _UNTOUCHED.search(without_citations(sentence))
    return is_plain and without_citations(sentence).endswith((".", "。"))
