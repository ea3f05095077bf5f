"""The question that raters answer, and each item as they see it: what a judge sees, and no more."""

import random
import re
from dataclasses import dataclass

import pandas as pd

from calibrate.core.errors import InputError
from calibrate.core.messages import counted
from calibrate.core.records import EARLIER_TURNS
from calibrate.core.scales import BINARY, PAIRWISE, Scale
from calibrate.data.cells import quoted
from calibrate.data.schema.blind_codes import Hidden, seal
from calibrate.data.schema.generated import refuse_unanswered
from calibrate.data.schema.judged_text import text_fingerprint
from calibrate.data.schema.label_notes import QUEUE, queue_mark
from calibrate.data.schema.samples import NUMBERED
from calibrate.judges.interface import Sample
from calibrate.labelling.wording import WORDING
from calibrate.rubrics.rubric import Rubric
from calibrate.rubrics.rubric_file import Language
from calibrate.rubrics.samples import texts_of

_HEADED = (EARLIER_TURNS, "question", "contexts", "reference", "answer")
_OFFERED = {"binary": ("pass", "fail"), "pairwise": ("a", "tie", "b")}


@dataclass(frozen=True)
class Choice:
    label: str
    word: str
    """The label in the rater's language."""
    text: str
    """The word with its meaning."""


@dataclass(frozen=True)
class Form:
    criterion: str
    """The rubric's name."""
    scale: Scale
    language: Language
    question: str
    guidance: str
    choices: tuple[Choice, ...]
    headings: dict[str, str]
    """Each column that is shown, in order, with its heading."""
    judged: tuple[str, ...]
    """The column under judgement, or a pair's two."""


@dataclass(frozen=True)
class BlindItem:
    hidden: Hidden
    code: str
    texts: dict[str, str]
    """By the column under whose heading each stands."""
    fingerprint: str
    """Of the texts as they are stored."""


def make_form(rubric: Rubric, samples: pd.DataFrame, scale: str | None) -> Form:
    """Unless `scale` is given, pairs are compared and single answers pass or fail."""
    if samples.attrs.get(NUMBERED):
        refuse_unanswered(samples)
        raise InputError(
            "The samples have no 'id' column, so labels could not be matched to them later. "
            "Add one, or name it with --column id=YOUR_COLUMN."
        )
    single = rubric.judged_column
    pairs = rubric.pairwise or (single not in samples and f"{single}_a" in samples)
    asked = Scale.parse(scale) if scale else PAIRWISE if pairs else BINARY
    rubric.check_samples(samples, asked)
    words, meanings = WORDING[rubric.language], rubric.labels(asked)
    judged = rubric.judged_columns(asked)
    headings = {
        column: words[column] if column in _HEADED else column
        for column in rubric.shown_columns(asked)
        if column in samples
    }
    if asked == PAIRWISE:
        name = words[single] if single in _HEADED else single
        headings |= {column: f"{name} {column[-1]}" for column in judged}
    choices = []
    for label in _OFFERED.get(asked.task, asked.labels):
        word = words.get(label, label)
        text = words["meaning"].format(label=word, meaning=meanings[label])
        choices.append(Choice(label, word, text))
    question = rubric.question(asked)
    return Form(
        rubric.name,
        asked,
        rubric.language,
        question,
        rubric.guidance,
        (*choices,),
        headings,
        judged,
    )


def blind_items(form: Form, samples: pd.DataFrame) -> list[BlindItem]:
    """The samples shuffled, and half of the pairs reversed.

    A file is often sorted by generator or by why its items were queued. Shuffling hides that, and
    keeps the labelled part a random one if the raters stop early.
    """
    chance = random.SystemRandom()
    rows: list[Sample] = samples.rename(columns=str).to_dict("records")  # type: ignore[assignment]
    chance.shuffle(rows)
    start = chance.randrange(2)
    flips = [form.scale == PAIRWISE and place % 2 == start for place in range(len(rows))]
    chance.shuffle(flips)
    id_bytes = max(len(row["id"].encode()) for row in rows)
    items = []
    for row, flip in zip(rows, flips, strict=True):
        hidden = Hidden(
            row["id"], form.scale, flip, row.get("split") == "dev", queue_mark(row.get(QUEUE))
        )
        texts = {column: _shown(form, row, column) for column in form.headings}
        fingerprint = text_fingerprint({column: row[column] for column in form.headings})
        code = seal(hidden, id_bytes)
        items.append(BlindItem(hidden, code, in_order(form, texts, flip), fingerprint))
    return items


def in_order(form: Form, texts: dict[str, str], reverse: bool) -> dict[str, str]:
    """The texts, with a pair's two exchanged if `reverse`."""
    if not reverse:
        return texts
    first, second = form.judged
    return texts | {first: texts[second], second: texts[first]}


def _shown(form: Form, sample: Sample, column: str) -> str:
    texts = texts_of(sample, column)
    # Passages carry the numbers that a judge sees, so that a citation can be checked.
    if column.startswith("contexts") or (len(texts) > 1 and column != EARLIER_TURNS):
        texts = [
            text if text.startswith(f"[{number}]") else f"[{number}] {text}"
            for number, text in enumerate(texts, 1)
        ]
    return "\n\n".join(texts) or WORDING[form.language]["nothing"]


def blindness_warnings(form: Form, samples: pd.DataFrame) -> list[str]:
    """An answer is never edited, so one that names its own generator is only pointed out."""
    telling: dict[str, None] = {}
    for answer in form.judged:
        generator = answer.replace("answer", "generator")
        if answer.startswith("answer") and generator in samples:
            named = samples[["id", answer, generator]].dropna()
            telling |= {item: None for item, text, name in named.to_numpy() if _names(text, name)}
    if not telling:
        return []
    return [
        f"Raters can tell who wrote {counted(len(telling), 'item')}, since the answer names its "
        f"generator: {quoted(telling)}."
    ]


def _names(text: str, generator: str) -> bool:
    name = generator.rpartition("/")[2]
    pattern = rf"(?<![a-z0-9]){re.escape(name)}(?![a-z0-9])"
    return len(name) > 2 and re.search(pattern, text, re.IGNORECASE) is not None
