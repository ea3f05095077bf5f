"""The samples table: a row for each item."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from calibrate.core.errors import InputError, UnclearError, suggest
from calibrate.core.messages import msg, sentences
from calibrate.core.packed_lists import PackedList, unpacked
from calibrate.core.records import ALONE, EARLIER_TURNS
from calibrate.data.cells import as_typed, quoted, translate, trimmed
from calibrate.data.column_names import LABELS, LENGTHS, OTHER_IDS, SAMPLES, column_key
from calibrate.data.options import DEFAULT_OPTIONS, ReadOptions, TableSource
from calibrate.data.places import unit_word
from calibrate.data.row_filter import rows_flags
from calibrate.data.schema.lengths import warn_of_unreadable_lengths
from calibrate.data.schema.passages import is_broken_list, read_passages, tuple_as_list
from calibrate.data.schema.rater_columns import with_judges_label_displaced
from calibrate.data.schema.sample_files import joined_samples
from calibrate.data.schema.turns import read_turns
from calibrate.data.sources import listed_sources, load_table, load_tables
from calibrate.data.table import Table, check_named_columns, matching_column, with_our_names
from calibrate.data.words import plain

NUMBERED = "numbered"
"""The key in a samples frame's `attrs` that is true where row numbers stand in for ids."""

_ROWS_AT_ONCE = 1_000
_LISTS = ("contexts", "reference", "relevant_contexts", "contexts_a", "contexts_b", EARLIER_TURNS)
_SPLITS = {
    **dict.fromkeys(["dev", "development", "val", "valid", "validation", "train"], "dev"),
    **dict.fromkeys(["开发", "开发集", "验证", "验证集", "训练", "训练集"], "dev"),
    **dict.fromkeys(["test", "测试", "测试集"], "test"),
}
_NUMBERED_PASSAGE = re.compile(r"(?:contexts?|passage|上下文|检索内容)(\d{1,4})")


def read_samples(source: TableSource, options: ReadOptions = DEFAULT_OPTIONS) -> pd.DataFrame:
    """`Dataset.samples`, but with plain lists. `attrs["warnings"]` holds any warnings."""
    return unpacked(samples_frame(load_samples(source, options)))


def iter_samples(
    source: TableSource, options: ReadOptions = DEFAULT_OPTIONS, rows: int = 10_000
) -> Iterator[pd.DataFrame]:
    """`read_samples`, `rows` at a time. CSV, JSON Lines and Parquet are never held whole."""
    seen = np.empty(0, np.int64)  # sorted hashes, a small part of the size of the ids themselves
    for part in load_tables(source, "samples", options, rows):
        table = _named(part, options)
        samples = samples_frame(table, first_number=len(seen) + 1)
        hashes = np.fromiter(map(hash, samples["id"].tolist()), np.int64)
        repeated = seen.searchsorted(hashes, "right") > seen.searchsorted(hashes)
        if repeated.any():
            problem = msg("the id {id} is used earlier too", id=quoted(samples["id"][repeated][:1]))
            raise table.error(repeated, problem, msg("Give each item its own id."))
        hashes.sort()
        seen = np.insert(seen, seen.searchsorted(hashes), hashes)
        yield unpacked(samples)


def find_column(samples: pd.DataFrame, typed: str, options: ReadOptions = DEFAULT_OPTIONS) -> str:
    """The column of `samples` that a user means, by its name in their file or by ours."""
    if column := matching_column(typed, samples.columns):
        return column
    key, known = column_key(typed), {**SAMPLES, **LENGTHS}
    renamed = [ours for ours, theirs in options.columns.items() if column_key(str(theirs)) == key]
    renamed += [ours for ours, ranks in known.items() if any(key in rank for rank in ranks)]
    for ours in renamed:
        if ours in samples:
            return ours
    raise InputError(
        msg(
            "The samples have no column '{typed}'. {fix}",
            typed=typed,
            fix=suggest(typed, samples.columns),
        )
    )


def load_samples(
    source: "TableSource | Sequence[TableSource]", options: ReadOptions, judges: Sequence[str] = ()
) -> Table:
    """The samples as they arrived, under our column names. `judges` are columns of verdicts."""
    tables = (load_table(one, "samples", options) for one in listed_sources(source))
    return joined_samples(
        [_named(with_judges_label_displaced(table, judges, options), options) for table in tables]
    )


def other_ids(table: Table) -> list[str]:
    """The columns such as `trace_id`, the likeliest first."""
    headers = {column_key(name): name for name in table.frame.columns}
    return [headers[key] for key in OTHER_IDS if key in headers]


def with_other_id(table: Table, *, unique: bool = True) -> Table:
    """A table that has no `id`, with a column such as `trace_id` as its id."""
    for name in [] if "id" in table else other_ids(table):
        ids = trimmed(table.frame[name])
        if ids.notna().all() and (ids.is_unique or not unique):
            return replace(
                table, frame=table.frame.assign(id=ids), sources=table.sources | {"id": name}
            )
    return table


def _named(table: Table, options: ReadOptions) -> Table:
    table = with_our_names(table, SAMPLES, options)
    check_named_columns(table, [name for name in SAMPLES if name not in LABELS], options)
    check_named_columns(table, ["id"], options)
    # Beside the text, a column of lengths is only a slice, and keeps the user's name for it.
    if ("answer" not in table and "answer_a" not in table) or LENGTHS.keys() & options.columns:
        table = with_our_names(table, LENGTHS, options)
        check_named_columns(table, LENGTHS, options)
    if ("answer_a" in table) != ("answer_b" in table):
        raise table.lacks(
            "answer_b" if "answer_a" in table else "answer_a", msg("A pair needs both.")
        )
    return table


