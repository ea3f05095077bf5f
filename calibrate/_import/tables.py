"""Write the three tables from the scratch database, a part at a time."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from calibrate._import.roles import thumb
from calibrate._import.scratch import Scratch
from calibrate.core.records import EARLIER_TURNS
from calibrate.data.cells import read_number
from calibrate.data.formats.write import append_csv
from calibrate.data.importers.cases import digest
from calibrate.data.schema.generated import QUESTION_BY_MODEL

MAX_EARLIER_TURNS = 20
_ROWS_AT_ONCE = 5_000
_SAMPLE_COLUMNS = ("id", "question", "contexts", "answer", "reference", "generator", "group")


def standing_scores(scratch: Scratch, role: str, dropped: Counter[str]) -> Iterator[dict[str, Any]]:
    """One for each sample, name and rater. `dropped` counts the `unmatched` and the `replaced`."""
    for item, rows in scratch.scores(role):
        if item is None:
            dropped["unmatched"] += len(rows)
        else:
            dropped["replaced"] += sum(row != rows[-1] for row in rows)
            yield {"id": item, **rows[-1]}


def feedback_by_id(scratch: Scratch, dropped: Counter[str]) -> dict[str, str]:
    """Where a trace has several, `down` stands."""
    rows = standing_scores(scratch, "feedback", dropped)
    given = [(row["id"], row["criterion"], row["label"]) for row in rows]
    starred = {name for _, name, value in given if 1 < read_number(value) < float("inf")}
    feedback: dict[str, str] = {}
    for item, name, value in given:
        if feedback.get(item) != "down":
            feedback[item] = thumb(value, name in starred)
    return feedback


def write_samples(scratch: Scratch, filled: set[str], feedback: dict[str, str], path: Path) -> int:
    columns = [name for name in (*_SAMPLE_COLUMNS, QUESTION_BY_MODEL) if name in filled]
    conversation, count = None, 0
    so_far: list[Sequence[str]] = []
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
        for sample in scratch.samples():
            same = conversation is not None and sample.get("group") == conversation
            earlier = sample[EARLIER_TURNS] or (so_far if same else [])
            conversation = sample.get("group")
            so_far = [*earlier, ("user", sample["question"]), ("assistant", sample["answer"])]
            # With no id for the conversation, its turns are known by how it opened.
            sample["group"] = conversation or digest(next(t for by, t in so_far if by == "user"))
            sample["contexts"] = sample["contexts"] or []
            so_far = so_far[-MAX_EARLIER_TURNS:]
            row = {name: sample.get(name) for name in columns}
            if earlier:
                turns = earlier[-MAX_EARLIER_TURNS:]
                row[EARLIER_TURNS] = [{"role": role, "content": said} for role, said in turns]
            if feedback:
                row["feedback"] = feedback.get(sample["id"])
            file.write(json.dumps(row, ensure_ascii=False) + "\n")
            count += 1
    return count


def write_scores(rows: Iterator[dict[str, Any]], path: Path) -> int:
    count = 0
    while part := list(islice(rows, _ROWS_AT_ONCE)):
        append_csv(pd.DataFrame(part, dtype="str"), path)
        count += len(part)
    return count
