"""Why a gate came out as it did, in plain words."""

from collections.abc import Mapping, Sequence

from calibrate.core.intervals import Interval, Undefined, estimate_of, lacks_control
from calibrate.core.messages import Message, capitalized, coded, joined, listed, msg
from calibrate.core.planted import PLANTED_PROBES
from calibrate.core.records import FAILURE_WORDS
from calibrate.metrics.gates import Gate, Outcome
from calibrate.metrics.panel import FEW_PAIRED
from calibrate.metrics.registry import (
    is_gap,
    namesake,
    title,
    written,
    written_limit,
    written_points,
)
from calibrate.results.study import DEV_ONLY

MORE_LABELS_UNLIKELY = msg("More labels are unlikely to certify it; improve the judge instead.")
ON_DEV_ONLY = coded(DEV_ONLY, msg("It was measured on the dev items only, which certify nothing."))


def on_slice(metric: str, within: str | None) -> str:
    """A metric's title, with the slice that it is about."""
    if within:
        return msg("{name} where {within}", name=title(metric), within=within)
    return title(metric)


def why_not_passed(outcome: Outcome, within: str | None = None) -> Message:
    """For a gate that failed, is inconclusive or could not be measured."""
    measured = outcome.measured
    if isinstance(measured, Interval):
        against = _against_a_rater if is_gap(outcome.metric) else _against_limit
        why = against(outcome, measured)
    elif measured and is_gap(outcome.metric):
        why = msg("it cannot be compared with a rater: {cause}.", cause=measured.reason)
    else:
        cause = measured.reason if measured else _not_run(outcome)
        why = msg("{name} could not be measured: {cause}.", name=title(outcome.metric), cause=cause)
    return msg("Where {within}, {why}", within=within, why=why) if within else capitalized(why)


def _not_run(outcome: Outcome) -> Message:
    if outcome.gate.by_probe:
        return msg(
            "`decide_by_probe` holds {name} by the {probe} probe, which was not run; add "
            "`probes: [{probe}]` to the judge",
            name=title(outcome.gate.name),
            probe=outcome.gate.probe,
        )
    if outcome.metric in PLANTED_PROBES.values():
        return msg(
            "no such fault was planted; add `planted: [{kind}]` to the judge, or to each member "
            "of a combined one",
            kind=outcome.metric.removeprefix("caught_"),
        )
    if meant := namesake(outcome.metric.removesuffix("_bias")):
        return msg(
            "its probe was not run; the limit on {name} itself is `{key}`, not `max_probe_bias`",
            name=meant.title,
            key=meant.limit,
        )
    return msg("its probe was not run")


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
    if lacks_control(found):
        return msg(
            "{name} cannot be told from people's own choices, which go the same way on every "
            "item. Add items on which they go the other way.",
            name=title(metric),
        )
    if (hidden := gate.hidden_bias(found)) is not None:
        return msg(
            "{name} is {value} beyond people's own, but {held} among items that people labelled "
            "alike, {missed}.",
            held=written(metric, hidden, beside=bar),
            **fields,
        )
    return msg(
        "{name} is {value}, but with this many labels it could still be {worst}, {missed}.",
        worst=low if gate.floor or -found.low > found.high else high,
        **fields,
    )


def _against_a_rater(outcome: Outcome, found: Interval) -> Message:
    metric, bar = outcome.metric, outcome.gate.limit or 0.0
    scored = metric.removesuffix("_gap")
    judge, rater = (
        written(scored, estimate_of(found.parts[who]) or 0) for who in ("judge", "rater")
    )
    scores = msg(
        "{name} with the other raters is {judge}, and one rater's is {rater}",
        name=title(scored),
        judge=judge,
        rater=rater,
    )
    gap, worst, least = (
        written_points(metric, x, beside=bar) for x in (found.estimate, found.low, found.high)
    )
    fields = {"scores": scores, "limit": written_points(metric, bar)}
    if outcome.status == "failed":
        return msg(
            "{scores}: it is at least {least} behind, and the policy allows {limit}.",
            least=least,
            **fields,
        )
    if outcome.estimate_misses:
        return msg(
            "{scores}: it is {gap} behind, and the policy allows {limit}, though that may be "
            "chance.",
            gap=gap,
            **fields,
        )
    return msg(
        "{scores}, but with this many labels it could still be {worst} behind, and the policy "
        "allows {limit}.",
        worst=worst,
        **fields,
    )


def why_certified(outcomes: Sequence[Outcome]) -> Message:
    """The floors that a certified judge is known to clear."""
    if any(is_gap(each.metric) for each in outcomes):
        return msg("Every gate passed: it is as good as one rater, within the policy's margin.")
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
    if outcome.gate.by_probe:
        return msg(
            "{name} as seen on the labels was not checked: the policy has the {probe} probe "
            "decide that gate.",
            name=name,
            probe=outcome.gate.probe,
        )
    return None


def about_failures(failures: Mapping[str, int], calls: int) -> Message:
    kinds = (
        msg("{count:,} {kind}", count=n, kind=FAILURE_WORDS[kind]) for kind, n in failures.items()
    )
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


def about_second_raters(more: int, paired: int, items: int) -> Message:
    """How many more items the gaps to raters need, and where to find them."""
    needed = msg(
        "{assuming}, about {more:,} more items with two raters would settle the gaps.",
        assuming=msg("If it is level with a rater")
        if paired < FEW_PAIRED
        else msg("At these rates"),
        more=more,
    )
    if paired == items:
        return needed
    return msg(
        "Only {paired:,} of the {items:,} items have two raters, and a gap counts no other. "
        "{needed} A second label on an item that has one counts.",
        paired=paired,
        items=items,
        needed=needed,
    )


def about_a_moving_number(unlucky: int | None) -> Message:
    """A bias wanders as labels are added, and the number that it needs moves far more."""
    if unlucky is None:
        return msg(
            "Do not count on that number: the bias is so near its limit that the number may keep "
            "growing as you label."
        )
    return msg(
        "That number is an even chance at best, since the bias moves as labels are added. Plan "
        "for about {unlucky:,} more.",
        unlucky=unlucky,
    )


def about_the_probe(gate: Gate) -> Message:
    return msg(
        "With `decide_by_probe: [{gate}]` in the policy, the {probe} probe would hold this gate "
        "instead, and {name} as seen on the labels would be outside the certificate's scope.",
        gate=gate.name,
        probe=gate.probe,
        name=title(gate.name),
    )


def about_stopping(seen: int, items: int) -> Message:
    return msg(
        "It was stopped early as very unlikely to pass, after {seen:,} of {items:,} items.",
        seen=seen,
        items=items,
    )
