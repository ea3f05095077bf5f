"""Each item as raters see it, with nothing that tells where it came from."""

import random
import re
from dataclasses import dataclass

import pandas as pd

from calibrate.core.messages import msg_in, plural
from calibrate.core.records import EARLIER_TURNS
from calibrate.core.scales import PAIRWISE
from calibrate.data.cells import quoted
from calibrate.data.importers.joint_forms import codes_in, joint_code, joint_fingerprint
from calibrate.data.schema.blind_codes import Hidden, seal, unseal
from calibrate.data.schema.judged_text import text_fingerprint
from calibrate.data.schema.label_notes import QUEUE, queue_mark
from calibrate.judges.interface import Sample
from calibrate.labelling.form import Form
from calibrate.rubrics.samples import texts_of


@dataclass(frozen=True)
class BlindItem:
    id: str
    reversed: bool
    queued: bool
    """Whether a planned queue waits for its label."""
    code: str
    texts: dict[str, str]
    """By the column under whose heading each stands."""
    fingerprint: str
    """Of the texts as they are stored."""


def blind_items(form: Form, samples: pd.DataFrame) -> list[BlindItem]:
    """The samples shuffled, and half of the pairs reversed.

    A file is often sorted by generator or by why its items were queued. Shuffling hides that, and
    keeps the labelled part a random one if the raters stop early.
    """
    chance = random.SystemRandom()
    rows: list[Sample] = samples.rename(columns=str).to_dict("records")  # type: ignore[assignment]
    chance.shuffle(rows)
    start, pairs = chance.randrange(2), any(each.scale == PAIRWISE for each in form.questions)
    flips = [pairs and place % 2 == start for place in range(len(rows))]
    chance.shuffle(flips)
    id_bytes = max(len(row["id"].encode()) for row in rows)
    return [_blind(form, row, flip, id_bytes) for row, flip in zip(rows, flips, strict=True)]


def _blind(form: Form, row: Sample, flip: bool, id_bytes: int) -> BlindItem:
    is_dev, queue = row.get("split") == "dev", queue_mark(row.get(QUEUE))
    codes = {
        each.criterion: seal(
            Hidden(row["id"], each.scale, flip and each.scale == PAIRWISE, is_dev, queue), id_bytes
        )
        for each in form.questions
    }
    fingerprint = joint_fingerprint(
        text_fingerprint({column: row[column] for column in each.headings})
        for each in form.questions
    )
    texts = in_order(form, {column: _shown(form, row, column) for column in form.headings}, flip)
    return BlindItem(row["id"], flip, bool(queue), joint_code(codes), texts, fingerprint)


def item_behind(code: str) -> tuple[str, bool] | None:
    """The id that a `BlindItem.code` stands for, and whether it was shown reversed."""
    hidden = [found for each in codes_in(code).values() or [code] if (found := unseal(each))]
    return (hidden[0].id, any(each.reversed for each in hidden)) if hidden else None


def in_order(form: Form, texts: dict[str, str], reverse: bool) -> dict[str, str]:
    """The texts, with each pair's two exchanged if `reverse`."""
    pairs = [judged for judged in form.judged if reverse and judged[1:]]
    return texts | {one: texts[other] for a, b in pairs for one, other in ((a, b), (b, a))}


def _shown(form: Form, sample: Sample, column: str) -> str:
    texts = texts_of(sample, column)
    # Passages carry the numbers that a judge sees, so that a citation can be checked.
    if column.startswith("contexts") or (len(texts) > 1 and column != EARLIER_TURNS):
        texts = [
            text if text.startswith(f"[{number}]") else f"[{number}] {text}"
            for number, text in enumerate(texts, 1)
        ]
    return "\n\n".join(texts) or form.says(msg_in("for raters", "(none)"))


def blindness_warnings(form: Form, samples: pd.DataFrame) -> list[str]:
    """An answer is never edited, so one that names its own generator is only pointed out."""
    telling: dict[str, None] = {}
    for answer in (column for judged in form.judged for column in judged):
        generator = answer.replace("answer", "generator")
        if answer.startswith("answer") and generator in samples:
            named = samples[["id", answer, generator]].dropna()
            telling |= {item: None for item, text, name in named.to_numpy() if _names(text, name)}
    if not telling:
        return []
    return [
        plural(
            "Raters can tell who wrote {n:,} item, since the answer names its generator: {ids}.",
            "Raters can tell who wrote {n:,} items, since the answer names its generator: {ids}.",
            len(telling),
            ids=quoted(telling),
        )
    ]


def _names(text: str, generator: str) -> bool:
    name = generator.rpartition("/")[2]
    pattern = rf"(?<![a-z0-9]){re.escape(name)}(?![a-z0-9])"
    return len(name) > 2 and re.search(pattern, text, re.IGNORECASE) is not None
