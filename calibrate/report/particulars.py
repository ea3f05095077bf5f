"""What there is to say of one judge beyond its figures and its reasons."""

from collections.abc import Iterator, Mapping

from calibrate.core.messages import Message, msg
from calibrate.core.records import JudgeProfile
from calibrate.metrics.registry import title, written
from calibrate.report.standings import Entry, Standing
from calibrate.report.wording import money, setting

_LONGEST_SETTING = 200
# Facts for a certificate to compare, which tell a reader nothing.
_INTERNAL = ("algorithm", "prompt_format", "probe_format", "recorded", "model")


def notes(judge: Standing, *, slices: bool = True) -> Iterator[str]:
    """Sentences that follow a judge's reasons."""
    entry = judge.entry
    for part in ("combined", "escalation"):
        if entry.get(part):
            yield entry[part]["summary"]
    if slices and (worst := entry["worst_slice"]):
        where, name = f"{worst['column']}={worst['value']}", title(worst["metric"])
        value, items = written(worst["metric"], worst["estimate"]), worst["n"]
        yield msg(
            "Its worst slice is {where}: {name} {value} on {items:,} items.",
            where=where,
            name=name,
            value=value,
            items=items,
        )
    if (cut_off := entry["suggested_cut_off"]) and entry["decision"] != "certified":
        yield _about_cut_off(cut_off)
    if judge.certificate:
        yield from judge.certificate["outside_scope"]


def _about_cut_off(cut_off: Entry) -> Message:
    threshold, kappa = f"{cut_off['threshold']:.3g}", f"{cut_off['kappa']:.2f}"
    if cut_off["tuned_on"] == "dev":
        return msg(
            "Its best cut-off is {threshold} (kappa {kappa} on dev).",
            threshold=threshold,
            kappa=kappa,
        )
    return msg(
        "Its best cut-off is {threshold} (kappa {kappa} here); chosen on these items, it needs "
        "fresh labels to be certified.",
        threshold=threshold,
        kappa=kappa,
    )


def particulars(judge: Standing, profile: JudgeProfile) -> Iterator[tuple[str, str]]:
    """Names and values: its certificate, what it used, and how it was set up."""
    entry = judge.entry
    if held := judge.certificate:
        issued, expires = held["issued_on"], held["expires_on"]
        dates = msg("issued {issued}, expires {expires}", issued=issued, expires=expires)
        yield msg("Certificate"), dates
        if held["answered_by"] not in ([], [entry["model"]]):
            yield msg("Answered by"), ", ".join(held["answered_by"][:10])
    yield msg("Model"), entry["model"] or msg("not named")
    if profile.configuration.get("recorded"):
        yield msg("Verdicts"), msg("recorded earlier")
    yield from _usage(entry["usage"] or {})
    if (test := entry["alt_test"])["winning_rate"] is not None:
        share, raters = f"{test['winning_rate']:.0%}", test["raters"]
        stands_in = msg("could stand in for {share} of {raters} raters", share=share, raters=raters)
        yield msg("Alt-test"), stands_in
    for pair in (entry.get("combined") or {}).get("shared_errors", ())[:10]:
        both, apart = f"{pair['both_wrong']:.1%}", f"{pair['if_independent']:.1%}"
        shared = msg("both wrong on {both}; {apart} if independent", both=both, apart=apart)
        yield " + ".join(pair["judges"]), shared
    for name, measure in list(entry["measures"].items())[:20]:
        yield name, msg("mean {mean:.2f}", mean=measure["mean"])
    yield from _settings(profile, scores="rank_correlation" in entry["metrics"])


def _usage(usage: Entry) -> Iterator[tuple[str, str]]:
    if usage.get("calls"):
        yield msg("Calls"), f"{usage['calls']:,}"
    if usage.get("input_tokens"):
        read, wrote = f"{usage['input_tokens']:,}", f"{usage['output_tokens']:,}"
        yield (
            msg("Tokens"),
            msg("{read} in, {wrote} out", read=read, wrote=wrote),
        )
    if usage.get("cost"):
        yield msg("Cost of this study"), money(usage["cost"])
    if usage.get("latency"):
        yield msg("Median time a call"), f"{usage['latency']:.2g} s"


def _settings(profile: JudgeProfile, *, scores: bool) -> Iterator[tuple[str, str]]:
    """Single values only: a rubric's examples may be samples."""
    unused = _INTERNAL if scores else (*_INTERNAL, "score_threshold")
    for name, value in {**profile.configuration, **profile.factors}.items():
        if name == "rubric" and isinstance(value, Mapping):
            value = value.get("name")
        if name not in unused and not isinstance(value, Mapping | list | None):
            yield name, setting(value)[:_LONGEST_SETTING]
