"""What a label may carry besides itself: its criterion, the text that it judged, a comment,
and the name of the queue that chose it."""

import re
from collections.abc import Iterable
from dataclasses import replace

import pandas as pd

from calibrate.core.errors import InputError
from calibrate.core.label_queue import MARK_PATTERN
from calibrate.core.messages import msg
from calibrate.data.cells import quoted, translate
from calibrate.data.column_names import column_key
from calibrate.data.schema.judged_text import JUDGED
from calibrate.data.table import Table

CRITERION, COMMENT, QUEUE = "criterion", "comment", "queue"
NOTES = (CRITERION, JUDGED, COMMENT, QUEUE)

_OTHER_NAMES = {COMMENT: ("comments", "备注", "備註")}
NOTE_KEYS = frozenset([*NOTES, *_OTHER_NAMES[COMMENT]])


class SeveralCriteriaError(InputError):
    """Labels that were read as one question's are those of several."""

    def __init__(self, message: str, names: Iterable[str] = ()) -> None:
        super().__init__(message)
        self.names = list(names)


def note_column(note: str, headers: Iterable[str]) -> str:
    """The header under which a table keeps this note, or would."""
    keys = {column_key(header): header for header in headers}
    return next((keys[key] for key in (note, *_OTHER_NAMES.get(note, ())) if key in keys), note)


def queue_mark(cell: object) -> str | None:
    """A planned queue's name. The column also says other things, such as `random`."""
    return cell if isinstance(cell, str) and re.fullmatch(MARK_PATTERN, cell) else None


def notes_in(table: Table, judged: "pd.Series[str]") -> pd.DataFrame:
    """The table's `NOTES`, on its own index."""
    criterion, comment = (
        table.values(note_column(name, table.frame.columns)) for name in (CRITERION, COMMENT)
    )
    columns = {CRITERION: criterion, JUDGED: judged.array, COMMENT: comment}
    columns[QUEUE] = translate(table.values(note_column(QUEUE, table.frame.columns)), queue_mark)
    notes = pd.DataFrame(columns, table.frame.index).astype("str")
    if len(distinct_criteria(criterion.categories)) > 1:
        _refuse_several_questions(table, notes)
        notes[CRITERION] = None  # It says something about the items instead.
    return notes


def with_notes(rows: Table, notes: pd.DataFrame) -> Table:
    """Settled labels, each with the notes of the row that it came from. None is all blank."""
    own = notes[~notes.index.duplicated()].reindex(rows.frame.index).dropna(axis=1, how="all")
    return replace(rows, frame=rows.frame.assign(**{name: own[name].array for name in own.columns}))


def distinct_criteria(names: Iterable[object]) -> list[str]:
    """One spelling of each."""
    return list({column_key(name): name for name in names if isinstance(name, str)}.values())


def answers_several(table: Table, judged: "pd.Series[str]") -> bool:
    """Whether the `criterion` column tells questions apart, and not kinds of item."""
    named = table.values(note_column(CRITERION, table.frame.columns))
    keys = pd.Series(translate(named, column_key)).astype("str")
    asked_twice = (keys.groupby(table.values("id").codes).nunique() > 1).any()
    return bool(asked_twice or keys[judged.notna().to_numpy()].nunique() > 1)


def _refuse_several_questions(table: Table, notes: pd.DataFrame) -> None:
    if answers_several(table, notes[JUDGED]):
        names = distinct_criteria(notes[CRITERION])
        raise SeveralCriteriaError(
            msg(
                "{table}: these labels answer several questions: {names}. Choose one with "
                "`--rows labels.{criterion}={first}`, or list them under `criteria` in a study. If "
                "they are one question, give them one name in the '{criterion}' column.",
                table=table.name,
                names=quoted(names),
                first=names[0],
                criterion=CRITERION,
            ),
            names,
        )
