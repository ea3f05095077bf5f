"""What `calibrate compare` shows for two judges."""

from collections.abc import Iterator, Sequence

from calibrate.core.intervals import Interval, Measured, advantage, reversed_difference
from calibrate.core.messages import Message, listed, msg, sentences
from calibrate.metrics.registry import is_bias, title, written, written_points
from calibrate.report.between import lead_lines
from calibrate.report.sheets.change_table import NOTHING, change_row, in_words
from calibrate.report.sheets.changed_items import changed_section
from calibrate.report.sheets.names import without_shared
from calibrate.report.sheets.sheet import Section, Sheet, Table, Tone
from calibrate.report.wording import money, setting, status_word
from calibrate.results.comparison import ComparisonResult

_READINGS = ("", msg("better"), msg("worse"))


def compare_sheet(found: ComparisonResult, *, text: bool) -> Sheet:
    old, new, shared = without_shared(found.a, found.b)
    short = found.model_copy(update={"a": old, "b": new})
    sections = [
        _metrics(short, shared),
        *_how_they_differ(short, text),
        changed_section(short, text=text),
    ]
    tone, headline = _headline(found)
    lines = [*(lead_lines if found.between else _answer)(found), *found.warnings]
    name = msg("A/B test: {new} against {old}", old=old, new=new)
    return Sheet(name, tone, headline, lines, sections)


def _headline(found: ComparisonResult) -> tuple[Tone, Message]:
    if (winner := found.winner) is None:
        return "unsure", msg("No winner: the difference could be chance")
    if winner == found.a:  # A green mark on a pull request would speak for the change.
        return "bad", msg("{winner} wins: the change makes it worse", winner=winner)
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
    if found.winner and isinstance(change, Interval):
        lead = in_words(found.metric, change)
        yield msg("{winner} is ahead by {size} ({span}).", winner=found.winner, **lead)
    if found.labels_needed is not None:
        yield _more_labels(found.labels_needed, grouped=found.grouped)
    elif found.winner is None and isinstance(change, Interval):
        most = written_points("agreement", max(-change.low, change.high))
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


def _metrics(found: ComparisonResult, shared: Sequence[str]) -> Section:
    rows = []
    for metric, change in found.differences.items():
        both = found.estimates[metric]
        rows.append(
            [*change_row(metric, both.a, both.b, _gain(change)), _READINGS[-advantage(change)]]
        )
    cost = found.cost_per_1000
    if cost.a or cost.b:
        prices = [NOTHING if price is None else money(price) for price in (cost.a, cost.b)]
        rows.append([msg("Cost per 1,000"), *prices, _saving(cost.difference), ""])
    headings = [msg("Figure"), found.a, found.b, msg("Gain"), msg("Clearly")]
    items, level = f"{found.items:,}", f"{found.confidence * 100:g}%"
    basis = msg("On the same {items} items, with {level} intervals.", items=items, level=level)
    if found.between:
        basis = msg(
            "Over all items, with a {level} interval that holds at every look.", level=level
        )
        if not (cost.a or cost.b):  # Such labels give neither judge's own figure.
            headings, *rows = ([row[0], *row[3:]] for row in (headings, *rows))
    lead = [basis, msg("A gain above zero means that {name} is better.", name=found.b)]
    if any(map(is_bias, found.differences)):
        lead.append(msg("For a bias, it is how much nearer to zero the bias is."))
    if shared:
        lead.insert(0, msg("Both have {settings}.", settings=listed(shared)))
    name = msg("From {old} to {new}", old=found.a, new=found.b)
    return Section(name, sentences(*lead), Table(headings, rows))


def _gain(change: Measured) -> Measured:
    """A difference is A minus B, and a bias improves toward zero from either side."""
    if not isinstance(change, Interval):
        return change
    return change.parts.get("magnitude") or reversed_difference(change)


def _saving(gap: float | None) -> str:
    if not gap:
        return NOTHING
    if gap > 0:
        return msg("{amount} cheaper", amount=money(gap))
    return msg("costs {amount} more", amount=money(-gap))


def _how_they_differ(found: ComparisonResult, text: bool) -> Iterator[Section]:
    members = found.settings.get("members")
    # Beside an ordinary judge, `combined` says enough.
    hidden = ("members", "fitted") if members and not (members.a and members.b) else ()
    rows = [
        [name, setting(both.a), setting(both.b)]
        for name, both in found.settings.items()
        if name not in hidden
    ]
    # A hunk's line numbers count sentences, which no file has.
    diff = [" …" if line.startswith("@@") else line for line in found.rubric_diff[1:] if text]
    if rows or diff:
        key = msg(
            "In the rubric, - marks a sentence of {old}, and + one of {new}.",
            old=found.a,
            new=found.b,
        )
        table = Table([msg("Setting"), found.a, found.b], rows) if rows else None
        yield Section(msg("How they differ"), table=table, lines=[key] if diff else (), diff=diff)
