"""Several criteria in the terminal, within 80 columns."""

from functools import partial
from itertools import zip_longest

from rich import box
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from calibrate.core.intervals import Interval
from calibrate.core.messages import joined, listed, msg, plural
from calibrate.metrics.registry import written
from calibrate.report.overview import CriterionRow, Glance
from calibrate.report.terminal.cells import MAX_IN_FULL, MAX_ROWS, STYLES
from calibrate.report.terminal.text import bullets, in_terminal, plain
from calibrate.report.wording import status_word

_AT_ONCE = 4
"""Criteria side by side. A grid's judges are many, and have long names, so they go down."""


def overview_view(glance: Glance, language: str) -> RenderableType:
    """The answer comes last, where the eye rests when the command ends; with many judges, first."""
    t = partial(in_terminal, language)
    decided = [row for row in glance.rows if not row.study.waiting]
    parts: list[RenderableType] = []
    best_first = (name for rank in zip_longest(*(row.judges for row in decided)) for name in rank)
    kept = list(dict.fromkeys(filter(None, best_first)))[:MAX_ROWS]
    for start in range(0, len(decided), _AT_ONCE):
        parts += [_judges(decided[start : start + _AT_ONCE], kept, language), Text()]
    if decided:
        parts.insert(0, plain(t(msg("Each judge's decision, and its agreement with the labels"))))
    if decided and (others := len(glance.judges) - len(kept)):
        rest = plural(
            "{n:,} more judge is in the report.", "{n:,} more judges are in the report.", others
        )
        parts.insert(-1, plain(t(rest), "dim"))
    warnings = _by_sentence({row.name: row.study.warnings for row in glance.rows})
    open_ = _by_sentence({row.name: row.why_not for row in glance.rows if not row.summary.use})
    for heading, lines in ((msg("Warnings"), warnings), (msg("What stands in the way"), open_)):
        if lines:
            parts += [plain(t(heading), "bold"), bullets(map(t, lines)), Text()]
    use = _table(language, msg("Criterion"), msg("Judge to use"), msg("Cost per 1,000 items"))
    for row in glance.rows:
        use.add_row(plain(row.name), plain(t(row.use)), plain(t(row.cost)))
    headline = plain(t(glance.headline), f"bold {STYLES[glance.tone]}")
    said = bullets(map(t, [*glance.lines, *glance.about_errors]))
    if len(glance.judges) > MAX_IN_FULL:
        return Group(headline, said, Text(), use, Text(), *parts)
    return Group(*parts, use, Text(), headline, said)


def _by_sentence(said: dict[str, list[str]]) -> list[str]:
    """Each sentence once, after the criteria that it is about."""
    about: dict[str, list[str]] = {}
    for name, sentences in said.items():
        for sentence in sentences:
            about.setdefault(sentence, []).append(name)
    return [joined(listed(names), msg(": "), sentence) for sentence, names in about.items()]


def _table(language: str, *headings: str) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True, show_edge=False)
    for heading in headings:
        table.add_column(plain(in_terminal(language, heading)), overflow="fold")
    return table


def _judges(rows: list[CriterionRow], kept: list[str], language: str) -> Table:
    table = _table(language, msg("Judge"), *(row.name for row in rows))
    for name in dict.fromkeys(name for row in rows for name in row.study.judges if name in kept):
        table.add_row(plain(name), *(_cell(row, name, language) for row in rows))
    return table


def _cell(row: CriterionRow, name: str, language: str) -> Text:
    if (judge := row.summary.judges.get(name)) is None:
        return Text("-")
    cell = Text(in_terminal(language, status_word(judge.status)), STYLES[judge.status])
    if isinstance(judge.agreement, Interval):
        cell.append(f" {written(row.metric, judge.agreement.estimate)}", "default")
    return cell
