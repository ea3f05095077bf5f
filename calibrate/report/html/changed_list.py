"""The items that an A/B test's page lists, with their filters, within a budget of bytes."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from markupsafe import Markup

from calibrate.core.messages import joined, msg
from calibrate.report.disagreements import parts_of
from calibrate.report.html.listing import MAX_BYTES
from calibrate.report.html.render import render

_FILTERS = {
    "change": (msg("Change"), msg("Any change")),
    "label": (msg("Label"), msg("Any label")),
    "slice": (msg("Slice"), msg("Any slice")),
}


@dataclass(frozen=True)
class ChangedItem:
    sample: Mapping[str, Any]
    kind: str
    label: str
    slices: Sequence[str]
    sides: Sequence[tuple[str, Sequence[Mapping[str, Any]], Mapping[str, str]]]
    """Each judge's name, its calls, and the words for their orders."""


def list_changes(
    items: Iterable[ChangedItem], kinds: Mapping[str, str], total: int, language: str, *, text: bool
) -> Markup:
    """`kinds` gives each kind of change its words, and `total` counts the unlisted items too."""
    values: dict[str, dict[str, str]] = {name: {} for name in _FILTERS}
    values["change"] = {words: kind for kind, words in kinds.items()}
    counts: Counter[tuple[str, str]] = Counter()
    listed, room = [], MAX_BYTES
    for item in items:
        named = {"change": [kinds[item.kind]], "label": [item.label], "slice": item.slices}
        # A filter's values hold no spaces, so a user's words go by number.
        marks = {
            name: [values[name].setdefault(each, str(len(values[name]))) for each in words]
            for name, words in named.items()
        }
        html = render(
            "sheet/item.html",
            language,
            item=item,
            kind=kinds[item.kind],
            marks=marks,
            text=text,
            parts_of=parts_of,
        )
        if (room := room - len(html.encode(errors="replace"))) < 0:
            break
        listed.append(Markup(html))
        counts.update((name, value) for name, own in marks.items() for value in own)
    filters = []
    for name, captions in _FILTERS.items():
        order = values[name] if name == "change" else sorted(values[name])
        choices = [
            (values[name][words], words, counts[name, values[name][words]]) for words in order
        ]
        options = [
            (value, joined(words, msg(" ("), f"{n:,}", msg(")"))) for value, words, n in choices
        ]
        if len(options) > 1:
            filters.append((name, *captions, options))
    return Markup(
        render("sheet/items.html", language, items=listed, total=total, filters=filters, text=text)
    )
