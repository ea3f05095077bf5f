"""Why a gate came out as it did, in plain words."""

from collections.abc import Mapping, Sequence

from calibrate.core.intervals import Interval, Undefined
from calibrate.core.messages import Message, capitalized, coded, joined, listed, msg
from calibrate.metrics.gates import Outcome
from calibrate.metrics.registry import title, written, written_limit
from calibrate.results.study import DEV_ONLY

MORE_LABELS_UNLIKELY = msg("More labels are unlikely to certify it; improve the judge instead.")
ON_DEV_ONLY = coded(DEV_ONLY, msg("It was measured on the dev items only, which certify nothing."))

_FAILURES = {
    "missing": msg("missing"),
    "unreadable": msg("unreadable"),
    "truncated": msg("truncated"),
    "refused": msg("refused"),
    "error": msg("error"),
}


def on_slice(metric: str, within: str | None) -> str:
    """A metric's title, with the slice that it is about."""
    if within:
        return msg("{name} where {within}", name=title(metric), within=within)
    return title(metric)


def why_not_passed(outcome: Outcome, within: str | None = None) -> Message:
    """For a gate that failed, is inconclusive or could not be measured."""
    measured = outcome.measured
    if isinstance(measured, Interval):
        why = _against_limit(outcome, measured)
    else:
        cause = measured.reason if measured else msg("its probe was not run")
        why = msg("{name} could not be measured: {cause}.", name=title(outcome.metric), cause=cause)
    return msg("Where {within}, {why}", within=within, why=why) if within else capitalized(why)


def _against_limit(outcome: Outcome, found: Interval) -> Message:
    gate, metric, bar = outcome.gate, outcome.metric, outcome.gate.limit or 0.0
    limit = written_limit(metric, bar)
    value, low, high = (
        written(metric, x, beside=bar) for x in (found.estimate, found.low, found.high)
    )
    missed = msg("outside the allowed {limit}", limit=limit)
    if gate.floor:
        missed = msg("under the required {limit}", limit=limit)
    fields = {"name": title(metric), "value": value, "low": low, "high": high, "missed": missed}
    if outcome.status == "failed":
        return msg("{name} is {value} ({low} to {high}), clearly {missed}.", **fields)
    if not gate.allows(found.estimate):
        return msg("{name} is {value}, {missed}, though not clearly ({low} to {high}).", **fields)
    if (hidden := gate.hidden_bias(found)) is not None:
        return msg(
            "{name} is {value} beyond people's own, but {held} among items that people labelled "
            "alike, {missed}. The {probe} probe would settle it.",
            held=written(metric, hidden, beside=bar),
            probe=gate.probe,
            **fields,
        )
    return msg(
        "{name} is {value}, but with this many labels it could still be {worst}, {missed}.",
        worst=low if gate.floor or -found.low > found.high else high,
        **fields,
    )


def why_certified(outcomes: Sequence[Outcome]) -> Message:
    """The floors that a certified judge is known to clear."""
    floors = [
        msg(
            "{name} is at least {low}",
            name=title(each.metric),
            low=written(each.metric, each.measured.low, beside=each.gate.limit),
        )
        for each in outcomes
        if each.status == "passed" and each.gate.floor and isinstance(each.measured, Interval)
    ]
    if not floors:
        return msg("Every gate that applies passed.")
    return msg("Every gate passed: {floors}.", floors=joined(*floors[:2], by=msg(" and ")))


def outside_scope(outcome: Outcome) -> Message | None:
    """What a certificate must say about a gate that was not passed in the usual way."""
    name = capitalized(title(outcome.gate.name))
    if outcome.status == "waived":
        return msg("{name} was not checked: the policy waives it.", name=name)
    if outcome.status == "not_applicable" and isinstance(outcome.measured, Undefined):
        return msg("{name} was not checked: {cause}.", name=name, cause=outcome.measured.reason)
    if outcome.by_probe:
        return msg(
            "{name} was inconclusive on the labels, so the {probe} probe decided it.",
            name=name,
            probe=outcome.gate.probe,
        )
    return None


def about_failures(failures: Mapping[str, int], calls: int) -> Message:
    kinds = (msg("{count:,} {kind}", count=n, kind=_FAILURES[kind]) for kind, n in failures.items())
    return msg(
        "{total:,} of {calls:,} calls gave no verdict ({kinds}); each counts as a disagreement.",
        total=sum(failures.values()),
        calls=calls,
        kinds=listed(kinds),
    )


def about_more_labels(more: int, metric: str, within: str | None, *, grouped: bool) -> Message:
    return msg(
        "At these rates, about {more:,} more labelled items{groups} would settle it; "
        "{name} needs the most.",
        more=more,
        groups=msg(", in new groups,") if grouped else "",
        name=on_slice(metric, within),
    )


def about_stopping(seen: int, items: int) -> Message:
    return msg(
        "It was stopped early as very unlikely to pass, after {seen:,} of {items:,} items.",
        seen=seen,
        items=items,
    )
