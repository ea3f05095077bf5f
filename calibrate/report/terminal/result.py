"""A result in the terminal, within 80 columns."""

from collections.abc import Iterator, Sequence
from functools import partial

from rich import box
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from calibrate.core.messages import Message, Phrase, counted, in_chinese, msg
from calibrate.metrics.registry import whole_share, written
from calibrate.report.answer import answer
from calibrate.report.particulars import notes
from calibrate.report.standings import BIASES, Entry, Standing, main_metrics, standings
from calibrate.report.terminal.text import bullets, plain
from calibrate.report.wording import (
    Language,
    heading,
    label_word,
    money,
    say,
    status_mark,
    status_word,
)

_STYLES = {
    **dict.fromkeys(("certified", "passed", "good"), "green"),
    **dict.fromkeys(("inconclusive", "unmeasured", "expired", "unsure"), "yellow"),
    **dict.fromkeys(("rejected", "failed", "stopped", "bad"), "red"),
}
_HEADINGS = {
    "within_one": msg("Within one grade"),
    "position_bias": msg("Position"),
    "length_bias": msg("Length"),
    "self_preference": msg("Self"),
}
_MAX_EXPLAINED = 12


def result_view(summary: Entry, language: Language = "en") -> RenderableType:
    """The tables of judges, why each was so decided, the warnings, and then the answer."""
    judges = standings(summary)
    return Group(
        plain(say(language, _heading(summary))),
        _agreement_table(summary, judges, language),
        *_bias_table(judges, language),
        *_reasons(judges, language),
        *_warnings(summary, language),
        Text(),
        *_answer(summary, judges, language),
    )


def _heading(summary: Entry) -> Message:
    budget, items = summary["error_budget"], summary["items"]
    english, chinese = f"{items:,} labelled {summary['task']} items", f"{items:,} 条已标注样本"
    if groups := summary["groups"]:
        english, chinese = f"{english} in {groups:,} groups", f"{chinese}，分属 {groups:,} 组"
    kinds = (("dev_items", "dev", "dev"), ("unlabelled", "unlabelled", "无标注"))
    if left_out := [(summary[key], *words) for key, *words in kinds if summary[key]]:
        english += f" (left out: {', '.join(f'{n:,} {word}' for n, word, _ in left_out)})"
        chinese += f"（未计入：{'，'.join(f'{word} {n:,} 条' for n, _, word in left_out)}）"
    judges, looks = budget["judges"], budget["looks"]
    tries = counted(judges, "judge") + f" and {looks} looks" * (looks > 1)
    confidence = f"{summary['policy']['confidence'] * 100:g}%"
    return Phrase(
        f"{english}. Ranges hold at {confidence} over {tries}.",
        f"{chinese}。范围的置信水平为 {confidence}，已计入 {judges} 个评判器、{looks} 次检验。",
    )


def _table(language: Language, *headings: str) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True, show_edge=False)
    table.add_column(say(language, "Judge", "评判器"), overflow="fold")
    for words in headings:
        table.add_column(say(language, words), no_wrap=True)
    return table


def _agreement_table(summary: Entry, judges: Sequence[Standing], language: Language) -> Group:
    t, metrics = partial(say, language), main_metrics(summary)
    headings = [_HEADINGS.get(metric, heading(metric)) for metric in metrics]
    table = _table(language, msg("Decision"), *headings)
    for judge in judges:
        cells = [_with_range(metric, judge.entry["metrics"][metric]) for metric in metrics]
        table.add_row(plain(judge.name), _status(judge, language), *cells)
    baseline = summary["baseline"]
    label = baseline["label"]
    beside = {
        t(f"always '{label}'", f"一律判“{in_chinese(label_word(label))}”"): baseline["metrics"],
        t("a rater against the rest", "标注员对其余标注员"): summary["humans"]["against_the_rest"],
    }
    for name, figures in beside.items():
        if figures:
            cells = [_with_range(metric, figures[metric]) for metric in metrics]
            table.add_row(plain(name), t("(reference)", "（参照）"), *cells, style="dim")
    return Group(Text(), table, Text())


def _bias_table(judges: Sequence[Standing], language: Language) -> Iterator[RenderableType]:
    """Each judge's biases, cost and certified share: the columns for which any judge has one."""
    columns = {
        _HEADINGS[name]: [_gate_cell(judge, name) for judge in judges]
        for name in BIASES
        if any(judge.entry["metrics"][name]["estimate"] is not None for judge in judges)
    }
    biased = bool(columns)
    if any(judge.cost for judge in judges):
        costs = ["-" if judge.cost is None else money(judge.cost) for judge in judges]
        columns[msg("Per 1,000")] = list(map(Text, costs))
    if judges[0].policy.escalate:
        shares = [(judge.entry["unattended"] or {}).get("share", 0) for judge in judges]
        columns[msg("Unattended")] = [Text(whole_share(share)) for share in shares]
    if not columns:
        return
    table = _table(language, *columns)
    for judge, *cells in zip(judges, *columns.values(), strict=True):
        table.add_row(plain(judge.name), *cells)
    yield table
    if biased:
        key = msg("Bias: 0 is fair. ✓ passed, ? too close to tell, ✗ failed.")
        yield Text(say(language, key), "dim")
    yield Text()


def _gate_cell(judge: Standing, gate: str) -> Text:
    line = judge.gates[gate]
    if line.figure is None or line.figure["estimate"] is None:
        return Text("-", "dim")
    value = written(line.metric, line.figure["estimate"])
    if line.status not in _STYLES:
        return Text(f"{value:>5}")
    return Text(f"{value:>5} {status_mark(line.status)}", _STYLES[line.status])


def _status(judge: Standing, language: Language) -> Text:
    return Text(say(language, status_word(judge.status)), _STYLES[judge.status])


def _with_range(metric: str, figure: Entry) -> Text:
    if figure["estimate"] is None:
        return Text("-")
    value, low, high = (written(metric, figure[key]) for key in ("estimate", "low", "high"))
    return Text.assemble(value, (f" ({low.rstrip('%')}, {high.rstrip('%')})", "dim"))


def _reasons(judges: Sequence[Standing], language: Language) -> Iterator[RenderableType]:
    for place, judge in enumerate(judges):
        lines = [*judge.entry["reasons"], *notes(judge)] if place < _MAX_EXPLAINED else []
        if lines := [*lines, *judge.entry["warnings"]]:
            yield Text.assemble(plain(judge.name, "bold"), ": ", _status(judge, language))
            yield bullets(say(language, line) for line in lines)
    if (others := len(judges) - _MAX_EXPLAINED) > 0:
        english = f"The reasons for the other {others} are in result.json."
        yield Text(say(language, english, f"其余 {others} 个评判器的原因见 result.json。"))


def _warnings(summary: Entry, language: Language) -> Iterator[RenderableType]:
    if summary["warnings"]:
        yield Text("\n" + say(language, "Warnings", "警告"), style="bold yellow")
        yield bullets(say(language, warning) for warning in summary["warnings"])


def _answer(
    summary: Entry, judges: Sequence[Standing], language: Language
) -> Iterator[RenderableType]:
    t, said = partial(say, language), answer(summary, judges)
    yield plain(t(said.headline) + t(".", "。"), f"bold {_STYLES[said.tone]}")
    yield plain(t(" ", "").join(map(t, said.lines)))
    facts = [t(f"{name}: {fact}", f"{name.zh}：{t(fact)}") for name, fact in said.facts]
    yield bullets([*facts, *map(t, said.steps)])
