"""Cheap signs that an answer keeps to its passages, in English and Chinese. Higher is better.

Length is not among them: a model that may lean on it trades one length bias for another.
"""

import re
import unicodedata

import numpy as np
import pandas as pd

from calibrate.core.arrays import Floats
from calibrate.core.messages import msg
from calibrate.rubrics.samples import Sample, text_of
from calibrate.rubrics.sentences import content_words, split_sentences, without_citations

ALGORITHM = 1
"""Raised when a feature, or the way from inputs to a verdict, changes. It voids certificates."""

TEXT_COLUMNS = ("answer", "contexts")
FEATURES = {
    "word_overlap": msg("word overlap"),
    "phrase_overlap": msg("phrase overlap"),
    "sentence_overlap": msg("mean sentence overlap"),
    "weakest_sentence": msg("weakest sentence's overlap"),
    "new_words": msg("few new words"),
    "new_numbers": msg("no new numbers"),
    "new_names": msg("no new names"),
}

_TOKEN = re.compile(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+")
_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_NOT_A_NUMBER = re.compile(r"(?<=\d),(?=\d{3})|^\s*\d{1,2}[.)、](?!\d)", re.MULTILINE)
# A capital within a sentence. Chinese has none, but marks titles and terms.
_NAME = re.compile(r"(?:(?<=[a-z,] )|(?<=[\u3400-\u9fff]))[A-Z][A-Za-z]+|(?<=[《「])[^》」]{1,30}")
_FEWEST_WORDS = 3
"""A shorter sentence, such as "Yes.", claims too little to be the weakest."""


def has_text(samples: pd.DataFrame) -> bool:
    return all(name in samples and samples[name].notna().all() for name in TEXT_COLUMNS)


def text_rows(samples: pd.DataFrame) -> list[Sample]:
    """Each row's cells that the features read."""
    names = ["question", *TEXT_COLUMNS]
    rows = samples.reindex(columns=names).itertuples(index=False)
    return [dict(zip(names, row, strict=True)) for row in rows]


def text_features(samples: pd.DataFrame) -> dict[str, Floats]:
    """Each of `FEATURES` on every row."""
    table = np.array([_features(row) for row in text_rows(samples)]).reshape(
        len(samples), len(FEATURES)
    )
    return dict(zip(FEATURES, table.T, strict=True))


def _features(sample: Sample) -> list[float]:
    typed = without_citations(text_of(sample, "answer"))
    answer, passages = _plain(typed), _plain(text_of(sample, "contexts"))
    # An answer may repeat what was asked.
    given = f"{passages}\n{_plain(text_of(sample, 'question'))}".casefold()
    words, known = content_words(answer), content_words(passages)
    # The splitter that never changes, since frozen weights rest on it.
    sentences = [content_words(_plain(sentence)) for sentence in split_sentences(typed)]
    claims = [each for each in sentences if len(each) >= _FEWEST_WORDS] or [words]
    by_claim = [_share(claim, known) for claim in claims]
    return [
        _share(words, known),
        _share(_phrases(answer), _phrases(passages)),
        float(np.mean(by_claim)),
        min(by_claim),
        -float(np.log1p(len(words - known))),
        -float(bool(_numbers(answer) - _numbers(given))),
        -float(any(name.casefold() not in given for name in _NAME.findall(answer))),
    ]


def _plain(text: str) -> str:
    """Full-width digits and letters are the same as the usual ones."""
    return unicodedata.normalize("NFKC", text)


def _share(parts: set[str], known: set[str]) -> float:
    return len(parts & known) / len(parts) if parts else 0.0


def _phrases(text: str) -> set[str]:
    """Runs of three words, or of three Chinese characters."""
    tokens = _TOKEN.findall(text.casefold())
    return set(map(" ".join, zip(tokens, tokens[1:], tokens[2:], strict=False)))


def _numbers(text: str) -> set[float]:
    return set(map(float, _NUMBER.findall(_NOT_A_NUMBER.sub("", text))))
