"""What `calibrate compare` shows for two judges."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from calibrate.analysis.changes import differing, rubric_diff
from calibrate.analysis.comparison import HeadToHead
from calibrate.analysis.drift_words import listed
from calibrate.metric_names import written
from calibrate.phrases import Phrase, counted
from calibrate.report.change_table import NOTHING, change_rows
from calibrate.report.sheet import Card, Section, Sheet, Table, Tone, joined
from calibrate.report.wording import label_word, money, setting, status_word
from calibrate.stats.figure import Figure

MOST_CARDS = 100

_MOST_CHARACTERS = 4000
_TEXTS = {
    "question": Phrase("Question", "问题"),
    "answer": Phrase("Answer", "回答"),
    "answer_a": Phrase("Answer A", "回答 A"),
    "answer_b": Phrase("Answer B", "回答 B"),
}


def compare_sheet(found: HeadToHead, summary: Mapping[str, Any], *, text: bool) -> Sheet:
    a, b = found.a.judge, found.b.judge
    sections = [_figures(found, summary["policy"]["confidence"])]
    settings = [
        Phrase(
            f"{name}: {setting(one)} in A, {setting(other)} in B",
            f"{name}：A 为 {setting(one)}，B 为 {setting(other)}",
        )
        for name, one, other in setting_differences(found)
    ]
    diff = rubric_diff(a.configuration, b.configuration) if text else []
    if settings or diff:
        lead = (
            Phrase("In the rubric, - is A and + is B.", "评分标准中，- 为 A，+ 为 B。")
            if diff
            else ""
        )
        sections.append(
            Section(Phrase("How they differ", "两者的区别"), lead, lines=settings, diff=diff)
        )
    sections += _items(found, text)
    tone, headline = _headline(found)
    lines = [*_answer(found), *_standing(found, summary), *found.warnings]
    return Sheet(Phrase("A/B test", "A/B 测试"), tone, headline, lines, sections)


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


def _headline(found: HeadToHead) -> tuple[Tone, Phrase]:
    if (winner := found.winner) is None:
        return "unsure", Phrase(
            "No winner: the difference could be chance", "未分胜负：差异可能出于偶然"
        )
    tone: Tone = "unsure" if found.clearly_worse()[winner] else "good"
    return tone, Phrase(f"{winner} wins", f"{winner} 胜出")


def _answer(found: HeadToHead) -> Iterator[Phrase]:
    change = found.changes["agreement"]
    a, b = found.a.judge.name, found.b.judge.name
    one, other = (written("agreement", value or 0.0) for value in (change.first, change.second))
    yield Phrase(
        f"{a} agrees with the labels {one} of the time, and {b} {other}.",
        f"{a} 与标签的一致率为 {one}，{b} 为 {other}。",
    )
    if found.labels_needed is not None:
        more = f"{found.labels_needed:,}"
        groups, groups_zh = (
            ("", "") if found.a.items.groups is None else (", in new groups,", "（须来自新的分组）")
        )
        yield Phrase(
            f"At these rates, about {more} more labelled items{groups} would settle it.",
            f"按目前的表现，再标注约 {more} 条样本{groups_zh}即可判定。",
        )
    elif found.winner is None and isinstance(change.difference, Figure):
        most = written("agreement", max(-change.difference.low, change.difference.high))
        yield Phrase(
            f"At these rates no number of labels would part them. They differ by {most} at most.",
            f"按目前的表现，再多的标注也分不出高下。两者至多相差 {most}。",
        )
    for name, metrics in found.clearly_worse().items():
        if metrics and found.winner in (name, None):
            names = listed(metrics)
            yield Phrase(
                f"But {name} is clearly worse in {names}.", f"但 {name} 的{names.zh}明显更差。"
            )


def _standing(found: HeadToHead, summary: Mapping[str, Any]) -> Iterator[Phrase]:
    if found.winner and (decision := summary["judges"][found.winner]["decision"]) != "certified":
        yield joined(
            Phrase(
                "Winning is no certificate: against the policy it is ",
                "胜出不等于通过认证：按策略，它的结论是“",
            ),
            status_word(decision),
            Phrase(".", "”。"),
        )


def _figures(found: HeadToHead, confidence: float) -> Section:
    a, b, items = found.a.judge.name, found.b.judge.name, f"{len(found.a.items):,}"
    rows = change_rows(found.changes, ("A", "B"))
    cost = found.cost()
    if cost["a"] or cost["b"]:
        prices = [NOTHING if cost[side] is None else money(cost[side] or 0.0) for side in "ab"]
        gap = cost["difference"]
        change = NOTHING if gap is None else ("-" if gap < 0 else "+") + money(abs(gap))
        rows.append([Phrase("Cost per 1,000", "每千次成本"), *prices, change, ""])
    headings = [
        Phrase("Figure", "指标"),
        "A",
        "B",
        Phrase("A minus B", "A 减 B"),
        Phrase("Better", "更好"),
    ]
    level = f"{confidence * 100:g}%"
    return Section(
        Phrase(f"A is {a}; B is {b}", f"A 为 {a}；B 为 {b}"),
        Phrase(
            f"On the same {items} items, with {level} intervals.",
            f"基于相同的 {items} 条样本，区间置信度为 {level}。",
        ),
        Table(headings, rows),
    )


def _items(found: HeadToHead, text: bool) -> Iterator[Section]:
    lead = ""
    if found.listed_from == "dev":
        lead = Phrase(
            "From dev only, so that test stays unread.", "仅列出 dev 样本，以免 test 被看过。"
        )
    for english, chinese, items in (
        ("fixed", "改对", found.fixed),
        ("broke", "改错", found.broken),
    ):
        count = len(items)
        heading = Phrase(f"B {english} {counted(count, 'item')}", f"B {chinese}了 {count:,} 条")
        if count > MOST_CARDS:
            heading = joined(heading, Phrase(" (--json has them all)", "（--json 列出全部）"))
        names = {"a": found.a.judge.name, "b": found.b.judge.name}
        shown = items.head(MOST_CARDS).astype(object)
        rows = shown.where(pd.notna(shown), None).to_dict("records")
        yield Section(heading, lead, cards=[_card(row, names, text) for row in rows])


def _card(row: Mapping[Any, Any], names: Mapping[str, str], text: bool) -> Card:
    label = joined(*map(label_word, row["label"].split("/")), by="/")
    parts: list[tuple[str, str]] = [
        (name, row[column][:_MOST_CHARACTERS])
        for column, name in _TEXTS.items()
        if text and row.get(column)
    ]
    # By name: on pairs, A and B are also the answers.
    for side, name in names.items():
        says = joined(
            Phrase(f"{name} said ", f"{name} 判为 "),
            label_word(row[f"verdict_{side}"]),
            Phrase(", shown in reverse order", "（倒序展示）")
            if row[f"order_{side}"] == "ba"
            else "",
        )
        explanation = row[f"explanation_{side}"] if text else None
        parts.append((says, (explanation or "")[:_MOST_CHARACTERS]))
    passages = (row.get("contexts") or []) if text else []
    return Card(
        joined(row["id"], Phrase(", labelled ", "，标签为 "), label),
        parts,
        [(f"[{number}]", each[:_MOST_CHARACTERS]) for number, each in enumerate(passages, 1)],
    )
