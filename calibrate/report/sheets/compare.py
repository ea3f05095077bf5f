"""What `calibrate compare` shows for two judges."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from calibrate._audit.reasons import listed
from calibrate._compare.head_to_head import HeadToHead
from calibrate.core.intervals import Interval
from calibrate.core.messages import Message, joined, msg, plural
from calibrate.metrics.registry import written
from calibrate.report.sheets.change_table import NOTHING, change_rows
from calibrate.report.sheets.sheet import Card, Section, Sheet, Table, Tone
from calibrate.report.wording import label_word, money, setting, status_word
from calibrate.results.changes import differing, rubric_diff

MAX_CARDS = 100

_MAX_CHARACTERS = 4000
_TEXTS = {
    "question": msg("Question"),
    "answer": msg("Answer"),
    "answer_a": msg("Answer A"),
    "answer_b": msg("Answer B"),
}


def compare_sheet(found: HeadToHead, summary: Mapping[str, Any], *, text: bool) -> Sheet:
    a, b = found.a.judge, found.b.judge
    sections = [_figures(found, summary["policy"]["confidence"])]
    settings = [
        msg("{name}: {one} in A, {other} in B", name=name, one=setting(one), other=setting(other))
        for name, one, other in setting_differences(found)
    ]
    diff = rubric_diff(a.configuration, b.configuration) if text else []
    if settings or diff:
        lead = msg("In the rubric, - is A and + is B.") if diff else ""
        sections.append(Section(msg("How they differ"), lead, lines=settings, diff=diff))
    sections += _items(found, text)
    tone, headline = _headline(found)
    lines = [*_answer(found), *_standing(found, summary), *found.warnings]
    return Sheet(msg("A/B test"), tone, headline, lines, sections)


def setting_differences(found: HeadToHead) -> list[tuple[str, Any, Any]]:
    """The settings in which the two differ, with the rubric by its name alone."""
    one, other = (
        {
            **{k: v for k, v in side.judge.configuration.items() if k not in ("rubric", "factors")},
            **side.judge.factors,
        }
        for side in (found.a, found.b)
    )
    return list(differing(one, other))


def _headline(found: HeadToHead) -> tuple[Tone, Message]:
    if (winner := found.winner) is None:
        return "unsure", msg("No winner: the difference could be chance")
    tone: Tone = "unsure" if found.clearly_worse()[winner] else "good"
    return tone, msg("{winner} wins", winner=winner)


def _answer(found: HeadToHead) -> Iterator[Message]:
    change = found.changes["agreement"]
    a, b = found.a.judge.name, found.b.judge.name
    one, other = (written("agreement", value or 0.0) for value in (change.first, change.second))
    yield msg(
        "{a} agrees with the labels {one} of the time, and {b} {other}.",
        a=a,
        one=one,
        b=b,
        other=other,
    )
    if found.labels_needed is not None:
        more = found.labels_needed
        if found.a.items.design.groups is None:
            yield msg(
                "At these rates, about {more:,} more labelled items would settle it.", more=more
            )
        else:
            yield msg(
                "At these rates, about {more:,} more labelled items, in new groups, would "
                "settle it.",
                more=more,
            )
    elif found.winner is None and isinstance(change.difference, Interval):
        most = written("agreement", max(-change.difference.low, change.difference.high))
        yield msg(
            "At these rates no number of labels would part them. They differ by {most} at most.",
            most=most,
        )
    for name, metrics in found.clearly_worse().items():
        if metrics and found.winner in (name, None):
            names = listed(metrics)
            yield msg("But {name} is clearly worse in {names}.", name=name, names=names)


def _standing(found: HeadToHead, summary: Mapping[str, Any]) -> Iterator[Message]:
    if found.winner and (decision := summary["judges"][found.winner]["decision"]) != "certified":
        yield msg(
            "Winning is no certificate: against the policy it is {decision}.",
            decision=status_word(decision),
        )


def _figures(found: HeadToHead, confidence: float) -> Section:
    a, b, items = found.a.judge.name, found.b.judge.name, f"{len(found.a.items):,}"
    rows = change_rows(found.changes, ("A", "B"))
    cost = found.cost()
    if cost["a"] or cost["b"]:
        prices = [NOTHING if cost[side] is None else money(cost[side] or 0.0) for side in "ab"]
        gap = cost["difference"]
        change = NOTHING if gap is None else ("-" if gap < 0 else "+") + money(abs(gap))
        rows.append([msg("Cost per 1,000"), *prices, change, ""])
    headings = [
        msg("Figure"),
        "A",
        "B",
        msg("A minus B"),
        msg("Better"),
    ]
    level = f"{confidence * 100:g}%"
    return Section(
        msg("A is {a}; B is {b}", a=a, b=b),
        msg("On the same {items} items, with {level} intervals.", items=items, level=level),
        Table(headings, rows),
    )


def _items(found: HeadToHead, text: bool) -> Iterator[Section]:
    lead = ""
    if found.listed_from == "dev":
        lead = msg("From dev only, so that test stays unread.")
    for heading, items in (
        (plural("B fixed {n:,} item", "B fixed {n:,} items", len(found.fixed)), found.fixed),
        (plural("B broke {n:,} item", "B broke {n:,} items", len(found.broken)), found.broken),
    ):
        whole = len(items) <= MAX_CARDS
        title = heading if whole else joined(heading, msg(" (--json has them all)"))
        names = {"a": found.a.judge.name, "b": found.b.judge.name}
        shown = items.head(MAX_CARDS).astype(object)
        rows = shown.where(pd.notna(shown), None).to_dict("records")
        yield Section(title, lead, cards=[_card(row, names, text) for row in rows])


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
