"""The words for a policy that holds judges to the level of one rater."""

from collections.abc import Iterator

from calibrate.core.intervals import Interval, estimate_of
from calibrate.core.messages import Message, listed, msg
from calibrate.core.policy import MIN_RATER_ALPHA
from calibrate.metrics.registry import is_gap, scored_in, title, written, written_points
from calibrate.report.standings import all_gates, standings
from calibrate.results.certificate import RaterLevel
from calibrate.results.gates import GateResult
from calibrate.results.study import StudyResult


def _gates(study: StudyResult) -> list[GateResult]:
    return all_gates(standings(study))


def about_the_gates(study: StudyResult) -> Message | None:
    """What the gaps are, and how large they may be."""
    if (margin := study.policy.max_gap_to_raters) is None:
        return None
    limits = [
        msg(
            "{points} in {name}",
            points=written_points(gate.name, gate.limit or 0),
            name=title(scored_in(gate.name, study.decision_scale.task)),
        )
        for gate in _gates(study)
        if is_gap(gate.name)
    ]
    return msg(
        "The policy asks for a judge as good as a person (`max_gap_to_raters: {margin:g}`). Each "
        "rater is set aside in turn, and that rater and the judge are both scored against the "
        "other raters. A gap is the judge's score minus the rater's. The judge may be behind by "
        "at most {limits}.",
        margin=margin,
        limits=listed(limits),
    )


def about_the_level(level: RaterLevel) -> Message:
    """What a certificate that rests on the raters is worth."""
    return msg(
        "It is held to the raters' level, and may err about as often as one of them. On {items:,} "
        "items, one rater against the others reaches {figures}. Their Krippendorff's alpha is "
        "{alpha} (0 is chance, 1 is perfect).",
        items=level.items,
        figures=listed(
            msg("{name} {value}", name=title(name), value=written(name, value))
            for name, value in level.one_rater.items()
        ),
        alpha=written("alpha", level.alpha),
    )


def advice_on_the_floors(study: StudyResult) -> Iterator[Message]:
    """The way forward where the raters themselves miss the fixed floors."""
    reached, alpha = study.humans.against_the_rest or {}, estimate_of(study.humans.alpha)
    missed = [
        msg("{name} {value}", name=title(gate.name), value=written(gate.name, found.estimate))
        for gate in _gates(study)
        if isinstance(found := reached.get(gate.name), Interval)
        and gate.limit is not None
        and found.estimate < gate.limit
    ]
    if not missed or alpha is None:
        return
    if alpha < MIN_RATER_ALPHA:
        yield msg(
            "The raters agree little beyond chance (Krippendorff's alpha {alpha}), so no judge "
            "can be shown to be good on these labels. Clarify the labelling guide first.",
            alpha=written("alpha", alpha, beside=MIN_RATER_ALPHA),
        )
    elif study.policy.max_gap_to_raters is None:
        yield msg(
            "The raters themselves miss the policy's floors ({missed}). To ask instead for a "
            "judge as good as one of them, write `max_gap_to_raters: 0.05` under `policy` in the "
            "study, in place of any `min_agreement`, `min_kappa` and `min_recall`; or give "
            "`calibrate certify` the flag `--max-gap-to-raters 0.05`.{fresh}",
            missed=listed(missed),
            fresh=""
            if study.dev_only
            else msg(" You have now seen these results, so the full guarantee needs fresh items."),
        )
    else:
        yield msg(
            "The policy still sets floors that the raters themselves miss ({missed}). To hold "
            "judges to the raters' level alone, take out `min_agreement`, `min_kappa` and "
            "`min_recall`.",
            missed=listed(missed),
        )
