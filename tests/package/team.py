"""A scripted team for the tutorial: exported traces, four judges behind a server, and raters."""

import json
import random
import re
from pathlib import Path

import openpyxl

from tests.calling.scripted_server import verdict

# The best is not listed first in the tutorial's study, so the dev items have to find it.
ACCURACY = {
    "gpt-6-luna": 0.90,
    "claude-haiku-5-5": 0.96,
    "gpt-4o-mini": 0.84,
    "claude-sonnet-5": 0.88,
}
_FILLER = "Ask us if you need more. "


class Team:
    def __init__(self, traces, pass_rate=0.85, accuracy=ACCURACY, seed=0):
        self.traces, self.pass_rate, self.accuracy, self.seed = traces, pass_rate, accuracy, seed

    def chance(self, *of):
        return random.Random(str((self.seed, *of))).random()

    def passes(self, order):
        return self.chance("truth", order) < self.pass_rate

    def answer(self, order):
        days = 5 if self.passes(order) else 2
        return f"Order {order} arrives in {days} days. " + _FILLER * (order % 4)

    def export(self, path):
        """Observations, as Langfuse's API gives them."""
        spans = []
        for order in range(self.traces):
            question, answer = f"When does order {order} arrive?", self.answer(order)
            common = {"traceId": f"t{order}", "startTime": "2026-01-01T00:00:00Z"}
            inner = common | {"parentObservationId": f"{order}-top"}
            passages = [{"text": f"Order {order} ships in 5 days."}]
            said = [{"role": "user", "content": question}]
            reply = {"role": "assistant", "content": answer}
            spans += [
                _span(common, f"{order}-top", "SPAN", {"query": question}, answer),
                _span(inner, f"{order}-search", "RETRIEVER", question, passages),
                _span(inner, f"{order}-write", "GENERATION", said, reply) | {"model": "qwen3-8b"},
            ]
        Path(path).write_text(json.dumps({"data": spans}), encoding="utf-8")

    def judge(self, asked):
        order, passes = _read(asked.user)
        right = self.chance(asked.model, order) < self.accuracy[asked.model]
        return verdict("pass" if passes == right else "fail")

    def fill_in(self, path):
        """Label a blind sheet from what it shows."""
        book = openpyxl.load_workbook(path)
        for row in book.worksheets[1].iter_rows(min_row=3):
            _, passes = _read(" ".join(str(cell.value) for cell in row))
            row[0].value = "pass" if passes else "fail"
        book.save(path)


def _span(fields, name, kind, given, returned):
    texts = {"input": json.dumps(given), "output": json.dumps(returned)}
    return fields | {"id": name, "type": kind} | texts


def _read(text):
    order, days = re.search(r"Order (\d+) arrives in (\d) days", text).groups()
    return int(order), days == "5"
