"""All the passages: the groups that they form, which are related, and the order of asking."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from hashlib import sha256

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from calibrate._generate.documents import Document
from calibrate.rubrics.sentences import content_words

ENOUGH_GROUPS = 30
_SHORTEST_CUT = 8
"""A document of no more passages than this is never divided."""
_RELATED = 0.05
"""The least cosine similarity of two passages that one question may span."""
_MOST_COUPLED = 2000
"""Groups are compared each with each, so only so many of them."""


@dataclass(frozen=True, eq=False)
class Passage:
    text: str
    document: Document
    group: str


class Corpus:
    def __init__(self, documents: Sequence[Document], seed: int) -> None:
        self.documents = documents
        self.divided: list[str] = []
        """The documents that make several groups."""
        self.passages = _in_turns(list(self._grouped()), seed)
        """Every group has a turn before any has another."""
        self._members: defaultdict[str, list[int]] = defaultdict(list)
        for place, passage in enumerate(self.passages):
            self._members[passage.group].append(place)
        self._words = TfidfVectorizer(analyzer=content_words)
        self._vectors = self._words.fit_transform(passage.text for passage in self.passages)

    def nearest(self, question: str, count: int) -> list[Passage]:
        """The passages that are likeliest to answer a question, by its words."""
        likeness = (self._vectors @ self._words.transform([question]).T).toarray().ravel()
        best = np.argsort(-likeness.round(9), kind="stable")[:count]
        return [self.passages[place] for place in best if likeness[place] > 0]

    def pairs(self, places: Iterable[int]) -> Iterator[tuple[Passage, Passage]]:
        """Each passage with the most related one in its own group or the one coupled with it."""
        partners, used = self._couples(), set[frozenset[int]]()
        for place in places:
            passage = self.passages[place]
            groups = (passage.group, *partners.get(passage.group, ()))
            others = [
                other
                for group in groups
                for other in self._members[group]
                if other != place and frozenset((place, other)) not in used
            ]
            if not others:
                continue
            likeness = (self._vectors[others] @ self._vectors[place].T).toarray().ravel().round(9)
            if likeness.max() >= _RELATED:
                other = others[int(likeness.argmax())]
                used.add(frozenset((place, other)))
                yield passage, self.passages[other]

    def _couples(self) -> dict[str, tuple[str]]:
        """The most related groups, two by two.

        A question across two groups makes them one. No group has a second partner, so nothing
        chains, and at least three quarters of the groups remain.
        """
        firsts = [self.passages[members[0]] for members in self._members.values()][:_MOST_COUPLED]
        texts = (
            "\n".join(self.passages[place].text for place in self._members[first.group])
            for first in firsts
        )
        vectors = self._words.transform(texts)
        likeness = np.triu((vectors @ vectors.T).toarray().round(9), 1)
        languages = np.array([first.document.language for first in firsts])
        rows, columns = np.nonzero((likeness >= _RELATED) & (languages[:, None] == languages))
        partners: dict[str, tuple[str]] = {}
        for at in np.argsort(-likeness[rows, columns], kind="stable"):
            if len(partners) == 2 * (len(firsts) // 4):
                break
            one, other = firsts[rows[at]].group, firsts[columns[at]].group
            if one not in partners and other not in partners:
                partners |= {one: (other,), other: (one,)}
        return partners

    def _grouped(self) -> Iterator[Passage]:
        """A group for each document, unless that gives too few, or one that dwarfs the rest."""
        total = sum(len(document.passages) for document in self.documents)
        size = max(_SHORTEST_CUT, total // ENOUGH_GROUPS)
        longest = size if len(self.documents) < ENOUGH_GROUPS else max(size, total // 10)
        for document in self.documents:
            length = len(document.passages)
            parts = math.ceil(length / size) if length > longest else 1
            if parts > 1:
                self.divided.append(document.name)
            for place, text in enumerate(document.passages):
                part = f"#{place * parts // length + 1}" if parts > 1 else ""
                yield Passage(text, document, document.name + part)


def _in_turns(passages: Sequence[Passage], seed: int) -> list[Passage]:
    groups: defaultdict[str, list[Passage]] = defaultdict(list)
    for passage in sorted(passages, key=lambda one: sha256(f"{seed} {one.text}".encode()).digest()):
        groups[passage.group].append(passage)
    turns = [turn for members in groups.values() for turn in enumerate(members)]
    return [passage for _, passage in sorted(turns, key=lambda turn: turn[0])]
