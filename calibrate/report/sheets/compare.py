"""What `calibrate compare` shows for two judges."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from calibrate.core.intervals import Interval, advantage
from calibrate.core.messages import Message, joined, listed, msg, plural
from calibrate.metrics.registry import title, written
from calibrate.report.between import lead_lines
from calibrate.report.sheets.change_table import NOTHING, change_row
from calibrate.report.sheets.sheet import Card, Section, Sheet, Table, Tone
from calibrate.report.wording import label_word, money, setting, status_word
from calibrate.results.comparison import ComparisonResult

MAX_CARDS = 100

_MAX_CHARACTERS = 4000
_TEXTS = {
    "question": msg("Question"),
    "answer": msg("Answer"),
    "answer_a": msg("Answer A"),
    "answer_b": msg("Answer B"),
}


def compare_sheet(found: ComparisonResult, *, text: bool) -> Sheet:
    sections = [_metrics(found)]
    settings = [
        msg("{name}: {one} in A, {other} in B", name=name, one=setting(v.a), other=setting(v.b))
        for name, v in found.settings.items()
    ]
    diff = found.rubric_diff if text else []
    if settings or diff:
        lead = msg("In the rubric, - is A and + is B.") if diff else ""
        sections.append(Section(msg("How they differ"), lead, lines=settings, diff=diff))
    sections += _items(found, text)
    tone, headline = _headline(found)
    lines = [*(lead_lines if found.between else _answer)(found), *found.warnings]
    return Sheet(msg("A/B test"), tone, headline, lines, sections)


def _headline(found: ComparisonResult) -> tuple[Tone, Message]:
    if (winner := found.winner) is None:
        return "unsure", msg("No winner: the difference could be chance")
    tone: Tone = "unsure" if found.clearly_worse[winner] else "good"
    return tone, msg("{winner} wins", winner=winner)


def _answer(found: ComparisonResult) -> Iterator[Message]:
    change, estimates = found.differences[found.metric], found.estimates[found.metric]
    one, other = (written("agreement", value or 0.0) for value in (estimates.a, estimates.b))
    fields = {"a": found.a, "one": one, "b": found.b, "other": other}
    if found.metric == "within_one":
        yield msg(
            "{a} comes within one grade of the labels {one} of the time, and {b} {other}.", **fields
        )
    else:
        yield msg("{a} agrees with the labels {one} of the time, and {b} {other}.", **fields)
    if found.labels_needed is not None:
        yield _more_labels(found.labels_needed, grouped=found.grouped)
    elif found.winner is None and isinstance(change, Interval):
        most = written("agreement", max(-change.low, change.high))
        yield msg(
            "At these rates no number of labels would part them. They differ by {most} at most.",
            most=most,
        )
    for name, metrics in found.clearly_worse.items():
        if metrics and found.winner in (name, None):
            names = listed(map(title, metrics))
            yield msg("But {name} is clearly worse in {names}.", name=name, names=names)
    if found.winner_decision and found.winner_decision != "certified":
        yield msg(
            "Winning is no certificate: against the policy it is {decision}.",
            decision=status_word(found.winner_decision),
        )


def _more_labels(more: int, *, grouped: bool) -> Message:
    if not grouped:
        return msg("At these rates, about {more:,} more labelled items would settle it.", more=more)
    return msg(
        "At these rates, about {more:,} more labelled items, in new groups, would settle it.",
        more=more,
    )


def _metrics(found: ComparisonResult) -> Section:
    rows = []
    for metric, change in found.differences.items():
        estimates, better = found.estimates[metric], ("", "A", "B")[advantage(change)]
        rows.append([*change_row(metric, estimates.a, estimates.b, change), better])
    cost = found.cost_per_1000
    if cost.a or cost.b:
        prices = [NOTHING if price is None else money(price) for price in (cost.a, cost.b)]
        gap = cost.difference
        signed = NOTHING if gap is None else ("-" if gap < 0 else "+") + money(abs(gap))
        rows.append([msg("Cost per 1,000"), *prices, signed, ""])
    headings = [msg("Figure"), "A", "B", msg("A minus B"), msg("Better")]
    items, level = f"{found.items:,}", f"{found.confidence * 100:g}%"
    basis = msg("On the same {items} items, with {level} intervals.", items=items, level=level)
    if found.between:
        basis = msg(
            "Over all items, with a {level} interval that holds at every look.", level=level
        )
    return Section(
        msg("A is {a}; B is {b}", a=found.a, b=found.b), basis, table=Table(headings, rows)
    )


def _items(found: ComparisonResult, text: bool) -> Iterator[Section]:
    lead = ""
    if found.listed_from == "dev":
        lead = msg("From dev only, so that test stays unread.")
    for heading, items in (
        (plural("B fixed {n:,} item", "B fixed {n:,} items", len(found.fixed)), found.fixed),
        (plural("B broke {n:,} item", "B broke {n:,} items", len(found.broken)), found.broken),
    ):
        whole = len(items) <= MAX_CARDS
        caption = heading if whole else joined(heading, msg(" (--json has them all)"))
        names = {"a": found.a, "b": found.b}
        shown = items.head(MAX_CARDS).astype(object)
        rows = shown.where(pd.notna(shown), None).to_dict("records")
        yield Section(caption, lead, cards=[_card(row, names, text) for row in rows])


def _card(row: Mapping[Any, Any], names: Mapping[str, str], text: bool) -> Card:
    label = joined(*map(label_word, row["label"].split("/")), by="/")
    parts: list[tuple[str, str]] = [
        (name, row[column][:_MAX_CHARACTERS])
        for column, name in _TEXTS.items()
        if text and row.get(column)
    ]
    # By name: on pairs, A and B are also the answers.
    for side, name in names.items():
        says = joined(
            msg("{name} said ", name=name),
            label_word(row[f"verdict_{side}"]),
            msg(", shown in reverse order") if row[f"order_{side}"] == "ba" else "",
        )
        explanation = row[f"explanation_{side}"] if text else None
        parts.append((says, (explanation or "")[:_MAX_CHARACTERS]))
    passages = (row.get("contexts") or []) if text else []
    return Card(
        joined(row["id"], msg(", labelled "), label),
        parts,
        [(f"[{number}]", each[:_MAX_CHARACTERS]) for number, each in enumerate(passages, 1)],
    )
