"""Read the cells of one sample as text and passages."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pandas as pd

from calibrate.core.errors import InputError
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
            others = f" and {len(blank) - 1} more" if len(blank) > 1 else ""
            raise InputError(
                f"{who} needs '{column}', which is blank for the item "
                f"'{samples['id'].iloc[blank[0]]}'{others}. Fill it in, or remove the item."
            )


def _lacking_columns(samples: pd.DataFrame, lacking: list[str], who: str) -> InputError:
    """Name every column that is lacking, and the samples' own that may hold it."""
    quoted = " and ".join(f"'{column}'" for column in lacking)
    sentences = [
        f"{who} needs the column{'s' if lacking[1:] else ''} {quoted}, but the samples have only "
        f"{', '.join(map(str, samples.columns))}."
    ]
    likely: dict[str, str] = {}
    for column in lacking:
        if column in SAMPLES:
            free = samples.drop(columns=list(likely.values()))
            candidates = likely_columns(column, free)
            likely[column] = candidates[0] if candidates else ""
            perhaps = " or ".join(f"'{name}'" for name in candidates)
            sentences.append(
                (f"'{column}' may be {perhaps}: " if candidates else "If it has another name, ")
                + f"say so with {column_option(column, likely[column] or 'YOUR_COLUMN')}."
            )
            likely = {ours: theirs for ours, theirs in likely.items() if theirs}
    rest = "Otherwise add it" if sentences[1:] else "Add it"
    return about_columns(" ".join([*sentences, f"{rest}, or choose another rubric."]), **likely)
