"""A sheet of four criteria. Each answer spells out its labels, so a scripted judge can be right."""

import re

import pandas as pd
import yaml
from openpyxl import load_workbook

from calibrate.rubrics.rubric import load_rubric
from tests.calling.labs import AGREEMENT_ONLY
from tests.calling.scripted_server import verdict

RUBRICS = {
    "faithful": "faithfulness",
    "relevant": "answer-relevance",
    "完整": "completeness",
    "concise": "conciseness",
}
LOW_BAR = AGREEMENT_ONLY | {"min_agreement": 0.7}


def label(number, criterion):
    return "fail" if number >> list(RUBRICS).index(criterion) & 1 else "pass"


def sheet(items, criteria=RUBRICS):
    return pd.DataFrame(
        {
            "id": f"s{n}",
            "question": f"What about item {n}?",
            "contexts": "A passage.",
            "reference": "This.",
            "answer": f"Answer #{n:04}",
            **{name: label(n, name) for name in criteria},
        }
        for n in range(items)
    )


def filled_in(path):
    """A blind sheet of all four criteria, answered rightly."""
    book = load_workbook(path)
    for cells in book.worksheets[1].iter_rows(min_row=3):
        number = int(re.search(r"#(\d+)", " ".join(str(cell.value) for cell in cells))[1])
        for cell, name in zip(cells, RUBRICS, strict=False):
            cell.value = label(number, name)
    book.save(path)
    return path


def right_except_on(*criteria):
    """A script for the chat server, which tells the criterion by the rubric in its prompt."""
    questions = {name: load_rubric(rubric) for name, rubric in RUBRICS.items()}
    questions = {name: each.question(each.usual_scale) for name, each in questions.items()}

    def reply(asked):
        name = next(name for name, question in questions.items() if question in asked.system)
        number = int(re.search(r"#(\d+)", asked.user)[1])
        return verdict("pass" if name in criteria else label(number, name))

    return reply


def write_lab(folder, table, judges, criteria=RUBRICS, **keys):
    table.to_csv(folder / "sheet.csv", index=False)
    study = {"samples": "sheet.csv", "criteria": criteria, "judges": judges, "policy": LOW_BAR}
    text = yaml.safe_dump(study | keys, sort_keys=False, allow_unicode=True)
    (folder / "study.yaml").write_text(text, encoding="utf-8")
    return folder / "study.yaml"
