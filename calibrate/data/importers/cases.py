"""An evaluation tool's test cases as samples, and its result file as a verdict table."""

import json
import math
import unicodedata
from collections.abc import Iterable
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from typing import Any

import pandas as pd

from calibrate.core.records import EARLIER_TURNS
from calibrate.data.cells import cell_text, read_number
from calibrate.data.column_names import VERDICTS, column_key
from calibrate.data.formats.json_files import JSON_SUFFIXES
from calibrate.data.importers.export_files import export_records, read_record, table_records
from calibrate.data.importers.payloads import (
    answer_in,
    field,
    passages_beside,
    passages_in,
    question_in,
)
from calibrate.data.importers.registry import record_export_of
from calibrate.data.importers.traces import Case, Record, Score
from calibrate.data.options import ReadOptions, TableSource
from calibrate.data.places import place_in
from calibrate.data.schema.generated import QUESTION_BY_MODEL
from calibrate.data.table import Table, matching_column

_ANSWER_KEYS = frozenset().union(*VERDICTS["verdict"], *VERDICTS["score"])


def digest(*texts: Any) -> str:
    """The same however a spreadsheet spells the spaces and accents."""
    spelling = unicodedata.normalize("NFKC", json.dumps(texts, ensure_ascii=False))
    return sha256(spelling.encode(errors="replace")).hexdigest()[:12]


def text(value: Any) -> str | None:
    """A field as text that can be stored, or None for a blank."""
    return None if value is None else (cell_text(value) or "").strip() or None


def case_sample(case: Case) -> dict[str, Any]:
    """Where the tool gives no id, the texts make one, so that two tools' results meet."""
    (question, earlier), answer = question_in(case.input), answer_in(case.output)
    passages = passages_beside({"contexts": case.passages} if case.passages else case.input)
    return {
        "id": text(case.id) or digest(question, answer, passages or [], earlier),
        "question": question,
        "contexts": passages,
        "answer": answer,
        "reference": passages_in(case.reference) or None,
        "generator": text(case.model),
        "group": text(case.conversation),
        EARLIER_TURNS: earlier,
        QUESTION_BY_MODEL: text(case.question_by_model),
    }


def said(score: Score) -> tuple[str | None, str | None]:
    """Its word and its number. Tools put either in either place."""
    values = [value for value in (text(score.label), text(score.number)) if value]
    words = [value for value in values if math.isinf(read_number(value))]
    numbers = [text(number) for number in map(read_number, values) if math.isfinite(number)]
    word = words[0] if words else None
    return {"true": "pass", "false": "fail"}.get(str(word).lower(), word), next(iter(numbers), None)


def verdict_row(score: Score) -> dict[str, str | None]:
    word, number = (None, None) if score.failed else said(score)
    return {
        "judge": text(score.name),
        "verdict": word,
        "score": number,
        "failure": "error" if score.failed else None,
        "model": text(score.by),
        "explanation": text(score.comment),
    }


def tool_verdicts(
    table: Table, source: TableSource, samples: pd.DataFrame, options: ReadOptions, by_score: bool
) -> Table:
    """Each metric as a judge, if an evaluation tool wrote the table and no column is named.

    With `by_score`, the user's threshold decides in place of the tool's.
    """
    if not {"verdict", "score"}.isdisjoint(options.columns):
        return table
    records: Iterable[Record] = table_records(table)
    if not isinstance(source, pd.DataFrame) and Path(source).suffix.lower() in JSON_SUFFIXES:
        records = export_records(Path(source).expanduser(), options)
    first = next(table_records(replace(table, frame=table.frame[:1])))
    has_answers = not _ANSWER_KEYS.isdisjoint(map(column_key, first))
    if options.rows or (has_answers and "success" not in first):
        return table
    rows: list[dict[str, Any]] = []
    numbers: list[int] = []
    for number, record in zip(table.frame.index, records, strict=False):
        export = record_export_of(record) if isinstance(record, dict) else None
        if not rows and not (export and export.has_cases):
            return table
        for case in read_record(record, place_in(table.name, table.unit, number))[1]:
            assert isinstance(case, Case)
            sample = _named_id(case_sample(case), record, table, options)
            own = [verdict_row(score) for score in case.scores if score.role == "verdict"]
            rows += [
                {key: sample[key] for key in ("id", "question", "answer")} | row for row in own
            ]
            numbers += [number] * len(own)
    if not rows:
        return table
    frame = pd.DataFrame(rows, numbers, dtype="str")
    if by_score:
        frame["verdict"] = frame["verdict"].mask(frame["score"].notna())
    unmatched = [] if "id" in options.columns else _columns_that_do_not_match(frame, samples)
    return replace(table, frame=frame.drop(columns=unmatched))


def _named_id(
    sample: dict[str, Any], record: Record, table: Table, options: ReadOptions
) -> dict[str, Any]:
    column = matching_column(str(options.columns.get("id")), table.frame.columns)
    return sample | {"id": text(field(record, column))} if column else sample


def _columns_that_do_not_match(verdicts: pd.DataFrame, samples: pd.DataFrame) -> list[str]:
    """A tool's id may name its own run or row. Then the texts say which sample is meant."""
    if "answer" not in samples or verdicts["answer"].isna().all():
        return ["question", "answer"]
    theirs = samples.set_index("id")["answer"].str.strip().reindex(verdicts["id"])
    same = theirs.to_numpy(object) == verdicts["answer"].str.strip().to_numpy(object)
    if verdicts["id"].isin(samples["id"]).all() and same.mean() > 0.5:
        return []
    known = samples.reindex(columns=["question"])["question"].astype("str").str.strip()
    return ["id"] if verdicts["question"].str.strip().isin(known).all() else ["id", "question"]
