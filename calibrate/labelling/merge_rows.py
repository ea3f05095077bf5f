"""What arriving labels do to the rows that a labels file holds for their criterion."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from calibrate.core.errors import InputError
from calibrate.core.messages import msg
from calibrate.data.options import DEFAULT_OPTIONS
from calibrate.data.schema.judged_text import JUDGED, changed_columns, refuse_other_text
from calibrate.data.schema.label_notes import NOTES, note_column
from calibrate.data.schema.label_rows import UNNAMED_RATER, Labels
from calibrate.data.table import Table
from calibrate.labelling.arriving import settled
from calibrate.labelling.labels_file import NO_LABELS

_KEY = ["id", "rater"]


@dataclass(frozen=True)
class Change:
    """What one criterion's labels do to the file."""

    kept: pd.DataFrame
    """Its rows that stay, under their row numbers, with any notes that arrived."""
    incoming: pd.DataFrame
    added: int
    known: int
    differing: pd.DataFrame
    total: int
    warnings: list[str]


def change_from(arrived: Labels, rows: Table, update: bool) -> Change:
    labels, stored = map(_with_every_note, (arrived.table, _stored(rows, arrived)))
    _refuse_other_text(labels, rows, stored, update)
    earlier = labels[_KEY].merge(stored, "left", on=_KEY)
    new = earlier["label"].isna()
    other_text = [
        bool(changed_columns(*pair)) for pair in zip(earlier[JUDGED], labels[JUDGED], strict=True)
    ]
    differs = ~new & ((labels["label"] != earlier["label"]) | np.array(other_text, bool))
    incoming, known = labels[new | (differs & update)], labels[~new & ~differs]
    noted = replace(rows, frame=_with_notes_added(rows, known, update))
    differing = labels[[*_KEY, "label"]].assign(on_disk=earlier["label"])[differs]
    return Change(
        *_kept_and_incoming(noted, incoming.sort_values(_KEY), arrived.dev_only),
        added=int(new.sum()),
        known=len(known),
        differing=differing,
        total=len(stored) + int(new.sum()),
        warnings=_under_two_names(labels, stored, rows.name),
    )


def _with_every_note(labels: pd.DataFrame) -> pd.DataFrame:
    return labels.reindex(columns=[*_KEY, "label", *NOTES]).astype("str").reset_index(drop=True)


def _refuse_other_text(
    labels: pd.DataFrame, rows: Table, stored: pd.DataFrame, update: bool
) -> None:
    """With `update`, a rater's label of the new text takes the place of theirs of the old."""
    again = pd.MultiIndex.from_frame(stored[_KEY]).isin(pd.MultiIndex.from_frame(labels[_KEY]))
    refuse_other_text(
        labels,
        stored[~(again & update)],
        what=msg("The labels that arrived"),
        where=msg("those in {path}", path=rows.name),
        fix=msg(
            "Give each version of the answers its own --out file. If the old text is gone for "
            "good, --update replaces the same rater's labels; delete those of other raters."
        ),
    )


def _with_notes_added(rows: Table, known: pd.DataFrame, update: bool) -> pd.DataFrame:
    """A label that arrives again may bring notes. One on disk gives way only with `update`."""
    frame = rows.frame.copy()
    notes = known.set_index(_KEY).reindex(_keys(rows)).set_axis(frame.index)
    for note in NOTES:
        column = note_column(note, frame.columns)
        on_disk = pd.Series(rows.values(column), frame.index).astype("str")
        taken = notes[note].notna() & (on_disk.isna() | ((on_disk != notes[note]) & update))
        if (taken := taken & rows.values("label").notna()).any():
            frame[column] = notes[note].where(taken, frame.get(column))
    return frame


def _keys(rows: Table) -> pd.MultiIndex:
    raters = pd.Series(rows.values("rater")).astype("str").fillna(UNNAMED_RATER)
    return pd.MultiIndex.from_arrays([pd.Series(rows.values("id")).astype("str"), raters])


def _under_two_names(arrived: pd.DataFrame, stored: pd.DataFrame, path: str) -> list[str]:
    """The server names a rater by email and its export files by number."""
    labels = pd.concat([arrived, stored])
    numbered = set(labels["id"][labels["rater"].str.isdecimal()])
    if numbered.isdisjoint(labels["id"][labels["rater"].str.contains("@")]):
        return []
    return [
        msg(
            "{path}: some items have labels from both a numbered rater and an email address. If "
            "one project was both pulled and imported from an export, each person now counts "
            "twice: delete the numbered rows.",
            path=path,
        )
    ]


def _stored(rows: Table, arrived: Labels) -> pd.DataFrame:
    """The labels that the rows hold."""
    path, scale = rows.name, arrived.scale
    try:
        return settled(rows, scale, DEFAULT_OPTIONS).table if len(rows.frame) else NO_LABELS
    except InputError as error:
        raise InputError(
            msg(
                "{error}\nThe labels that arrived are on the scale {scale}. If {path} holds the "
                "answers to another question, give --out a new file.",
                error=error,
                scale=scale,
                path=path,
            )
        ) from None


def _kept_and_incoming(
    rows: Table, incoming: pd.DataFrame, dev_only: frozenset[str]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    arriving = pd.MultiIndex.from_frame(incoming[_KEY])
    replaced = _keys(rows).isin(arriving) & rows.values("label").notna()
    headers = {note: note_column(note, rows.frame.columns) for note in NOTES}
    blank = [note for note in NOTES if incoming[note].isna().all()]
    incoming = incoming.drop(columns=blank).rename(columns=headers)
    was_dev = rows.values("id")[replaced & (rows.values("split") == "dev")]
    is_dev = incoming["id"].isin([*dev_only, *was_dev])
    if is_dev.any():
        incoming = incoming.assign(split=is_dev.map({True: "dev", False: None}))
    return rows.frame[~replaced], incoming
