"""A result in the terminal, within 80 columns."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from rich import box
from rich.console import Console, Group, RenderableType
from rich.table import Table
from rich.text import Text

from calibrate.metric_names import title, written

_STYLES = {"certified": "bold green", "inconclusive": "yellow", "rejected": "red"}
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f]")

Entry = Mapping[str, Any]


def plain(text: object, style: str = "") -> Text:
    """Users' text as text: neither markup nor a terminal's escape codes."""
    return Text(_CONTROL_CHARACTERS.sub(" ", str(text)), style=style, overflow="fold")


def bullets(lines: Iterable[str], style: str = "") -> Table:
    """Sentences with a hanging indent."""
    grid = Table.grid(padding=(0, 1))
    grid.add_column(no_wrap=True)
    grid.add_column(overflow="fold")
    for line in lines:
        grid.add_row(" -", plain(line, style))
    return grid


def console() -> Console:
    """Standard output, no wider than is easy to read."""
    return Console(width=min(Console().width, 100), highlight=False)


def result_view(summary: Entry) -> RenderableType:
    """The table of judges, why each was so decided, the warnings, and then the answer."""
    return Group(*_sections(summary))


def _sections(summary: Entry) -> Iterator[RenderableType]:
    order = list(_STYLES)
    judges = sorted(
        summary["judges"].items(),
        key=lambda pair: (
            order.index(pair[1]["decision"]),
            -pair[1]["metrics"]["agreement"]["estimate"],
        ),
    )
    yield plain(_heading(summary))
    yield _table(summary, judges)
    for name, entry in judges:
        yield Text.assemble(plain(name, "bold"), ": ", _decision(entry))
        yield bullets([*entry["reasons"], *_notes(entry)])
    if summary["warnings"]:
        yield Text("\nWarnings", style="bold yellow")
        yield bullets(summary["warnings"])
    yield Text()
    yield plain(_answer(summary), "bold")


def _heading(summary: Entry) -> str:
    budget = summary["error_budget"]
    items = f"{summary['items']:,} labelled {summary['task']} items"
    if summary["groups"]:
        items += f" in {summary['groups']:,} groups"
    left_out = [
        f"{count:,} {what}"
        for count, what in ((summary["dev_items"], "dev"), (summary["unlabelled"], "unlabelled"))
        if count
    ]
    if left_out:
        items += f" (left out: {', '.join(left_out)})"
    tries = f"{budget['judges']} judge{'s' * (budget['judges'] > 1)}"
    if budget["looks"] > 1:
        tries += f" and {budget['looks']} looks"
    return f"{items}. Ranges hold at {summary['policy']['confidence'] * 100:g}% over {tries}."


def _table(summary: Entry, judges: list[tuple[str, Entry]]) -> Table:
    graded = "within_one" in summary["baseline"]["metrics"]
    metrics = ("within_one", "weighted_kappa") if graded else ("agreement", "kappa")
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    table.add_column("Judge", overflow="fold")
    headings = ("Within one grade", "Weighted kappa") if graded else ("Agreement", "Kappa")
    for heading in ("Decision", *headings):
        table.add_column(heading, no_wrap=True)
    for name, entry in judges:
        cells = [_with_range(metric, entry["metrics"][metric]) for metric in metrics]
        table.add_row(plain(name), _decision(entry), *cells)
    baseline = summary["baseline"]
    beside = {
        f"always '{baseline['label']}'": baseline["metrics"],
        "a rater against the rest": summary["humans"]["against_the_rest"],
    }
    for name, figures in beside.items():
        if figures:
            cells = [_with_range(metric, figures[metric]) for metric in metrics]
            table.add_row(plain(name), "(reference)", *cells, style="dim")
    return table


def _decision(entry: Entry) -> Text:
    return Text("stopped" if entry["stopped"] else entry["decision"], _STYLES[entry["decision"]])


def _with_range(metric: str, figure: Entry) -> Text:
    if figure["estimate"] is None:
        return Text("undefined")
    value, low, high = (written(metric, figure[key]) for key in ("estimate", "low", "high"))
    return Text.assemble(value, (f" ({low.rstrip('%')}, {high.rstrip('%')})", "dim"))


def _notes(entry: Entry) -> Iterator[str]:
    if worst := entry["worst_slice"]:
        metric = worst["metric"]
        yield (
            f"Its worst slice is {worst['column']}={worst['value']}: {title(metric)} "
            f"{written(metric, worst['estimate'])} on {worst['n']:,} items."
        )
    cut_off = entry["suggested_cut_off"]
    if cut_off and entry["decision"] != "certified":
        yield (
            f"Its best cut-off is {cut_off['threshold']:.3g} (kappa {cut_off['kappa']:.2f} "
            + (
                "on dev)."
                if cut_off["tuned_on"] == "dev"
                else "here); chosen on these items, it needs fresh labels to be certified."
            )
        )
    if entry["decision"] == "certified":
        yield from entry["outside_scope"]
    yield from entry["warnings"]


def _answer(summary: Entry) -> str:
    judges = summary["judges"]
    certified = [name for name, entry in judges.items() if entry["decision"] == "certified"]
    if not certified:
        return "No judge may run unattended."
    best = summary["recommended"]
    cost = (judges[best]["usage"] or {}).get("cost_per_1000")
    price = "" if cost is None else f" It costs {cost:,.2f} per 1,000 verdicts."
    if len(certified) == 1:
        return f"{best} may run unattended.{price}"
    return f"{len(certified)} judges may run unattended. Recommended: {best}.{price}"
