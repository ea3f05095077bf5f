"""Whether sources entail each sentence, by an NLI model that was trained on short texts."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from calibrate.judges.local.cross_encoder import Scorer, windows
from calibrate.rubrics.sentences import content_words, split_sentences, without_citations

_SETTLED = 0.9
_LIST_MARK = re.compile(r"^\s*(?:[-*+•#>]+|\d{1,2}[.)])\s+|^\d{1,2}、|\*\*|`")
_NO_CLAIM = re.compile(
    r".*[?？]|(?:I hope|hope th|thank you for|(?:please )?let me know"
    r"|希望(?:以上|这|对)|感谢[您你])[^,，;；\d]*"
    r"|(?:(?:I'm |I am )?sorry,? (?:but )?)?I (?:do not|don't|cannot|can't|could not) "
    r"(?:know|have|find|answer)[^,;\d]*|(?:抱歉，)?我?(?:不知道|无法回答|没有找到)[^，；\d]*",
    re.IGNORECASE,
)
_LEAD_IN = re.compile(r".*[:：]|(?:yes|no|sure|是的|不是|好的|可以|不可以)\W*", re.IGNORECASE)


@dataclass
class Support:
    entailed: float = 0.0
    contradicted: float = 0.0


def claims_in(found: Iterable[str]) -> list[str]:
    """The sentences that assert something: no questions, lead-ins or bare courtesies."""
    sentences = (_LIST_MARK.sub("", sentence).strip() for sentence in found)
    claims = [
        sentence
        for sentence in sentences
        if re.search(r"\w", without_citations(sentence)) and not _NO_CLAIM.fullmatch(sentence)
    ]
    # A "Yes." that leads into nothing is the whole claim, and must not pass unchecked.
    return [claim for claim in claims if not _LEAD_IN.fullmatch(claim)] or claims


def find_support(
    checks: Sequence[tuple[str, tuple[str, ...]]], scorer: Scorer, labels: Sequence[str]
) -> list[Support]:
    """How well each claim is supported by its sources.

    A claim too long for the model is split, and its weakest piece decides.
    """
    pieces = [
        (index, piece, sources)
        for index, (claim, sources) in enumerate(checks)
        for piece in windows(without_citations(claim), scorer.max_tokens // 2, scorer)
    ]
    found = _best_support([(piece, sources) for _, piece, sources in pieces], scorer, labels)
    weakest: dict[int, Support] = {}
    for (index, _, _), support in zip(pieces, found, strict=True):
        if index not in weakest or support.entailed < weakest[index].entailed:
            weakest[index] = support
    return [weakest[index] for index in range(len(checks))]


def entailment_index(labels: Sequence[str]) -> int | None:
    return next((i for i, label in enumerate(labels) if re.match("entail|support", label)), None)


def _best_support(
    checks: Sequence[tuple[str, tuple[str, ...]]], scorer: Scorer, labels: Sequence[str]
) -> list[Support]:
    """Try each claim's premises in turn, in batches, until one clearly entails it."""
    entails = entailment_index(labels) or 0
    contradicts = [i for i, label in enumerate(labels) if label.startswith("contradict")]
    supports = [Support() for _ in checks]
    untried = [_premises(claim, sources) for claim, sources in checks]
    while open_claims := [
        index for index, left in enumerate(untried) if left and supports[index].entailed < _SETTLED
    ]:
        owners, pairs = [], []
        for index in open_claims:
            claim = checks[index][0]
            max_tokens = scorer.max_tokens - scorer.count_tokens(claim)
            for window in windows(untried[index].pop(0), max_tokens, scorer):
                owners.append(supports[index])
                pairs.append((window, claim))
        for support, shares in zip(owners, scorer.probabilities(pairs), strict=True):
            support.entailed = max(support.entailed, shares[entails])
            support.contradicted = max([support.contradicted, *(shares[i] for i in contradicts)])
    return supports


def _premises(claim: str, sources: tuple[str, ...]) -> list[str]:
    """Of all the sources' sentences: the closest, it with its complement, and it in its place."""
    sentences = _sentences_of(sources)
    if not sentences:
        return []
    wanted = content_words(claim)
    spread = Counter(word for _, _, words in sentences for word in words & wanted)

    def closeness(index: int, words: set[str]) -> tuple[float, str]:
        # Rare words say most. The text breaks a tie, so that the passages' order cannot.
        _, text, own = sentences[index]
        return sum(1 / spread[word] for word in sorted(own & words)), text

    places = range(len(sentences))
    best = max(places, key=lambda index: closeness(index, wanted))
    source, closest, covered = sentences[best]
    premises = [closest]
    if others := [index for index in places if index != best]:
        rest = wanted - covered
        second = max(others, key=lambda i: (closeness(i, rest)[0], closeness(i, wanted)))
        before = sentences[second][0] == source and second < best
        pair = (sentences[second][1], closest) if before else (closest, sentences[second][1])
        premises.append(" ".join(pair))
    around = sentences[max(0, best - 1) : best + 2]
    premises.append(" ".join(text for number, text, _ in around if number == source))
    return list(dict.fromkeys(premises))


@lru_cache(maxsize=64)
def _sentences_of(sources: tuple[str, ...]) -> list[tuple[int, str, set[str]]]:
    return [
        (number, sentence, content_words(sentence))
        for number, source in enumerate(sources)
        for sentence in split_sentences(without_citations(source))
    ]
