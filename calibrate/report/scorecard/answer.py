"""What a card says first."""

from collections.abc import Iterator, Sequence

from calibrate.core.intervals import Interval
from calibrate.core.messages import Message, joined, listed, msg, plural
from calibrate.report.scorecard.grids import change_text, finding, measure_name, rate_text
from calibrate.report.sheets.sheet import Tone
from calibrate.results.scorecard import Card, CardGate, Row, Status

_MOST_NAMED = 4
_STATUSES = {
    "passed": msg("passed"),
    "failed": msg("failed"),
    "inconclusive": msg(
        "not passed, since the interval reaches both sides of the limit; more labels would narrow "
        "it"
    ),
}
_TOO_FEW_ITEMS = msg(
    "not passed, since the interval reaches both sides of the limit; more items would narrow it"
)
_UNVERIFIED = msg(
    "not passed, since it rests on neither labels nor a certified judge; `--allow-uncertified` "
    "accepts that"
)

_DOUBTS = {
    "missing_questions": msg(
        "not passed, since the first version's questions that it lacks could change that; have "
        "it answer them, or take them out of the first version too"
    ),
    "judge_errs": msg(
        "not passed, since one version's labels show that the judge errs by enough to change "
        "that; label both versions"
    ),
}


def headline(card: Card) -> tuple[Tone, str]:
    tone, words = _gated(card) if card.gates else _compared(card)
    if _unverified(card):
        return "bad" if tone == "bad" else "unsure", msg("Provisional: {answer}", answer=words)
    return tone, words


def answer_lines(card: Card) -> Iterator[str]:
    """The clear differences, the gates that were not passed, and how far to trust it all."""
    for status in ("failed", "inconclusive"):
        yield from (gate_line(card, gate) for gate in card.gates if gate.status == status)
    clear = [(row, name) for row in card.rows for name in row.figures if _side(row, name)]
    main = [(row, name) for row, name in clear if row.is_main]
    told = {(row.criterion, name, _side(row, name)) for row, name in main}
    # A slice that only follows its criterion is no news.
    news = [(r, name) for r, name in clear if (r.criterion, name, _side(r, name)) not in told]
    named = [*main, *news[:_MOST_NAMED]]
    for row, name in named:
        change = row.figures[name].change
        assert change
        assert isinstance(change.difference, Interval)
        yield msg(
            "{version} is {finding} on {subject}: {change}.",
            version=card.called(name),
            finding=finding(change.side),
            subject=_subject(row),
            change=change_text(change.difference, points=not row.measure),
        )
    if more := len(clear) - len(named):
        yield plural(
            "The tables mark {n:,} more clear difference.",
            "The tables mark {n:,} more clear differences.",
            more,
        )
    if not clear and (unseen := _largest_drop(card)):
        yield msg("A drop of up to {size:.1f} points cannot be ruled out.", size=unseen * 100)
    for version in card.versions:
        if version.paired is not None and version.paired < card.versions[0].items:
            yield msg(
                "{version} is compared on only {paired:,} of the {items:,} questions of {first}.",
                version=version.name,
                paired=version.paired,
                items=card.versions[0].items,
                first=card.versions[0].name,
            )
        if version.look_first:
            yield msg("{name}: {advice}", name=card.called(version.name), advice=version.look_first)
    yield from _trust(card)


def gate_rule(gate: str, limit: float) -> Message:
    if gate == "min_rate":
        return msg("At least {limit:g}%", limit=limit * 100)
    return msg("A drop of at most {limit:g} points", limit=limit * 100)


def gate_outcome(status: Status) -> str:
    return _STATUSES[status]


def gate_line(card: Card, gate: CardGate) -> Message:
    outcome = _UNVERIFIED if gate.unverified else gate_outcome(gate.status)
    [figure] = [r.figures[gate.version] for r in card.main_rows if r.criterion == gate.criterion]
    basis = figure.change if gate.gate == "max_drop" else figure
    more_labels_help = basis and basis.corrected and figure.labelled < figure.items
    if gate.doubt:
        outcome = _DOUBTS[gate.doubt]
    elif gate.status == "inconclusive" and not (gate.unverified or more_labels_help):
        outcome = _TOO_FEW_ITEMS
    return msg(
        "{rule}, for {version} on {criterion}: {outcome}.",
        rule=gate_rule(gate.gate, gate.limit),
        version=card.called(gate.version),
        criterion=gate.criterion,
        outcome=outcome,
    )


