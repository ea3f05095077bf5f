"""The `judged` column: a fingerprint of the text that a label or a verdict was given on.

It reads `text1 question:1a2b3c4d answer:5e6f7a8b`. Each column has a hash of its own, so it can be
checked without the rubric, and against samples that lack some of the columns.
"""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import cache
from hashlib import sha256
from typing import Any

import pandas as pd

from calibrate.core.errors import InputError
from calibrate.core.messages import either, msg, plural
from calibrate.core.records import Dataset
from calibrate.data.cells import quoted, translate
from calibrate.data.column_names import TEXTS, column_key
from calibrate.data.options import ReadOptions
from calibrate.data.table import Table, matching_column
from calibrate.data.words import plain

JUDGED = "judged"

_VERSION = "text1"
_FINGERPRINT = re.compile(_VERSION + r"(?: \S+:[0-9a-f]{8})+")
_UNSEEN = re.compile("[\x00-\x08\x0e-\x1b\x7f\u200b\u2060\ufeff\ufffe\uffff]")
_ANSWERS = ("answer", "answer_a", "answer_b")
_MAY_BE_ALTERED = re.compile(r"[\W\d_]*|#\S+|.*(?:\.\.\.|…)", re.DOTALL)
"""A number, a date or an error as a spreadsheet rewrites them, or a text that was cut short."""

_key = cache(column_key)


def tidied(cell: Any) -> str:
    """A cell's text without what a spreadsheet may change: line ends, spaces, unseen marks."""
    if not isinstance(cell, str):
        cell = " ".join(cell) if isinstance(cell, Iterable) else ""
    text = " ".join(unicodedata.normalize("NFC", _UNSEEN.sub("", cell)).split())
    return text.lower() if text in ("TRUE", "FALSE", "True", "False") else text


def text_fingerprint(cells: Mapping[Any, Any]) -> str:
    """The fingerprint of one item's cells. A pair's are in stored order, however it was shown."""
    hashes = (
        f"{'_'.join(name.split())}:{sha256(tidied(cell).encode()).hexdigest()[:8]}"
        for name, cell in cells.items()
    )
    return " ".join([_VERSION, *hashes]) if cells else ""


def text_fingerprints(samples: pd.DataFrame, columns: Iterable[str]) -> "pd.Series[str]":
    """The fingerprint of each row, over those of `columns` that the samples have."""
    wanted = set(map(_key, columns))
    names = [name for name in samples.columns if _key(name) in wanted]
    rows = samples[["id", *names]].itertuples(index=False, name=None)
    found = [text_fingerprint(dict(zip(names, row[1:], strict=True))) or None for row in rows]
    return pd.Series(found, samples.index, dtype="str")


def recorded_fingerprints(table: Table) -> "pd.Series[str]":
    """Each row's `judged`. Anything else in a column of that name is the user's own."""
    column = matching_column(JUDGED, table.frame.columns) or JUDGED
    typed = translate(
        table.values(column),
        lambda text: tidied(text).lower() if text.lower().startswith(_VERSION) else None,
    )
    damaged = ~typed.isna() & translate(typed, _if_whole).isna()
    if damaged.any():
        problem = msg(
            "the fingerprint {value} in '{column}' has been changed",
            value=quoted(typed[damaged][:1]),
            column=column,
        )
        raise table.error(damaged, problem, msg("Copy it back from the file as it was written."))
    return pd.Series(typed, table.frame.index).astype("str")


def fingerprints_in(table: Table, options: ReadOptions) -> "pd.Series[str]":
    """Each row's `judged`, or else the fingerprint of the answers that stand in the row."""
    recorded = recorded_fingerprints(table)
    columns = {ours: found for ours in _ANSWERS if (found := _column(table, ours, options))}
    if not columns:
        return recorded
    # A reversed pair may stand in either order, and a probe edits the text.
    as_stored = table.values("probe").isna()
    for name in ("shown_order", "order"):
        as_stored &= translate(table.values(name), plain) != "ba"
    own = []
    for usable, *texts in zip(as_stored, *map(table.values, columns.values()), strict=True):
        whole = {
            name: text
            for name, text in zip(columns, texts, strict=True)
            if usable and isinstance(text, str) and not _MAY_BE_ALTERED.fullmatch(text)
        }
        own.append(text_fingerprint(whole) or None)
    return recorded.where(recorded.notna(), pd.Series(own, recorded.index, dtype="str"))


