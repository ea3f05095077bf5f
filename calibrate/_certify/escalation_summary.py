"""What the search for a share found, in plain words."""

from collections.abc import Mapping, Sequence

from calibrate._certify.reasons import on_slice
from calibrate.core.intervals import Interval
from calibrate.core.messages import Message, msg
from calibrate.metrics.registry import title, whole_share, written
from calibrate.results.judge import CoveragePoint, Unattended


def about_share(unattended: Unattended, metric: str) -> Message:
    if not unattended.min_confidence:
        return msg("It meets the policy on all items, so nothing needs escalating.")
    found = unattended.metrics[metric]
    assert isinstance(found, Interval)
    return msg(
        "It may run unattended on the {share} of items where {rule}: there {name} is {value}, "
        "and at least {low}. The rest go to a person.",
        share=whole_share(unattended.share),
        rule=_rule(unattended),
        name=title(metric),
        value=written(metric, found.estimate),
        low=written(metric, found.low),
    )


def why_no_share(
    shares: Sequence[CoveragePoint],
    metric: str,
    blocked_by: Mapping[float, tuple[str, str | None] | None],
) -> Message:
    """`blocked_by` has the first open gate, and its slice, at each confidence."""
    best = max(shares, key=lambda point: point.low, default=None)
    if best is None or not (blocked := blocked_by[best.min_confidence]):
        return msg(
            "No share can be certified: it is equally sure of every item. It needs a confidence "
            "(logprobs: true), a score, both orders (swap: true) or repeats."
        )
    return msg(
        "No share of items meets the policy. On its surest {share:.0%}, {name} is {value}, and at "
        "least {low}; the gate on {gate} does not pass there.",
        share=best.share,
        name=title(metric),
        value=written(metric, best.estimate),
        low=written(metric, best.low),
        gate=on_slice(*blocked),
    )


def _rule(unattended: Unattended) -> Message:
    least, calls = unattended.min_confidence, unattended.calls_per_item
    over = msg(" over {calls} calls", calls=calls) if calls > 1 else ""
    if unattended.confidence_from == "confidence":
        return msg("its confidence{over} is at least {least:g}", over=over, least=least)
    if unattended.confidence_from == "score":
        return msg(
            "its score{over} lies at least {least:g} from the cut-off", over=over, least=least
        )
    if calls == 1:
        return msg("it gives a verdict")
    agreeing = round(least * calls)
    if agreeing == calls:
        return msg("its {calls} calls agree", calls=calls)
    return msg("at least {agreeing} of its {calls} calls agree", agreeing=agreeing, calls=calls)
