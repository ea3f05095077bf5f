"""Read the cells of one sample as text and passages."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pandas as pd

from calibrate.core.errors import InputError
from calibrate.core.messages import Message, either, joined, listed, msg, msg_in, plural, sentences
from calibrate.core.packed_lists import PackedList
from calibrate.data.candidates import likely_columns
from calibrate.data.column_names import SAMPLES
from calibrate.data.options import column_option
from calibrate.data.questions import about_columns
from calibrate.data.schema.generated import refuse_unanswered

Json = dict[str, Any]
Sample = Mapping[str, Any]

PASSAGE_NUMBERS = "passage_numbers"
"""Set on a sample whose passages were moved. Each keeps its number, so that [2] still cites it."""


def is_missing(cell: Any) -> bool:
    return cell is None or cell is pd.NA or cell is pd.NaT or (cell != cell) is True


def texts_of(sample: Sample, column: str) -> list[str]:
    """A cell as a list of texts: empty if the cell is absent or blank."""
    cell = sample.get(column)
    if isinstance(cell, str):
        return [cell] if cell.strip() else []
    if isinstance(cell, Iterable) and not isinstance(cell, dict):
        return [str(text) for text in cell]
    return [] if is_missing(cell) else [str(cell)]


def text_of(sample: Sample, column: str) -> str:
    return "\n\n".join(texts_of(sample, column))


def numbered_passages(sample: Sample) -> list[tuple[int, str]]:
    """The passages in the order shown, each with its number in the stored order, from 1."""
    passages = texts_of(sample, "contexts")
    numbers = sample.get(PASSAGE_NUMBERS) or range(1, len(passages) + 1)
    return list(zip(numbers, passages, strict=True))


def with_passages(sample: Sample, passages: Sequence[tuple[int, str]]) -> Sample:
    return {
        **sample,
        "contexts": [text for _, text in passages],
        PASSAGE_NUMBERS: [number for number, _ in passages],
    }


def require_columns(samples: pd.DataFrame, columns: Iterable[str], who: str) -> None:
    """Refuse samples that lack a column, or a cell of one, that `who` needs."""
    columns = list(columns)
    if "answer" in columns or "contexts" in columns:
        refuse_unanswered(samples)
    if lacking := [column for column in columns if column not in samples]:
        raise _lacking_columns(samples, lacking, who)
    for column in columns:
        cells = samples[column].tolist()
        blank = [row for row, cell in enumerate(cells) if not texts_of({column: cell}, column)]
        if column == "contexts" and len(blank) < len(cells):
            # A search that found nothing is a real case, and an empty list records it.
            blank = [row for row in blank if not isinstance(cells[row], list | PackedList)]
        if column in ("answer", "answer_a", "answer_b") and len(blank) < len(cells):
            # So is a system that said nothing, and removing such items would flatter it.
            blank = [row for row in blank if not isinstance(cells[row], str)]
        if blank:
            raise _blank_cells(who, column, samples["id"].iloc[blank[0]], len(blank) - 1)


def _blank_cells(who: str, column: str, item: str, others: int) -> InputError:
    named = {"who": who, "column": column, "id": item}
    if others:
        said = msg(
            "{who} needs '{column}', which is blank for the item '{id}' and {others} more.",
            others=others,
            **named,
        )
    else:
        said = msg("{who} needs '{column}', which is blank for the item '{id}'.", **named)
    return InputError(sentences(said, msg("Fill it in, or remove the item.")))


def _lacking_columns(samples: pd.DataFrame, lacking: list[str], who: str) -> InputError:
    """Name every column that is lacking, and the samples' own that may hold it."""
    said = [
        plural(
            "{who} needs the column {lacking}, but the samples have only {present}.",
            "{who} needs the columns {lacking}, but the samples have only {present}.",
            len(lacking),
            who=who,
            lacking=joined(*map(_quoted, lacking), by=msg_in("between two columns", " and ")),
            present=listed(map(str, samples.columns)),
        )
    ]
    likely: dict[str, str] = {}
    for column in lacking:
        if column in SAMPLES:
            candidates = likely_columns(column, samples.drop(columns=list(likely.values())))
            if candidates:
                likely[column] = candidates[0]
            said.append(_how_to_name(column, candidates))
    rest = (
        msg("Otherwise add it, or choose another rubric.")
        if said[1:]
        else msg("Add it, or choose another rubric.")
    )
    return about_columns(sentences(*said, rest), **likely)


def _how_to_name(column: str, candidates: Sequence[str]) -> Message:
    if not candidates:
        return msg("If it has another name, say so with {option}.", option=column_option(column))
    return msg(
        "'{column}' may be {candidates}: say so with {option}.",
        column=column,
        candidates=either(map(_quoted, candidates)),
        option=column_option(column, candidates[0]),
    )


def _quoted(name: str) -> Message:
    return msg("'{name}'", name=name)
