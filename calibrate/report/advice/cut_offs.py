"""A judge's best score threshold, and whether it would be enough."""

from calibrate.core.messages import Message, listed, msg, sentences
from calibrate.metrics.registry import title, written, written_limit
from calibrate.report.advice import places
from calibrate.report.standings import Standing
from calibrate.report.subject import Subject
from calibrate.results.judge import CutOff, JudgeResult

_LEAST_GAIN, _LEAST_KAPPA = 0.03, 0.2


def about_cut_off(result: JudgeResult, cut_off: CutOff) -> Message:
    found = {"threshold": f"{cut_off.threshold:g}", "kappa": f"{cut_off.kappa:.2f}"}
    best = msg("Its best cut-off is {threshold} (kappa {kappa} on dev).", **found)
    if cut_off.tuned_on != "dev":
        best = msg(
            "Its best cut-off is {threshold} (kappa {kappa} here); chosen on these items, it needs "
            "fresh labels to be certified.",
            **found,
        )
    return sentences(best, _still_misses(result, cut_off))


def cut_off_step(subject: Subject, judge: Standing) -> Message | None:
    """None unless another threshold would do clearly better."""
    cut_off = judge.result.suggested_cut_off
    if not cut_off or cut_off.kappa <= max(judge.estimate("kappa") + _LEAST_GAIN, _LEAST_KAPPA):
        return None
    threshold = f"{cut_off.threshold:g}"
    how = msg("Give `calibrate certify` the flag `--score-threshold {at}`.", at=threshold)
    if subject.from_study:
        where = places.in_judge(subject, judge.name)
        how = msg("Write `{line}` {where}.", line=f"score_threshold: {threshold}", where=where)
    gave = msg(
        "On the {items:,} items that it was chosen on, this cut-off gave agreement {agreement} "
        "and kappa {kappa}.",
        items=cut_off.n,
        agreement=written("agreement", cut_off.agreement),
        kappa=written("kappa", cut_off.kappa),
    )
    caveat = msg("Expect less on other items; a new test must still pass every gate.")
    return sentences(how, gave, _still_misses(judge.result, cut_off) or caveat)


def is_enough(result: JudgeResult) -> bool:
    """Whether the judge's best cut-off meets the policy's floors, where it was chosen."""
    return result.suggested_cut_off is not None and not _still_misses(
        result, result.suggested_cut_off
    )


def _still_misses(result: JudgeResult, cut_off: CutOff) -> str:
    missed = [
        msg(
            "{name} is {value} and must reach {limit}",
            name=title(name),
            value=written(name, value, beside=gate.limit),
            limit=written_limit(name, gate.limit),
        )
        for name in ("agreement", "kappa", "recall_pass", "recall_fail")
        if (gate := result.gates.get(name)) and gate.limit is not None
        if (value := getattr(cut_off, name)) is not None and value < gate.limit
    ]
    if not missed:
        return ""
    return msg("Even so it misses the policy: {missed}.", missed=listed(missed))