def _gated(card: Card) -> tuple[Tone, Message]:
    def having(*statuses: str) -> list[str]:
        names = dict.fromkeys(g.version for g in card.gates if g.status in statuses)
        return [*map(card.called, names)]

    if failed := having("failed"):
        return "bad", msg("{versions} failed a gate", versions=listed(failed))
    if undecided := having("inconclusive"):
        return "unsure", msg("Too little evidence to pass {versions}", versions=listed(undecided))
    return "good", msg("{versions} passed every gate", versions=listed(having("passed")))


def _compared(card: Card) -> tuple[Tone, Message]:
    first, *later = (version.name for version in card.versions)
    if not later:
        return _lowest(card, first)
    first = card.called(first)
    for rows in (card.main_rows, card.rows):
        worse, better = (
            [card.called(name) for name in later if any(_side(row, name) == side for row in rows)]
            for side in (-1, 1)
        )
        if worse or better:
            tone, words = _moved(first, worse, better)
            if rows is card.rows:
                return "unsure", msg("{answer}, but only in part", answer=words)
            dips = any(_side(row, name) < 0 for row in card.rows for name in later)
            return "unsure" if tone == "good" and dips else tone, words
    return "unsure", msg("No clear difference from {first}", first=first)


def _moved(first: str, worse: Sequence[str], better: Sequence[str]) -> tuple[Tone, Message]:
    if worse and better:
        return "unsure", msg("Some results are better than {first}, and some worse", first=first)
    if worse:
        return "bad", msg("{versions} did worse than {first}", versions=listed(worse), first=first)
    return "good", msg("{versions} did better than {first}", versions=listed(better), first=first)


def _lowest(card: Card, version: str) -> tuple[Tone, Message]:
    values = {row.criterion: row.figures[version].value for row in card.main_rows}
    rates = {name: value for name, value in values.items() if isinstance(value, Interval)}
    if not rates:
        return "unsure", msg("The judge gave no verdict")
    name = min(rates, key=lambda each: rates[each].estimate)
    rate = rate_text(rates[name])
    if len(rates) == 1:
        return "neutral", msg("The pass rate on {name} is {rate}", name=name, rate=rate)
    return "neutral", msg("The lowest pass rate is {rate}, on {name}", name=name, rate=rate)


def _trust(card: Card) -> Iterator[Message]:
    unverified = _unverified(card)
    if unverified:
        yield msg(
            "Figures on {names} rest on an uncertified judge, with no labels to correct it. They "
            "may be far from what people would say.",
            names=listed(unverified),
        )
    bare = [
        r.criterion for r in card.main_rows if _uncorrected(r) and r.criterion not in unverified
    ]
    if bare:
        yield msg(
            "Figures on {names} that are marked uncorrected, or by the judge alone, hold the "
            "judge's errors.",
            names=listed(bare),
        )


def _unverified(card: Card) -> list[str]:
    return [
        row.criterion
        for row in card.main_rows
        if card.criterion(row.criterion).doubted and _uncorrected(row)
    ]


def _uncorrected(row: Row) -> bool:
    return any(
        not figure.corrected or (figure.change and not figure.change.corrected)
        for figure in row.figures.values()
    )


def _side(row: Row, version: str) -> int:
    figure = row.figures.get(version)
    return figure.change.side if figure and figure.change else 0


def _largest_drop(card: Card) -> float:
    changes = (f.change.difference for r in card.main_rows for f in r.figures.values() if f.change)
    return max((-each.low for each in changes if isinstance(each, Interval)), default=0.0)


def _subject(row: Row) -> str:
    subject = measure_name(row.measure) if row.measure else row.criterion
    if row.column is None:
        return subject
    where = joined(row.column, "=", str(row.value))
    return msg("{subject} where {slice}", subject=subject, slice=where)
