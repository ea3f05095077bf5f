"""What `generate` returns, and the sentences that tell of it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from calibrate._generate.filters import REASONS
from calibrate._generate.model import Forecast
from calibrate._generate.writing import TRIES_PER_QUESTION, Writing
from calibrate.core.messages import Message, localize, msg, plural
from calibrate.data.cells import quoted
from calibrate.report.wording import money


@dataclass(frozen=True)
class Generated:
    samples: pd.DataFrame
    dropped: pd.DataFrame
    """`reason`, `question_type`, `source` and `text` of each try that was not kept."""
    summary: tuple[str, ...]
    warnings: tuple[str, ...]
    unanswered: int = 0
    """How many questions the RAG system failed on."""
    forecast: Forecast | None = None
    """In a dry run with a model."""


def in_brief(text: str) -> Message:
    """A question, a reply or an error, on one short line in any language."""
    return Message(lambda language: " ".join(localize(language, text).split())[:240], True)


def about_corpus(writing: Writing) -> Iterator[Message]:
    corpus = writing.corpus
    yield msg(
        "Read {documents}, with {passages}.",
        documents=plural("{n:,} document", "{n:,} documents", len(corpus.documents)),
        passages=plural("{n:,} passage", "{n:,} passages", len(corpus.passages)),
    )
    if corpus.divided:
        yield msg(
            "A group for each document would give too few groups, or one that is too large. So "
            "these are grouped by runs of neighbouring passages: {names}. Results then hold for "
            "these documents, and say nothing of others.",
            names=quoted(corpus.divided),
        )


def about_kept(writing: Writing) -> Iterator[Message]:
    kinds = Counter(draft.task.kind for draft in writing.kept)
    yield msg(
        "Kept {kept:,} of {tries:,} tries: {one:,} on one passage, {two:,} across two and "
        "{unanswerable:,} unanswerable.",
        kept=len(writing.kept),
        tries=writing.tries,
        one=kinds["one_passage"],
        two=kinds["two_passages"],
        unanswerable=kinds["unanswerable"],
    )
    for reason, times in Counter(one.reason for one in writing.dropped).most_common():
        if reason == "truncated":  # Its text only says so again.
            yield msg("Dropped {times:,}: {reason}.", times=times, reason=REASONS[reason])
            continue
        first = next(one.text for one in writing.dropped if one.reason == reason)
        yield msg(
            "Dropped {times:,}: {reason}. For example: {text}",
            times=times,
            reason=REASONS[reason],
            text=in_brief(first),
        )


def shortfall(writing: Writing) -> Iterator[Message]:
    counts = {"kept": len(writing.kept), "count": writing.count}
    if writing.tries == TRIES_PER_QUESTION * writing.count and len(writing.kept) < writing.count:
        yield msg(
            "Only {kept:,} of the {count:,} questions were kept, and the tries are used up. Give "
            "a stronger model, or more documents if many were duplicates.",
            **counts,
        )
    elif len(writing.kept) < writing.count:
        yield msg(
            "Only {kept:,} of the {count:,} questions were kept, and every passage has been asked "
            "about in every way. Give more documents.",
            **counts,
        )
    corpus = writing.corpus
    if writing.planned["two_passages"] and not any(corpus.pairs(range(len(corpus.passages)))):
        yield msg("No two passages are related enough for a question across them.")


def about_forecast(writing: Writing, forecast: Forecast) -> Iterator[Message]:
    yield msg(
        "About {calls:,} calls and {tokens:,} tokens are due. Each dropped question adds a try, "
        "up to {most:,} calls in all. None was made.",
        calls=forecast.calls,
        tokens=forecast.tokens,
        most=2 * TRIES_PER_QUESTION * writing.count,
    )
    if forecast.cost is None:
        yield msg("For a price, give --model a judge file that has `prices`.")
    else:
        yield msg("They would cost about {cost}.", cost=money(forecast.cost))
