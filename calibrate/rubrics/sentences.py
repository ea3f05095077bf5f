"""Sentences and words, in English and Chinese."""

import re

from sentencex import segment

_HAN = r"\u3400-\u4dbf\u4e00-\u9fff"
_CITATION = r"[\[【]\d{1,3}(?:[,，、–-] ?\d{1,3})*[\]】]"
_TAIL = rf"[\"'”’」』）)*]*(?: ?{_CITATION})*+"
_SENTENCE_END = re.compile(
    rf"[。！？]+{_TAIL}|[.!?]+{_TAIL}(?=\s+[^\sa-z]|[{_HAN}])|(?<=[{_HAN}])[!?]+|\n"
)
_NO_END = re.compile(
    r"(?:\b(?:Mrs?|Ms|Dr|Prof|St|Jr|Sr|vs|No|Fig|Inc|Ltd|Co|approx|e\.g|i\.e|[A-Z])|^\s*\d{1,2})$"
)
# The splitter takes a lone capital for an initial, unless the next word is a very common one.
_AFTER_A_LETTER = re.compile(
    r"\b(?i:vitamins?|hepatitis|type|plan|option|grade|class|group|part|appendix|drive|schedule)"
    r" [A-Z]\. +(?=[A-Z][a-z])"
)
_WORD = re.compile(rf"\d+(?:[.,]\d+)*|[^\W\d_{_HAN}]+")
_HAN_RUN = re.compile(rf"[{_HAN}]+")
_STOP_WORDS = frozenset(
    re.findall(
        r"\w+",
        "a an and are as at be been but by can do does for from had has have how i if in is it its "
        "of on or s so that the their there they this to was we were what when where which who "
        "will with you your",
    )
)


def sentences_of(text: str) -> list[str]:
    """The sentences of a text, each with the citation marks that follow it.

    A line break ends one too, since answers are full of lists and headings.
    """
    # Half of an escaped emoji is valid JSON, but the splitter cannot take it.
    lines = _AFTER_A_LETTER.sub("\\g<0>\n", text.encode(errors="replace").decode()).splitlines()
    # The rules for English split Chinese too, and know the abbreviations of mixed text.
    found = (part.strip() for line in lines for part in segment("en", line))
    # The number of a list's item is no sentence, unless it is all that there is.
    sentences = [sentence for sentence in found if sentence]
    return [each for each in sentences if not re.fullmatch(r"\W*\d{1,2}\.", each)] or sentences


def split_sentences(text: str) -> list[str]:
    """A rougher `sentences_of`, on which stored replies and certificates rest. Never change it."""
    sentences, start = [], 0
    for end in _SENTENCE_END.finditer(text):
        if end[0] == "." and _NO_END.search(text[max(start, end.start() - 12) : end.start()]):
            continue
        sentences.append(text[start : end.end()].strip())
        start = end.end()
    return [sentence for sentence in (*sentences, text[start:].strip()) if sentence]


def without_citations(text: str) -> str:
    return re.sub(rf" ?{_CITATION}", "", text)


def cited_numbers(text: str) -> list[int]:
    """The passages that marks such as [2], [1, 3] and 【2-4】 cite."""
    marks = " ".join(re.findall(_CITATION, text))
    spans = re.findall(r"(\d+)(?:[–-] ?(\d+))?", marks)
    return sorted({n for low, high in spans for n in range(int(low), int(high or low) + 1)})


def content_words(text: str) -> set[str]:
    """Words and numbers that carry meaning. Chinese has no spaces, so pairs of characters serve."""
    words = set(_WORD.findall(text.casefold())) - _STOP_WORDS
    for run in _HAN_RUN.findall(text):
        words.update(run[start : start + 2] for start in range(max(1, len(run) - 1)))
    return words


def is_chinese(text: str) -> bool:
    """Whether more of the text is Chinese than not, taking two characters for a word."""
    characters = sum(map(len, _HAN_RUN.findall(text)))
    return characters > 0 and characters >= len(re.findall(r"[A-Za-z]+", text))
