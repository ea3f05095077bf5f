"""Spans and scores wait in a temporary database, since an export has them in any order."""

import json
import math
import sqlite3
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import groupby
from operator import itemgetter
from typing import Any

from calibrate._import.assembly import Step
from calibrate.data.importers.cases import digest, text

_TABLES = """
PRAGMA journal_mode = OFF;
CREATE TABLE spans (trace, id, is_top, start, step, PRIMARY KEY (trace, id));
CREATE INDEX spans_by_id ON spans (id);
CREATE TABLE samples (id PRIMARY KEY, conversation, start, sample);
CREATE TABLE scores (trace, span, role, name, rater, time, score);
"""
_SCORES = """
SELECT samples.id, role, name, rater, score FROM scores
LEFT JOIN spans ON spans.rowid = (SELECT rowid FROM spans WHERE spans.id = scores.span)
LEFT JOIN samples ON samples.id = coalesce(spans.trace, scores.trace, scores.span)
WHERE role = ?
ORDER BY samples.id, name, rater, coalesce(is_top, scores.span IS NULL), time, scores.rowid
"""


def _seconds(time: Any) -> float:
    """A date in ISO form, or a count from 1970 in any unit. 0 if it is neither."""
    try:
        count = float(time := text(time) or "0")
    except ValueError:
        try:
            moment = datetime.fromisoformat(time)
        except ValueError:
            return 0
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    while 1e11 < count < math.inf:
        count /= 1000
    return count


class Scratch:
    def __init__(self) -> None:
        self._db = sqlite3.connect("")  # on disk, and gone when closed
        self._db.executescript(_TABLES)

    def close(self) -> None:
        self._db.close()

    def add_step(self, trace: str, start: Any, step: Step) -> None:
        """A span that two exports share counts once."""
        row = (trace, step["id"], not step["parent"], _seconds(start), json.dumps(step))
        self._db.execute("INSERT OR REPLACE INTO spans VALUES (?, ?, ?, ?, ?)", row)

    def traces(self) -> Iterator[tuple[str, float, list[Step]]]:
        rows = self._db.execute("SELECT trace, start, step FROM spans ORDER BY trace, start, rowid")
        for trace, own in groupby(rows, itemgetter(0)):
            spans = list(own)
            yield trace, spans[0][1], [json.loads(step) for *_, step in spans]

    def add_sample(self, sample: dict[str, Any], start: Any) -> str:
        """Its id, which gets a suffix if another answer has it already."""
        texts = itemgetter("question", "answer", "contexts")
        known = self._db.execute("SELECT sample FROM samples WHERE id = ?", [sample["id"]])
        if (other := known.fetchone()) and texts(json.loads(other[0])) != texts(sample):
            sample = sample | {"id": f"{sample['id']}-{digest(*texts(sample))}"}
        row = (sample["id"], sample["group"], _seconds(start), json.dumps(sample))
        self._db.execute("INSERT OR IGNORE INTO samples VALUES (?, ?, ?, ?)", row)
        return str(sample["id"])

    def samples(self) -> Iterator[dict[str, Any]]:
        """Each conversation's turns together, and in order."""
        rows = self._db.execute("SELECT sample FROM samples ORDER BY conversation, start, rowid")
        return (json.loads(sample) for (sample,) in rows)

    def add_score(self, trace: Any, span: Any, role: str, time: Any, row: dict[str, Any]) -> None:
        name = row.get("judge") or row.get("criterion")
        cells = (text(trace), text(span), role, name, row.get("rater"), _seconds(time))
        self._db.execute("INSERT INTO scores VALUES (?,?,?,?,?,?,?)", (*cells, json.dumps(row)))

    def scores(self, role: str) -> Iterator[tuple[str | None, list[dict[str, Any]]]]:
        """A sample's scores of one name and rater. The last is the latest on the whole trace."""
        for (item, *_), own in groupby(self._db.execute(_SCORES, [role]), itemgetter(0, 2, 3)):
            yield item, [json.loads(row[-1]) for row in own]
