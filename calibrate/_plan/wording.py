"""A plan, in sentences."""

from collections.abc import Iterator

from calibrate._plan.api import Plan
from calibrate._plan.label_plan import Improvement, LabelPlan
from calibrate.core.messages import joined, listed, msg, plural
from calibrate.metrics.registry import title

_WHY_RANDOM = {
    "low_agreement": msg("the policy asks for little agreement"),
    "nothing_to_divide_by": msg("no other judge points to likely errors"),
    "too_few_labels": msg("there are too few labels to divide"),
}


def plan_lines(
    found: Plan, accuracy: float, power: float, judges: int, by_raters: bool
) -> Iterator[str]:
    if found.labels is None:
        yield msg(
            "No likely number of labels would certify a judge that is truly {percent:g}% right: "
            "its {gate} misses the policy, or meets it too narrowly.",
            percent=accuracy * 100,
            gate=title(found.binding_gate or ""),
        )
        return
    yield msg("Label about {count:,} test items.", count=found.labels)
    if by_raters:
        yield msg(
            "Each needs two raters. If they agree {accuracy:g}% of the time (--accuracy), that "
            "certifies a judge as good as they are in {power:.0%} of studies.",
            accuracy=accuracy * 100,
            power=power,
        )
    else:
        yield msg(
            "That certifies a judge that is truly {percent:g}% right in {power:.0%} of studies.",
            percent=accuracy * 100,
            power=power,
        )
    yield from _binding(found.binding_gate)
    if count := found.labels_for_agreement:
        yield msg("Agreement alone would need about {count:,}.", count=count)
    if judges > 1:
        yield msg("With `candidates` in the policy, the first needs no more than one judge.")
    yield msg("This is for independent items; groups, slices and probes can need more.")


def label_plan_lines(found: LabelPlan) -> Iterator[str]:
    yield from _chances(found)
    yield ""
    yield from _how_to_spend(found)
    if found.improvements:
        yield from ("", msg("What would help, each on its own:"))
        yield from (_at(each.chance, _advice(each)) for each in found.improvements)
    elif found.chance < 0.5:
        yield from (
            "",
            msg("No single change to the judges, a limit or the labels helped clearly."),
        )
    yield ""
    yield from _basis(found)
    yield msg(
        "The chances are simulated, and good to about {points:.0f} points either way. A biased "
        "judge, probes, skipped items and earlier tries lower them.",
        points=found.margin * 100,
    )


def _chances(found: LabelPlan) -> Iterator[str]:
    percent = found.accuracy * 100
    if found.candidate:
        yield msg(
            "The chance to certify '{judge}', if it is truly {percent:g}% right:",
            judge=found.candidate,
            percent=percent,
        )
    else:
        yield msg(
            "The chance to certify a judge that is truly {percent:g}% right:", percent=percent
        )
    yield _at(found.chance, msg("with your {count:,} labels", count=found.labels))
    if found.last_look > found.test:
        most = found.dev + found.last_look
        going_on = msg("if you go on when undecided, up to {count:,}", count=most)
        yield _at(found.chance_by_last_look, going_on)
    yield from _binding(found.binding_gate)


def _how_to_spend(found: LabelPlan) -> Iterator[str]:
    if found.dev:
        yield msg(
            "Label {dev} dev items to put the judges in order (`candidates`), then {test:,} test "
            "items. The chances assume that this judge comes first.",
            dev=found.dev,
            test=found.test,
        )
    else:
        yield msg("Spend all {count:,} on test items.", count=found.test)
    if found.drawn_size is None:
        yield msg("In the study, write:")
        yield f"  sampling: {{size: {found.test}, pool: {found.pool}}}"
    elif found.drawn_size != found.test or found.improvements:
        yield msg(
            "The study's queue is drawn already, with size: {size}. You can delete its file and "
            "draw another only until the first batch is handed out.",
            size=found.drawn_size,
        )
    if found.one_stratum:
        why = _WHY_RANDOM[found.one_stratum]
        yield msg("The items will be a plain random sample: {why}.", why=why)


def _binding(gate: str | None) -> Iterator[str]:
    if gate:
        yield msg("The gate that most often stands in the way is {gate}.", gate=title(gate))


def _at(chance: float, what: str) -> str:
    return joined(f"  {chance:4.0%}  ", what)


def _basis(found: LabelPlan) -> Iterator[str]:
    if found.candidate:
        yield msg(
            "This uses the real verdicts on the pool of {count:,}. Only labels can show how often "
            "they are right, so that is assumed (--accuracy).",
            count=found.pool,
        )
        return
    if found.unjudged:
        yield msg(
            "The pool has not been judged yet by {judges}: with `sampling` in the study, "
            "`calibrate run` does that.",
            judges=listed(found.unjudged),
        )
    judges = plural("{n:,} judge", "{n:,} judges", found.judges)
    if found.pass_rate:
        yield msg(
            "This imagines {judges} on independent items, of which {share:.0%} pass (--pass-rate).",
            judges=judges,
            share=found.pass_rate,
        )
    else:
        yield msg("This imagines {judges} on independent items.", judges=judges)
    if not found.unjudged:
        yield msg("With --study, it uses real verdicts.")


def _advice(improvement: Improvement) -> str:
    to = improvement.to
    return {
        "accuracy": msg("a judge that is {percent:g}% right", percent=to * 100),
        "judges": msg(
            "{count} judges, with yours alone in `candidates`: the rest point to its errors",
            count=to,
        ),
        "candidates": msg(
            "name `candidates` beforehand, and spend all {count:,} labels on that order", count=to
        ),
        "limit": msg(
            "`{key}: {limit:g}` in the policy, if you can accept that",
            key=improvement.key,
            limit=to,
        ),
        "labels": msg("plan for {count:,} labels from the start", count=to),
    }[improvement.change]
