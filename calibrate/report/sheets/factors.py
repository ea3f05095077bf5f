"""What `calibrate compare` shows for a whole grid."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from calibrate.core.intervals import Interval, reversed_difference, side_of
from calibrate.core.messages import Message, capitalized, joined, listed, msg, msg_in, plural
from calibrate.metrics.registry import title
from calibrate.report.sheets.change_table import in_words, with_interval
from calibrate.report.sheets.sheet import Section, Sheet, Table, Tone
from calibrate.report.wording import setting
from calibrate.results.comparison import FactorsResult
from calibrate.results.factors import FactorEffect, MatchedPair

if TYPE_CHECKING:
    from markupsafe import Markup

_CHANGES = {
    "agreement": msg("Change in agreement"),
    "within_one": msg("Change in agreement within one grade"),
}
_FACTORS = {
    "model": msg_in("a factor", "the model"),
    "rubric": msg_in("a factor", "the rubric"),
    "scale": msg_in("a factor", "the scale"),
    "language": msg_in("a factor", "the prompt's language"),
    "reasoning_first": msg_in("a factor", "reasoning first"),
    "swap": msg_in("a factor", "asking in both orders"),
}
_SWITCHES = {
    "reasoning_first": msg_in("a switch that is turned on", "reasoning first"),
    "swap": msg_in("a switch that is turned on", "asking in both orders"),
}
_READINGS = ("", msg("better"), msg("worse"))
_OVERALL = msg("Overall")
_MAX_ROWS_IN_TEXT = 12
_MAX_NAMED = 3
_MAX_CHARTS = 6
_MAX_CHART_ROWS = 30

_Rows = list[tuple[str, Interval]]


def factor_sheet(found: FactorsResult) -> Sheet:
    factors = [_Factor.of(name, effects) for name, effects in found.factors.items()]
    lines = [line for factor in factors for line in _findings(factor)]
    if found.unmatched:
        lines.append(
            msg(
                "Nothing can be said of {names}: no two judges differ in that alone.",
                names=listed(found.unmatched),
            )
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
    if found.clear:
        clear = listed(map(_named, found.clear))
        headline = msg("What makes a difference: {factors}", factors=clear)
    sections = [part for factor in factors for part in _sections(factor)]
    tone: Tone = "good" if found.clear else "unsure"
    return Sheet(msg("Comparison by factor"), tone, headline, lines, sections)


@dataclass(frozen=True)
class _Factor:
    """A factor's effects, each read as a gain, except that a switch's is that of turning it on."""

    name: Message
    effects: Sequence[FactorEffect]
    """Those of the best value come first."""
    values: int

    @classmethod
    def of(cls, name: str, effects: Sequence[FactorEffect]) -> "_Factor":
        gains = [e if _is_switch(e) or e.difference.estimate >= 0 else _turned(e) for e in effects]
        leads = Counter(setting(e.a) for e in gains)
        gains.sort(key=lambda e: (-leads[setting(e.a)], setting(e.a), e.difference.estimate))
        return cls(_named(name), gains, len({setting(v) for e in gains for v in (e.a, e.b)}))

    @property
    def of_the_best(self) -> list[FactorEffect]:
        return [each for each in self.effects if each.a == self.effects[0].a]


def _named(factor: str) -> Message:
    return _FACTORS.get(factor) or msg("the setting {name}", name=factor)


def _is_switch(effect: FactorEffect) -> bool:
    return effect.a is True and effect.b is False


def _turned(effect: FactorEffect) -> FactorEffect:
    pairs = (MatchedPair(p.b, p.a, p.held, reversed_difference(p.difference)) for p in effect.pairs)
    difference = reversed_difference(effect.difference)
    return replace(effect, a=effect.b, b=effect.a, difference=difference, pairs=tuple(pairs))


def _findings(factor: _Factor) -> Iterator[Message]:
    best = factor.of_the_best
    clear = [each for each in factor.effects if side_of(each.difference)]
    if len(best) == factor.values - 1 > 1 and all(each in clear for each in best):
        fields = {"best": setting(best[0].a), "next": setting(best[0].b), **_figures(best[0])}
        yield msg(
            "For {factor}, {best} is clearly the best choice: it raises {metric} by {size} "
            "({span}) over the next best, {next}.",
            factor=factor.name,
            **fields,
        )
        return
    told = clear or factor.effects[:1]
    yield from (capitalized(_on_average(factor, each)) for each in told[:_MAX_NAMED])
    if len(factor.effects) == 1:
        yield from _in_pairs(factor, factor.effects[0])
    elif not clear:
        yield from _in_pairs(factor, *factor.effects)


def _figures(effect: FactorEffect, change: Interval | None = None) -> dict[str, Any]:
    return {"metric": title(effect.metric), **in_words(effect.metric, change or effect.difference)}


def _doing(factor: _Factor, effect: FactorEffect) -> Message:
    """The change, as the subject of a sentence."""
    if not _is_switch(effect):
        old, new = setting(effect.b), setting(effect.a)
        return msg("changing {factor} from {old} to {new}", factor=factor.name, old=old, new=new)
    return _SWITCHES.get(effect.factor) or msg("turning on {name}", name=effect.factor)


def _on_average(factor: _Factor, effect: FactorEffect) -> Message:
    fields = {"doing": _doing(factor, effect), **_figures(effect)}
    if side_of(effect.difference) > 0:
        return msg("{doing} raises {metric} by {size} on average ({span}).", **fields)
    if side_of(effect.difference) < 0:
        return msg("{doing} lowers {metric} by {size} on average ({span}).", **fields)
    return msg("{doing} has no clear effect on {metric} overall ({span} points).", **fields)


def _in_pairs(factor: _Factor, *effects: FactorEffect) -> Iterator[Message]:
    """The largest clear changes among the pairs, which an average may hide."""
    pairs = [(e, pair) for e in effects if len(e.pairs) > 1 for pair in e.pairs if pair.winner]
    pairs.sort(key=lambda both: -abs(both[1].difference.estimate))
    sides = {side_of(pair.difference) for effect in effects for pair in effect.pairs}
    if pairs and len(sides) == 1:
        yield msg("That holds in each of the {count:,} pairs of judges.", count=len(pairs))
        return
    for effect, pair in pairs[:_MAX_NAMED]:
        fields = {"where": _held(pair), "doing": _doing(factor, effect)}
        fields |= _figures(effect, pair.difference)
        if side_of(pair.difference) > 0:
            yield msg("With {where}, {doing} raises {metric} by {size} ({span}).", **fields)
        else:
            yield msg("With {where}, {doing} lowers {metric} by {size} ({span}).", **fields)


def _sections(factor: _Factor) -> Iterator[Section]:
    effects, metric = factor.effects, factor.effects[0].metric
    overall: _Rows = [(_versus(each), each.difference) for each in effects]
    drawn: list[tuple[str, _Rows]] = [
        (_versus(each), [(_OVERALL, each.difference), *_by_pair(each)])
        for each in (factor.of_the_best if len(effects) > _MAX_NAMED else effects)
        if len(each.pairs) > 1
    ]
    del drawn[_MAX_CHARTS:]
    if len(effects) > 1 or not drawn:
        drawn.insert(0, (_OVERALL, overall[: max(len(factor.of_the_best), _MAX_NAMED)]))

    def charts(language: str) -> "list[Markup]":
        # Only a page needs matplotlib, which is slow to load.
        from calibrate.report.charts.changes import change_charts

        return change_charts(drawn, metric, _MAX_CHART_ROWS, language)

    def table(first: str, rows: _Rows) -> Table:
        cells = [[name, with_interval(metric, c), _READINGS[side_of(c)]] for name, c in rows]
        return Table([first, _CHANGES[metric], msg("Clearly")], cells)

    pairs: _Rows = [
        (name if len(effects) == 1 else joined(_versus(each), msg(": "), name), change)
        for each in effects
        if len(each.pairs) > 1
        for name, change in _by_pair(each)
    ]
    heading = capitalized(factor.name)
    if len(effects) == 1 and 0 < len(pairs) <= _MAX_ROWS_IN_TEXT:
        rows = [(_OVERALL, effects[0].difference), *pairs]
        yield Section(heading, table=table(_versus(effects[0]), rows), charts=charts)
        return
    yield Section(heading, table=table(msg("Comparison"), overall), charts=charts)
    if pairs:
        yield Section(
            msg("{factor}, pair by pair", factor=heading),
            table=table(msg("Comparison"), pairs),
            aside=len(pairs) > _MAX_ROWS_IN_TEXT,
        )


def _by_pair(effect: FactorEffect) -> _Rows:
    """The pairs of one model stand together."""
    models = [pair.held.get("model") for pair in effect.pairs]
    pairs = sorted(effect.pairs, key=lambda pair: models.index(pair.held.get("model")))
    return [(_held(pair), pair.difference) for pair in pairs]


def _versus(effect: FactorEffect) -> Message:
    if _is_switch(effect):
        return msg("On instead of off")
    return msg("{ahead} instead of {behind}", ahead=setting(effect.a), behind=setting(effect.b))


def _held(pair: MatchedPair) -> str:
    """What two judges have in common, the model first."""
    held = sorted(pair.held.items(), key=lambda both: both[0] != "model")
    words = [str(value) if name == "model" else f"{name}={setting(value)}" for name, value in held]
    return ", ".join(words) or f"{pair.a} / {pair.b}"
