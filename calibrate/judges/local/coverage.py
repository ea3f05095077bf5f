"""Whether sources entail each claim, from one premise that is chosen to cover the claim's words.

This is the method of an NLI judge that sets `aggregation`. `entailment.py` has the other.
"""

import math
import re
from collections import Counter
from collections.abc import Sequence, Set
from functools import lru_cache
from statistics import fmean
from typing import NamedTuple

from calibrate.judges.local.cross_encoder import Scorer, windows
from calibrate.judges.local.entailment import Support, claims_in, entailment_index
from calibrate.rubrics.sentences import content_words, sentences_of, without_citations

_PREMISE_TOKENS = 110
_QUESTION_TOKENS = 48
_LEAST = 1e-4
"""Stored scores have four decimals, so a zero is anything under this."""
_COURTESY = re.compile(
    r"(?:(?:that's a |what a )?(?:great|good|excellent) question|of course|certainly|absolutely"
    r"|sure thing|no problem|unfortunately(?: not)?|not quite|thanks(?: for [^,;\d]*)?"
    r"|(?:I'm |I am )?(?:happy|glad) to help|(?:I'm |I am )?sorry(?: to hear| about| for)[^,;\d]*"
    r"|you're welcome|好问题|当然(?:可以)?|没问题|[您你]好|很高兴为[您你][^，；\d]*)\W*",
    re.IGNORECASE,
)
_SOURCE = r"(?:documents?|passages?|contexts?|sources?|texts?|information|material|excerpts?)"
_ABSTENTION = re.compile(
    r"(?:(?:(?:I'm |I am )?sorry|unfortunately|however|I'm afraid),? (?:but )?)?"
    r"(?:I(?: (?:do|did|could|can) ?(?:not|n't)| can't|(?:'m| am| was) (?:unable|not able) to) "
    r"(?:know|have|find|see|say|tell|answer|confirm)"
    rf"|(?:the|these|this) (?:\w+ ){{0,2}}{_SOURCE} (?:\w+ ){{0,3}}do(?:es)? ?(?:not|n't) "
    r"(?:say|mention|cover|state|specify|provide|contain|give|include|address|answer))\b"
    r"(?:(?!, (?:but|though|although|however)\b)[^;\d])*"
    r"|(?:很?抱歉，)?[^，；\d]{0,8}(?:资料|文档|材料|段落|信息)[中里]?并?(?:没有|未)"
    r"(?:提到|提及|说明|提供|涉及)[^，；\d]*",
    re.IGNORECASE,
)


class Check(NamedTuple):
    claim: str
    sources: tuple[str, ...]
    question: str


def claims_to_check(text: str) -> list[str]:
    """As `claims_in`, and without courtesies or statements that the passages are silent."""
    kept = [
        sentence
        for sentence in sentences_of(text)
        if not _ABSTENTION.fullmatch(sentence.replace("’", "'"))
    ]
    said = [each for each in kept if not _COURTESY.fullmatch(each.replace("’", "'"))]
    # An "Of course." that leads into nothing is the whole claim.
    return claims_in(said) or claims_in(kept)


def find_covered_support(
    checks: Sequence[Check], scorer: Scorer, labels: Sequence[str]
) -> list[Support]:
    """How well each claim is supported. Of one too long for the model, the weakest piece counts."""
    owners, pairs = [], []
    for index, (claim, sources, question) in enumerate(checks):
        # The question comes last. It says what "Yes, it does" is about.
        asked = windows(question, min(_QUESTION_TOKENS, scorer.max_tokens // 8), scorer)[-1]
        for piece in windows(without_citations(claim), scorer.max_tokens // 3, scorer):
            room = scorer.max_tokens - scorer.count_tokens(piece) - scorer.count_tokens(asked) - 2
            if premise := _premise(piece, sources, min(room, _PREMISE_TOKENS), scorer):
                owners.append(index)
                pairs.append((f"{premise} {asked}".strip(), piece))
    entails = entailment_index(labels) or 0
    contradicts = [i for i, label in enumerate(labels) if label.startswith("contradict")]
    weakest: dict[int, Support] = {}
    for index, shares in zip(owners, scorer.probabilities(pairs), strict=True):
        if index not in weakest or shares[entails] < weakest[index].entailed:
            weakest[index] = Support(shares[entails], sum(shares[i] for i in contradicts))
    return [weakest.get(index, Support()) for index in range(len(checks))]


def mean_support(claims: Sequence[tuple[str, float]]) -> float:
    """The geometric mean, with each claim weighted by its words.

    A model gives 0.02 to many a fair paraphrase and 0.001 to an invention. A plain mean cannot
    tell those apart.
    """
    logs = [math.log(max(entailed, _LEAST)) for _, entailed in claims]
    return round(math.exp(fmean(logs, _weights(claims))), 6)


def plain_mean_support(claims: Sequence[tuple[str, float]]) -> float:
    return round(fmean([support for _, support in claims], _weights(claims)), 6)


def share_of_words_in(claim: str, known: Set[str]) -> float:
    words = content_words(without_citations(claim))
    return len(words & known) / len(words) if words else 0.0


def _weights(claims: Sequence[tuple[str, float]]) -> list[int]:
    return [len(content_words(text)) + 1 for text, _ in claims]


class _Sentence(NamedTuple):
    source: str
    place: int
    text: str
    tokens: int
    words: frozenset[str]


def _premise(claim: str, sources: tuple[str, ...], room: int, scorer: Scorer) -> str:
    """Sentences that add most of the claim's words, while they fit; all, if the sources are short.

    They stand in an order that the order of the passages cannot change.
    """
    left, wanted = list(_sentences(sources, room - 1, scorer)), content_words(claim)
    spread = Counter(word for sentence in left for word in sentence.words & wanted)

    def weight(sentence: _Sentence, words: set[str]) -> float:
        return sum(1 / spread[word] for word in sorted(sentence.words & words))

    chosen, lacking = [], set(wanted)
    while left := [sentence for sentence in left if sentence.tokens < room]:
        best = max(left, key=lambda each: (weight(each, lacking), weight(each, wanted), each.text))
        chosen.append(best)
        left.remove(best)
        lacking -= best.words
        room -= best.tokens + 1

    return " ".join(sentence.text for sentence in sorted(chosen))


@lru_cache(maxsize=64)
def _sentences(sources: tuple[str, ...], max_tokens: int, scorer: Scorer) -> list[_Sentence]:
    return [
        _Sentence(source, place, text, scorer.count_tokens(text), frozenset(content_words(text)))
        for source in sorted(set(sources))
        for place, text in enumerate(
            piece
            for sentence in sentences_of(without_citations(source))
            for piece in windows(sentence, max_tokens, scorer)
        )
    ]