def changed_columns(then: Any, now: Any) -> list[str]:
    """The columns that two fingerprints both cover, and differ in. Either may be missing."""
    if not isinstance(then, str) or not isinstance(now, str) or then == now:
        return []
    current = {_key(name): digest for name, digest in _hashes(now).items()}
    return [name for name, old in _hashes(then).items() if current.get(_key(name), old) != old]


def fingerprints_for(recorded: pd.DataFrame, samples: pd.DataFrame) -> pd.DataFrame:
    """`id` and `judged` of the samples that `recorded` names, over the columns that it covers."""
    recorded = recorded.dropna(subset=JUDGED)
    columns = {name for each in recorded[JUDGED].unique() for name in _hashes(each)}
    named = samples[samples["id"].astype(object).isin(recorded["id"])]
    return pd.DataFrame({"id": named["id"], JUDGED: text_fingerprints(named, columns)})


def refuse_other_text(
    then: pd.DataFrame, now: pd.DataFrame, *, what: str, where: str, fix: str
) -> None:
    """Both tables have `id` and `judged`. In the message, they are `what` and `where`."""
    sides = [side[["id", JUDGED]].dropna().astype("str").drop_duplicates() for side in (then, now)]
    pairs = sides[0].merge(sides[1], on="id").itertuples(index=False, name=None)
    other = [(item, old, new) for item, old, new in pairs if changed_columns(old, new)]
    if not other:
        return
    ids = list(dict.fromkeys(item for item, _, _ in other))
    columns = dict.fromkeys(name for _, old, new in other for name in changed_columns(old, new))
    swapped = all(sorted(_hashes(a).values()) == sorted(_hashes(b).values()) for _, a, b in other)
    cause = (
        msg(
            "The two sides of each have changed places, so a and b would be read the wrong way "
            "round: put them back."
        )
        if swapped
        else fix
    )
    raise InputError(
        plural(
            "{what} were given on other text than {where}: the {columns} differs for {n:,} item "
            "({ids}). {cause}",
            "{what} were given on other text than {where}: the {columns} differs for {n:,} items "
            "({ids}). {cause}",
            len(ids),
            what=what,
            where=where,
            columns=either(columns),
            ids=quoted(ids),
            cause=cause,
        )
    )


def refuse_verdicts_on_other_text(table: Table, dataset: Dataset, options: ReadOptions) -> None:
    """Verdicts that say what they judged must be on the samples' text, and on the labels'."""
    ids = pd.Series(table.values("id"), table.frame.index)
    if matching_column(JUDGED, table.frame.columns):
        recorded = pd.DataFrame({"id": ids, JUDGED: recorded_fingerprints(table)})
        refuse_other_text(
            recorded,
            fingerprints_for(recorded, dataset.samples),
            what=msg("{table}: these verdicts", table=table.name),
            where=msg("the samples hold"),
            fix=msg("Give the samples that were judged, or judge these again."),
        )
    if dataset.judged is not None:
        labelled = table.only(ids.isin(dataset.judged["id"]).to_numpy())
        own = fingerprints_in(labelled, options)
        refuse_other_text(
            dataset.judged,
            pd.DataFrame({"id": labelled.values("id"), JUDGED: own.array}),
            what=msg("The labels"),
            where=msg("the verdicts in {table}", table=table.name),
            fix=msg(
                "Each version of the answers needs its own labels: give those, or collect them."
            ),
        )


def _if_whole(text: str) -> str | None:
    return text if _FINGERPRINT.fullmatch(text) else None


def _hashes(fingerprint: str) -> dict[str, str]:
    return {part[:-9]: part[-8:] for part in fingerprint.split()[1:]}


def _column(table: Table, ours: str, options: ReadOptions) -> str | None:
    """The column that surely holds this text. With no question, `response` may be a judge's."""
    named = options.columns.get(ours)
    if isinstance(named, str):
        return matching_column(named, table.frame.columns)
    keys = {name: column_key(name) for name in table.frame.columns}
    has_question = not frozenset().union(*TEXTS["question"][:2]).isdisjoint(keys.values())
    sure = frozenset().union(*TEXTS[ours][: 2 if has_question else 1])
    found = [name for name, key in keys.items() if key in sure]
    return found[0] if len(found) == 1 else None
