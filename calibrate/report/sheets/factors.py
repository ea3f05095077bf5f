"""What `calibrate compare` shows for a whole grid."""

from collections.abc import Sequence

from calibrate.core.intervals import Interval, side_of
from calibrate.core.messages import Message, joined, listed, msg, msg_in, plural
from calibrate.report.sheets.change_table import with_interval
from calibrate.report.sheets.sheet import Section, Sheet, Table
from calibrate.report.wording import setting
from calibrate.results.comparison import FactorsResult
from calibrate.results.factors import FactorEffect, MatchedPair

_CHANGES = {
    "agreement": msg("Change in agreement"),
    "within_one": msg("Change in agreement within one grade"),
}
_MAX_PAIRS_IN_TEXT = 20


def factor_sheet(found: FactorsResult) -> Sheet:
    factors, clear = found.factors, found.clear
    lines = [_finding(factor, own) for factor, own in factors.items()]
    if names := ", ".join(found.unmatched):
        lines.append(
            msg("Nothing can be said of {names}: no two judges differ in that alone.", names=names)
        )
    lines.append(
        plural(
            "The intervals hold together at {level}, over {n:,} comparison.",
            "The intervals hold together at {level}, over {n:,} comparisons.",
            found.comparisons,
            level=f"{found.confidence * 100:g}%",
        )
    )
    headline = msg("No factor makes a clear difference")
    if clear:
        headline = msg("What makes a difference: {factors}", factors=listed(clear))
    sections = [part for factor, own in factors.items() for part in _sections(factor, own)]
    title = msg("Comparison by factor")
    return Sheet(title, "good" if clear else "unsure", headline, lines, sections)


def _finding(factor: str, effects: Sequence[FactorEffect]) -> Message:
    values = list(dict.fromkeys(setting(value) for e in effects for value in (e.a, e.b)))
    wins = [(_better(e, e.difference), {setting(e.a), setting(e.b)}) for e in effects]
    beaten = {value: [both - {value} for won, both in wins if won == value] for value in values}
    best = max(values, key=lambda value: len(beaten[value]))
    others = [name for loser in beaten[best] for name in loser]
    if not others:
        finding = msg("no value is clearly better on average")
    elif len(others) == len(values) - 1 > 1:
        finding = msg("{best} beats all the others", best=best)
    else:
        finding = msg("{best} beats {others} on average", best=best, others=listed(others))
    if len(effects) == 1 and len(effects[0].pairs) > 1:
        effect = effects[0]
        for value in values:
            held = [_held(p) for p in effect.pairs if _better(effect, p.difference) == value]
            if held:
                where = joined(*held, by=msg_in("between conditions", " and where "))
                finding = msg(
                    "{finding}; {value} is clearly better where {where}",
                    finding=finding,
                    value=value,
                    where=where,
                )
    return msg("{factor}: {finding}.", factor=factor, finding=finding)


def _sections(factor: str, effects: Sequence[FactorEffect]) -> list[Section]:
    averages = []
    for effect in effects:
        change = with_interval(effect.metric, effect.difference)
        better = _better(effect, effect.difference)
        averages.append([_versus(effect), str(len(effect.pairs)), change, better])
    last = _CHANGES[effects[0].metric], msg("Better")
    headings = [msg("Comparison"), msg("Pairs"), *last]
    sections = [Section(factor, table=Table(headings, averages))]
    pairs = [
        [_versus(e), _held(p), with_interval(e.metric, p.difference), _better(e, p.difference)]
        for e in effects
        if len(e.pairs) > 1
        for p in e.pairs
    ]
    if pairs:
        sections.append(
            Section(
                msg("{factor}, pair by pair", factor=factor),
                table=Table([headings[0], msg("Where"), *last], pairs),
                page_only=len(pairs) > _MAX_PAIRS_IN_TEXT,
            )
        )
    return sections


def _versus(effect: FactorEffect) -> Message:
    return msg("{a} minus {b}", a=setting(effect.a), b=setting(effect.b))


def _better(effect: FactorEffect, change: Interval) -> str:
    return ("", setting(effect.a), setting(effect.b))[side_of(change)]


def _held(pair: MatchedPair) -> str:
    held = ", ".join(f"{name}={setting(value)}" for name, value in pair.held.items())
    return held or f"{pair.a} / {pair.b}"
