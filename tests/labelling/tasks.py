"""Samples for each of the three tasks, and a rater who knows their right labels."""

import json
import re
from dataclasses import dataclass

import pandas as pd

from calibrate.data.importers.label_studio import tasks_table
from calibrate.data.options import DEFAULT_OPTIONS
from calibrate.labelling.arriving import settled, with_rater_names
from tests.calling.labs import pair_samples, single_samples


@dataclass(frozen=True)
class Task:
    name: str
    rows: list
    options: tuple

    def write(self, folder):
        path = folder / f"{self.name}.jsonl"
        path.write_text("".join(json.dumps(row) + "\n" for row in self.rows), encoding="utf-8")
        return path

    def label_for(self, shown):
        """What a rater answers who sees these texts, in this order."""
        first = re.search("SOUND|WRONG", shown)[0] == "SOUND"
        answers = {"binary": ("fail", "pass"), "graded": ("1", "4"), "pairwise": ("b", "a")}
        return answers[self.name][first]

    @property
    def right_labels(self):
        grades = {"pass": "4", "fail": "1"} if self.name == "graded" else {}
        return {row["id"]: grades.get(row["label"], row["label"]) for row in self.rows}


def _with(rows, **columns):
    return [row | columns for row in rows]


SINGLE = _with(single_samples(12), generator="secret-model", verdict="secret-verdict")
PAIRS = _with(pair_samples(12), generator_a="secret-model", generator_b="secret-other")
TASKS = (
    Task("binary", SINGLE, ("--rubric", "faithfulness")),
    Task("graded", SINGLE, ("--rubric", "faithfulness", "--scale", "1-4")),
    Task("pairwise", PAIRS, ("--rubric", "pairwise")),
)


def labels_from_tasks(tasks, options=DEFAULT_OPTIONS, rater_names=None):
    """As `labels pull` reads a project of one question."""
    labels = settled(tasks_table(tasks, "Label Studio"), None, options)
    return with_rater_names(labels, rater_names or {})


def labels_by_rater(path):
    table = pd.read_csv(path, dtype=str, encoding="utf-8-sig")
    return {
        rater: dict(zip(rows["id"], rows["label"], strict=True))
        for rater, rows in table.groupby("rater")
    }
