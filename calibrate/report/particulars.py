"""What there is to say of one judge beyond its metrics and its reasons."""

from collections.abc import Iterator, Mapping

from calibrate.core.messages import Message, msg
from calibrate.core.records import JudgeProfile, Usage
from calibrate.core.secrets import shown_configuration
from calibrate.metrics.registry import title, written
from calibrate.report.advice.cut_offs import about_cut_off
from calibrate.report.wording import money, setting
from calibrate.results.judge import JudgeResult

_LONGEST_SETTING = 200
# Facts for a certificate to compare, which tell a reader nothing.
_INTERNAL = ("algorithm", "prompt_format", "probe_format", "recorded", "model")


def notes(result: JudgeResult, *, slices: bool = True) -> Iterator[str]:
    """Sentences that follow a judge's reasons."""
    yield from (part.summary for part in (result.combined, result.escalation) if part)
    if slices and (worst := result.worst_slice):
        yield msg(
            "Its worst slice is {where}: {name} {value} on {items:,} items.",
            where=f"{worst.column}={worst.value}",
            name=title(worst.metric),
            value=written(worst.metric, worst.estimate),
            items=worst.n,
        )
    if (cut_off := result.suggested_cut_off) and not result.certified:
        yield about_cut_off(result, cut_off)
    if result.planted and result.planted.caution:
        yield result.planted.caution
    if result.certificate:
        yield from result.certificate.outside_scope


def particulars(result: JudgeResult, profile: JudgeProfile) -> Iterator[tuple[str, str]]:
    """Names and values: its certificate, what it used, and how it was set up."""
    if held := result.certificate:
        issued, expires = held.issued_on, held.expires_on
        dates = msg("issued {issued}, expires {expires}", issued=issued, expires=expires)
        yield msg("Certificate"), dates
        if held.answered_by not in ([], [result.model]):
            yield msg("Answered by"), ", ".join(held.answered_by[:10])
    yield msg("Model"), result.model or msg("not named")
    if profile.configuration.get("recorded"):
        yield msg("Verdicts"), msg("recorded earlier")
    if result.usage:
        yield from _usage(result.usage)
    if (test := result.alt_test).winning_rate is not None:
        yield msg("Alt-test"), _about_alt_test(test.winning_rate, test.raters or 0)
    for pair in result.combined.shared_errors[:10] if result.combined else ():
        both, apart = f"{pair.both_wrong:.1%}", f"{pair.if_independent:.1%}"
        shared = msg("both wrong on {both}; {apart} if independent", both=both, apart=apart)
        yield " + ".join(pair.judges), shared
    for name, measure in list(result.measures.items())[:20]:
        yield name, msg("mean {mean:.2f}", mean=measure.mean)
    yield from _settings(profile, scores="rank_correlation" in result.metrics)


def _about_alt_test(share: float, raters: int) -> Message:
    return msg(
        "It is about as close to the other raters as {matched} of the {raters} raters are. This "
        "test compares it with one person, who also errs. It is no gate, and does not let a judge "
        "run unattended.",
        matched=round(share * raters),
        raters=raters,
    )


def _usage(usage: Usage) -> Iterator[tuple[str, str]]:
    if usage.calls:
        yield msg("Calls"), f"{usage.calls:,}"
    if usage.input_tokens:
        read, wrote = f"{usage.input_tokens:,}", f"{usage.output_tokens:,}"
        yield msg("Tokens"), msg("{read} in, {wrote} out", read=read, wrote=wrote)
    if usage.cost:
        yield msg("Cost of this study"), money(usage.cost)
    if usage.latency:
        yield msg("Median time a call"), f"{usage.latency:.2g} s"


def _settings(profile: JudgeProfile, *, scores: bool) -> Iterator[tuple[str, str]]:
    """Single values only: a rubric's examples may be samples."""
    unused = _INTERNAL if scores else (*_INTERNAL, "score_threshold")
    for name, value in {**shown_configuration(profile.configuration), **profile.factors}.items():
        if name not in unused and not isinstance(value, Mapping | list | None):
            yield name, setting(value)[:_LONGEST_SETTING]
