"""Labels as they were written, one to a row, to labels on a scale."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import pandas as pd

from calibrate.core.label_queue import SKIP
from calibrate.core.messages import listed, msg, plural
from calibrate.core.scales import BINARY, PAIRWISE, Scale
from calibrate.data.cells import Mask, numbers, quoted, read_number, translate
from calibrate.data.options import WORD_OPTION
from calibrate.data.questions import MAX_WORDS, about_words
from calibrate.data.sheet_cells import out_of, read_column
from calibrate.data.table import Table
from calibrate.data.words import own_word, plain, read_label

UNNAMED_RATER = "human"
_SKIP_WORDS = (SKIP, "skipped", "跳过", "跳過")


@dataclass(frozen=True)
class Labels:
    """Human labels, with no samples."""

    table: pd.DataFrame
    """`id`, `rater`, `label`, all text: one row for each item and rater. Any notes follow."""
    scale: Scale
    warnings: tuple[str, ...] = ()
    dev_only: frozenset[str] = frozenset()
    """The ids that were sent out as dev items. They may be no random sample, so decide nothing."""
    sources: Mapping[str, str] = field(default_factory=dict)
    """As in `Dataset`."""


def without_blank_words(written: pd.Categorical, words: Mapping[str, str]) -> pd.Categorical:
    """Blank out the words that the user has mapped to nothing."""
    if "" not in words.values():
        return written
    return translate(written, lambda text: None if own_word(text, words) == "" else text)


def is_reversed(table: Table, column: str) -> Mask:
    """Where an order column says `ba`. A blank is `ab`."""
    typed = table.values(column)
    orders = translate(typed, plain)
    if (unknown := ~orders.isna() & ~orders.isin(["ab", "ba"])).any():
        problem = msg("'{column}' is {value}", column=column, value=quoted(typed[unknown][:1]))
        fix = msg("Write ab (as stored) or ba (reversed), or rename the column.")
        raise table.error(unknown, problem, fix)
    return np.asarray(orders == "ba")


def holds_labels(written: pd.Categorical, scale: Scale | None, words: Mapping[str, str]) -> bool:
    """Whether most of a column reads as labels, which a column of notes does not."""

    def label(text: str) -> str | None:
        grade = own_word(text, words) or text
        named = read_label(text, BINARY, words) or read_label(text, PAIRWISE, words)
        return named or (grade if read_number(grade) in range(11) else None)

    written = without_blank_words(written, words)
    read = (
        read_column(written, scale, words, pass_mark=True) if scale else translate(written, label)
    )
    return bool(2 * (~read.isna()).sum() > (~written.isna()).sum())


def infer_scale(rows: Table, words: Mapping[str, str], pairs: bool) -> Scale:
    """Binary or pairwise. Grades are never inferred: the ends of their scale may be unused."""
    written = without_blank_words(rows.values("label"), words)
    read = {scale: ~read_column(written, scale, words).isna() for scale in (BINARY, PAIRWISE)}
    # Without a pair of answers, 1 and 2 are grades.
    read[PAIRWISE] &= (
        ~np.isfinite(numbers(pd.Series(written)))
        | ~translate(written, partial(own_word, words=words)).isna()
    )
    if pairs or read[PAIRWISE].sum() > read[BINARY].sum():
        return PAIRWISE

    def number(text: str) -> str | None:
        meant = own_word(text, words) or text
        return text if math.isfinite(out_of(meant)[0]) else None

    grades = ~translate(written, number).isna() & ~read[BINARY]
    if grades.any():
        raise rows.error(
            grades,
            msg("the label {label} looks like a grade", label=quoted(written[grades][:1])),
            msg(
                "Grades need a declared scale: give the lowest and highest, such as `--scale "
                "1-5`, or `scale: 1-5` in a study file. If it chooses between two answers, head "
                "those answer_a and answer_b, and write a, b or tie."
            ),
        )
    return BINARY


def on_scale(
    rows: Table, scale: Scale, words: Mapping[str, str], pass_mark: bool = False
) -> tuple[Table, Mask]:
    """The rows with our word for each label, and which held something that is no label."""
    written = without_blank_words(rows.values("label"), words)
    labels = read_column(written, scale, words, pass_mark=pass_mark)
    column = pd.Series(labels).astype("str")
    if scale == PAIRWISE:
        stored = column.replace({"a": "b", "b": "a"})
        column = column.mask(is_reversed(rows, "shown_order"), stored)
    return replace(
        rows, frame=rows.frame.assign(label=column.array)
    ), ~written.isna() & labels.isna()


def with_skips(rows: Table, skipped: Mask) -> Table:
    return replace(
        rows, frame=rows.frame.assign(label=rows.frame["label"].mask(skipped, SKIP).array)
    )


def settle(rows: Table, scale: Scale, words: Mapping[str, str], pass_mark: bool = False) -> Table:
    """Rows of `id`, `rater` and `label`: no blanks, no unknown labels, each rater once an item."""
    read, unknown = on_scale(rows, scale, words, pass_mark)
    if unknown.any():
        meant = translate(rows.values("label"), lambda text: plain(own_word(text, words) or text))
        skipped = unknown & meant.isin(_SKIP_WORDS)
        read, unknown = with_skips(read, skipped), unknown & ~skipped
    if unknown.any():
        allowed = (
            msg(
                "whole numbers from {low} to {high}",
                low=scale.labels[0],
                high=scale.labels[-1],
            )
            if scale.task == "graded"
            else listed(reversed(scale.labels))
        )
        texts = list(rows.values("label")[unknown].unique())
        problem = plural(
            "{names} is not a label",
            "{names} are not labels",
            len(texts),
            names=quoted(texts, MAX_WORDS),
        )
        fix = msg(
            "The labels are {allowed}. Correct it, leave it blank, or say what it means with "
            "{option}.",
            allowed=allowed,
            option=WORD_OPTION,
        )
        if scale.task == "graded" and not pass_mark and any(out_of(t)[0] % 1 > 0 for t in texts):
            raise rows.error(
                unknown, problem, msg("{fix} Decimals need a pass mark (`--pass-at`).", fix=fix)
            )
        raise about_words(str(rows.error(unknown, problem, fix)), texts, scale)
    read = read.only(read.frame["label"].notna().to_numpy())
    frame = pd.DataFrame({"id": read.filled("id").array, "rater": _raters(read)}, read.frame.index)
    frame = frame.astype("str").fillna(UNNAMED_RATER).assign(label=read.frame["label"].array)
    return _once_for_each_rater(replace(read, frame=frame))


def _raters(rows: Table) -> pd.Categorical:
    """`Ann` and `ann` are one person, who must not get two votes."""
    typed = rows.values("rater")
    spellings: dict[str, str] = {}
    raters = translate(typed, lambda name: spellings.setdefault(plain(name), name))
    if merged := [name for name in typed.categories if name not in raters.categories]:
        rows.warn(
            msg(
                "the raters {names} are taken for the same names in another case.",
                names=quoted(merged),
            )
        )
    return raters


def _once_for_each_rater(rows: Table) -> Table:
    if not rows.frame.duplicated(["id", "rater"]).any():
        return rows
    copies = rows.frame.duplicated().to_numpy()
    if copies.any():
        first = rows.at(int(copies.argmax()))
        rows.warn(
            plural(
                "{n:,} repeated label counted once, first in {first}.",
                "{n:,} repeated labels counted once, first in {first}.",
                copies.sum(),
                first=first,
            )
        )
    rows = rows.only(~copies)
    frame = rows.frame
    if (changed := frame.duplicated(["id", "rater"]).to_numpy()).any():
        item, rater, label = frame.iloc[int(changed.argmax())]
        earlier = int(((frame["id"] == item) & (frame["rater"] == rater)).argmax())
        ids, before, at = quoted([item]), frame["label"].iloc[earlier], rows.at(earlier)
        raise rows.error(
            changed,
            msg(
                "the id {id} is labelled '{label}', but '{before}' in {at}",
                id=ids,
                label=label,
                before=before,
                at=at,
            )
            if rater == UNNAMED_RATER
            else msg(
                "the id {id} is labelled '{label}' by {rater}, but '{before}' in {at}",
                id=ids,
                label=label,
                rater=quoted([rater]),
                before=before,
                at=at,
            ),
            msg("Keep one, or if two people gave them, say who in a 'rater' column."),
        )
    return rows


def as_labels(rows: Table, scale: Scale, dev_only: frozenset[str] = frozenset()) -> Labels:
    """What `settle` gave, without its row numbers."""
    warnings = tuple(dict.fromkeys(rows.warnings))
    return Labels(rows.frame.reset_index(drop=True), scale, warnings, dev_only, rows.sources)