def samples_frame(table: Table, first_number: int = 1) -> pd.DataFrame:
    """Check and tidy what `load_samples` gave."""
    ids = _ids(table, first_number)
    columns = {"id": ids}
    for name in table.frame.columns.drop("id", errors="ignore"):
        if (column := _column(table, name, ids)) is not None:
            columns[name] = column
    if "contexts" not in columns and (contexts := _numbered_passages(table)) is not None:
        columns["contexts"] = contexts
    samples = pd.DataFrame(columns, copy=False).reset_index(drop=True)
    warn_of_unreadable_lengths(table, samples)
    samples.attrs = {"warnings": tuple(table.warnings), NUMBERED: "id" not in table}
    return samples


def _ids(table: Table, first_number: int) -> pd.Series:
    index = table.frame.index
    if "id" not in table:
        return pd.Series(range(first_number, first_number + len(index)), index).astype("str")
    ids = table.filled("id")
    repeated = ids.duplicated().to_numpy()
    if repeated.any():
        first = ids.iloc[repeated.argmax()]
        problem = msg(
            "the id {id} is also in {at}",
            id=quoted([first]),
            at=table.at(int((ids == first).argmax())),
        )
        fix = msg(
            "Give each item its own id and one row; several raters' labels go in a column each."
        )
        flags = rows_flags(table, ids)
        if flags:
            typed = " ".join(flags)
            fix = sentences(
                fix, msg("If it holds people's rows and a judge's, give `{flags}`.", flags=typed)
            )
        elif "question" in table and "answer" in table and "group" not in table:
            fix = sentences(
                fix,
                msg(
                    "If the id names the question, give `--column group={id}`.",
                    id=table.sources["id"],
                ),
            )
        raise UnclearError(str(table.error(repeated, problem, fix)), flags)
    return ids


def _column(table: Table, name: str, ids: pd.Series) -> pd.Series | None:
    """One column, tidied; None for one of ours that nobody filled in."""
    if name in _LISTS:
        return _lists(table, name)
    cells = table.frame[name]
    text = trimmed(cells)
    if text.isna().all():
        return None if name in SAMPLES else text
    if name in ("question", "answer", "answer_a", "answer_b"):
        typed = as_typed(cells)
        if name != "question" and (empty := (typed.notna() & text.isna()).to_numpy()).any():
            table.warn(
                msg(
                    "'{name}' is empty in {count:,} {unit}, first {at}. Each counts as an empty "
                    "answer.",
                    name=name,
                    count=empty.sum(),
                    unit=unit_word(table.unit, empty.sum()),
                    at=table.at(int(empty.argmax())),
                )
            )
        return typed.mask(text.isna()) if name == "question" else typed
    if name == "group":
        return text.fillna(ALONE + ids)
    return read_splits(table) if name == "split" else text


def _lists(table: Table, name: str) -> pd.Series:
    """The passages, which take the cells' place in the table so that no text is held twice."""
    starts = range(0, len(table.frame), _ROWS_AT_ONCE)
    parts = deque(table.frame[name].iloc[at : at + _ROWS_AT_ONCE].copy() for at in starts)
    table.frame[name] = None
    lists: list[PackedList] = []
    broken = np.zeros(len(table.frame), bool)
    while parts:
        for cell in parts.popleft().tolist():
            read = read_turns if name == EARLIER_TURNS else read_passages
            passages = read(cell if name == "reference" else tuple_as_list(cell))
            broken[len(lists)] = is_broken_list(cell, passages)
            lists.append(PackedList(passages))
        pa.default_memory_pool().release_unused()
    if broken.any():
        table.warn(
            msg(
                "'{name}' opens like a list but is not one in {count:,} {unit}, first {at}. Each "
                "is read as one passage; was it cut off?",
                name=name,
                count=broken.sum(),
                unit=unit_word(table.unit, broken.sum()),
                at=table.at(int(broken.argmax())),
            )
        )
    table.frame[name] = pd.Series(lists, table.frame.index, dtype=object)
    return table.frame[name]


def _numbered_passages(table: Table) -> pd.Series | None:
    """A spreadsheet often has a column for each passage: `context_1`, `context_2` and so on."""
    numbered = sorted(
        (int(match[1]), name)
        for name in table.frame.columns
        if (match := _NUMBERED_PASSAGE.fullmatch(column_key(name)))
    )
    if not numbered:
        return None
    rows = table.frame[[name for _, name in numbered]].to_numpy(object)
    return pd.Series([PackedList(read_passages(row)) for row in rows], table.frame.index)


def read_splits(table: Table) -> pd.Series:
    """Each row's `dev` or `test`."""
    typed = table.values("split")
    if (blank := typed.isna()).any():
        fix = msg("Fill it in, or extend the split to the new rows with `calibrate split`.")
        raise table.error(blank, msg("'split' is blank"), fix)
    splits = translate(typed, lambda text: _SPLITS.get(plain(text)))
    if (unknown := splits.isna()).any():
        fix = msg("Write dev or test, or rename the column if it means something else.")
        raise table.error(
            unknown, msg("{value} is not a split", value=quoted(typed[unknown][:1])), fix
        )
    return pd.Series(splits, table.frame.index).astype("str")
