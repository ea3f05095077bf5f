"""The items that one judge of an A/B test fixed or broke."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, islice, zip_longest
from typing import TYPE_CHECKING, Any

import pandas as pd

from calibrate.core.messages import Message, joined, msg, msg_in
from calibrate.report.sheets.sheet import Card, Section, Table
from calibrate.report.wording import label_word, order_words
from calibrate.results.comparison import ComparisonResult

if TYPE_CHECKING:
    from markupsafe import Markup

_KINDS = {
    "broken": msg_in("an item", "Broken"),
    "worse": msg_in("an item", "Made worse"),
    "fixed": msg_in("an item", "Fixed"),
    "partly": msg_in("an item", "Partly fixed"),
}
_IN_A_TERMINAL = 4
_IN_A_NOTEBOOK = 20
_ON_A_PAGE = 1000
_MAX_SLICE_VALUES = 30

_Item = Mapping[Any, Any]


def changed_section(found: ComparisonResult, *, text: bool) -> Section:
    groups = {
        "broken": found.broken[~found.broken["in_part"]],
        "worse": found.broken[found.broken["in_part"]],
        "fixed": found.fixed[~found.fixed["in_part"]],
        "partly": found.fixed[found.fixed["in_part"]],
    }
    groups = {k: items for k, items in groups.items() if len(items) or k in ("broken", "fixed")}
    heading = msg("What {name} fixed and broke", name=found.b)
    lead = msg("From dev only, so that test stays unread.") if found.listed_from == "dev" else ""
    if not any(map(len, groups.values())):
        return Section(heading, lead, lines=[msg("There are none to list.")])
    first = list(_in_turn(groups, _IN_A_TERMINAL))
    calls = max(len(first[0][1][side]) for side in ("calls_a", "calls_b"))
    meanings = _meanings(found.a, found.b, calls)
    rows = [[_KINDS[kind], f"{len(items):,}", meanings[kind]] for kind, items in groups.items()]
    return Section(
        heading,
        lead,
        Table([msg("Change"), msg("Items"), msg("Meaning")], rows),
        cards=[_card(found, *each, text) for each in first],
        listing=partial(_listing, found, groups, text),
    )


def _meanings(old: str, new: str, calls: int) -> dict[str, Message]:
    if calls == 1:
        return {
            "broken": msg("{old} was right, and {new} is wrong.", old=old, new=new),
            "worse": msg("Both are wrong, and fewer raters side with {new}.", new=new),
            "fixed": msg("{old} was wrong, and {new} is right.", old=old, new=new),
            "partly": msg("Both are wrong, but more raters side with {new}.", new=new),
        }
    return {
        "broken": msg("{old} was right, and {new} is wrong at least once.", old=old, new=new),
        "worse": msg("Both are wrong at least once, and {new} more often.", new=new),
        "fixed": msg("{old} was wrong at least once, and {new} is right.", old=old, new=new),
        "partly": msg("{new} is wrong less often, but still in one order or repeat.", new=new),
    }


def _in_turn(groups: Mapping[str, pd.DataFrame], most: int) -> Iterator[tuple[str, _Item]]:
    """An item of each kind in turn, so that any cut shows them all."""
    queues = []
    for kind, items in groups.items():
        first = items.head(most).astype(object)
        queues.append([(kind, row) for row in first.where(first.notna(), None).to_dict("records")])
    return islice(filter(None, chain.from_iterable(zip_longest(*queues))), most)


def _label(item: _Item) -> Message:
    return joined(*map(label_word, item["label"].split("/")), by=" / ")


def _sides(found: ComparisonResult, item: _Item) -> list[tuple[str, Sequence[_Item], _Item]]:
    """Each judge's name, its calls, and the words for their orders if it was asked in both."""
    words = order_words(pairwise=found.pairwise)
    return [
        (name, calls, words if len({call["order"] for call in calls}) > 1 else {})
        for name, calls in ((found.a, item["calls_a"]), (found.b, item["calls_b"]))
    ]


def _card(found: ComparisonResult, kind: str, item: _Item, text: bool) -> Card:
    gist = (item.get("question") or item.get("answer") or "") if text else ""
    lines = [gist] if gist else []
    for (name, calls, orders), side in zip(_sides(found, item), "ab", strict=True):
        said = joined(*(_said(call, orders) for call in calls), by=msg("; "))
        lines.append(joined(name, msg(": "), said))
        if text and (explanation := item[f"explanation_{side}"]):
            lines.append(f"  {explanation}")
    title = msg("{id}, labelled {label}", id=item["id"], label=_label(item))
    return Card(joined(_KINDS[kind], msg(": "), title), lines)


def _said(call: _Item, orders: _Item) -> Message:
    order = [msg(" ("), orders[call["order"]], msg(")")] if orders else []
    return joined("✓ " if call["right"] else "✗ ", label_word(call["verdict"]), *order)


def _listing(
    found: ComparisonResult,
    groups: Mapping[str, pd.DataFrame],
    text: bool,
    language: str,
    whole_page: bool,
) -> "Markup":
    from calibrate.report.html import changed_list  # Only a page needs Jinja.

    columns = [
        column
        for column in found.slice_columns
        if text
        and all(
            column in g and g[column].astype(str).nunique() <= _MAX_SLICE_VALUES
            for g in groups.values()
        )
    ]
    items = (
        changed_list.ChangedItem(
            item,
            kind,
            _label(item),
            [f"{column}={item[column]}" for column in columns if item[column] is not None],
            _sides(found, item),
        )
        for kind, item in _in_turn(groups, _ON_A_PAGE if whole_page else _IN_A_NOTEBOOK)
    )
    kinds, total = {kind: _KINDS[kind] for kind in groups}, sum(map(len, groups.values()))
    return changed_list.list_changes(items, kinds, total, language, text=text)
