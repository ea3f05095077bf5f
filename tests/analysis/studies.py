"""Small made-up studies."""

import numpy as np
import pandas as pd

import calibrate

OPPOSITE = {"pass": "fail", "fail": "pass", "a": "b", "b": "a"}


def samples(labels, **columns):
    """Single answers whose lengths are spread evenly within any run of labels."""
    answers = ["word " * (1 + row % 4) for row in range(len(labels))]
    ids = [f"i{row}" for row in range(len(labels))]
    return pd.DataFrame({"id": ids, "label": labels, "answer": answers} | columns)


def pairs(labels, **columns):
    longer = [row // 2 % 2 for row in range(len(labels))]
    answers = {
        "answer_a": ["word " * (1 + 3 * one) for one in longer],
        "answer_b": ["word " * (4 - 3 * one) for one in longer],
    }
    return samples(labels, **answers | columns).drop(columns="answer")


def verdicts(given=None, judge="j", **columns):
    columns = columns if given is None else {"verdict": given} | columns
    size = len(next(iter(columns.values())))
    return pd.DataFrame({"id": [f"i{row}" for row in range(size)], "judge": judge} | columns)


def both_orders(ab, ba=None, **columns):
    second = ab if ba is None else ba
    return pd.concat([verdicts(ab, order="ab", **columns), verdicts(second, order="ba", **columns)])


def balanced(items):
    return ["pass"] * (items // 2) + ["fail"] * (items - items // 2)


def wrong_on_every(labels, step):
    return [OPPOSITE[label] if row % step == 0 else label for row, label in enumerate(labels)]


def result(table, rows, labels=None, **options):
    return calibrate.certify(table, labels, rows, **options).to_dict()


def entry(table, rows, labels=None, **options):
    return result(table, rows, labels, **options)["judges"]["j"]


def estimates(judge):
    return {name: figure["estimate"] for name, figure in judge["metrics"].items()}


def width(figure):
    return np.subtract(figure["high"], figure["low"])
