"""The questions that raters answer, and the texts that they see: what the judges see, no more.

A sheet is read back by its headings and labels, and a Label Studio project is known by its
choices. So tests hold the translations that are marked "for raters".
"""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from calibrate.core.errors import InputError
from calibrate.core.label_queue import SKIP
from calibrate.core.messages import listed, localize, msg, msg_in
from calibrate.core.records import EARLIER_TURNS
from calibrate.core.scales import BINARY, PAIRWISE, Scale
from calibrate.data.schema.generated import refuse_unanswered
from calibrate.data.schema.samples import NUMBERED
from calibrate.rubrics.rubric import Rubric

_HEADINGS = {
    EARLIER_TURNS: msg_in("for raters", "Earlier in the conversation"),
    "question": msg_in("for raters", "Question"),
    "contexts": msg_in("for raters", "Passages"),
    "reference": msg_in("for raters", "Reference"),
    "answer": msg_in("for raters", "Answer"),
}
_WORDS = {
    "pass": msg_in("for raters", "pass"),
    "fail": msg_in("for raters", "fail"),
    "tie": msg_in("for raters", "tie"),
    SKIP: msg_in("for raters", "skip"),
}
_OFFERED = {"binary": ("pass", "fail"), "pairwise": ("a", "tie", "b")}


@dataclass(frozen=True)
class Criterion:
    name: str
    """The study's name for it, or else the rubric's."""
    rubric: Rubric
    scale: str | None = None
    """Unset, pairs are compared and single answers pass or fail."""


@dataclass(frozen=True)
class Choice:
    label: str
    word: str
    """The label in the rater's language."""
    text: str
    """The word with its meaning."""


@dataclass(frozen=True)
class Question:
    criterion: str
    scale: Scale
    text: str
    guidance: str
    choices: tuple[Choice, ...]
    headings: dict[str, str]
    """Each column that its judges see, in order, with its heading."""
    judged: tuple[str, ...]
    """The column under judgement, or a pair's two."""


@dataclass(frozen=True)
class Form:
    language: str
    questions: tuple[Question, ...]
    headings: dict[str, str]
    """Each column that any question shows, in order, with its heading."""

    @property
    def is_joint(self) -> bool:
        return len(self.questions) > 1

    @property
    def judged(self) -> list[tuple[str, ...]]:
        """Each column under judgement, or pair of them."""
        return list(dict.fromkeys(question.judged for question in self.questions))

    @property
    def skip(self) -> Choice:
        return _choice(SKIP, msg("I cannot judge this."), self.language)

    def says(self, message: str) -> str:
        return localize(self.language, message)

    def guidance(self, question: Question) -> list[str]:
        """Its own, and which texts count where the other questions bring more."""
        lines = [question.guidance] if question.guidance else []
        if len(question.headings) < len(self.headings):
            texts = listed(question.headings.values())
            lines.append(self.says(msg("For this question, use only: {texts}.", texts=texts)))
        return lines


def make_form(criteria: Sequence[Criterion], samples: pd.DataFrame) -> Form:
    refuse_unanswered(samples)
    if samples.attrs.get(NUMBERED):
        raise InputError(
            msg(
                "The samples have no 'id' column, so labels could not be matched to them later. "
                "Add one, or name it with --column id=YOUR_COLUMN."
            )
        )
    questions = tuple(_question(criterion, samples) for criterion in criteria)
    headings = {column: text for each in questions for column, text in each.headings.items()}
    if questions[1:]:
        headings = {column: headings[column] for column in sorted(headings, key=_reading_order)}
    return Form(criteria[0].rubric.language, questions, headings)


def _question(criterion: Criterion, samples: pd.DataFrame) -> Question:
    rubric, single = criterion.rubric, criterion.rubric.judged_column
    pairs = rubric.pairwise or (single not in samples and f"{single}_a" in samples)
    scale = Scale.parse(criterion.scale) if criterion.scale else PAIRWISE if pairs else BINARY
    rubric.check_samples(samples, scale)

    def heading(column: str) -> str:
        return localize(rubric.language, _HEADINGS.get(column, column))

    judged, meanings = rubric.judged_columns(scale), rubric.labels(scale)
    headings = {name: heading(name) for name in rubric.shown_columns(scale) if name in samples}
    if scale == PAIRWISE:
        headings |= {column: f"{heading(single)} {column[-1]}" for column in judged}
    offered = _OFFERED.get(scale.task, scale.labels)
    choices = tuple(_choice(label, meanings[label], rubric.language) for label in offered)
    return Question(
        criterion.name, scale, rubric.question(scale), rubric.guidance, choices, headings, judged
    )


def _choice(label: str, meaning: str, language: str) -> Choice:
    word = _WORDS.get(label, label)
    text = msg_in("for raters", "{label}: {meaning}", label=word, meaning=meaning)
    return Choice(label, localize(language, word), localize(language, text))


def _reading_order(column: str) -> float:
    """A user's own columns come just before the answer."""
    name, ours = column.removesuffix("_a").removesuffix("_b"), list(_HEADINGS)
    return ours.index(name) if name in ours else ours.index("answer") - 0.5
