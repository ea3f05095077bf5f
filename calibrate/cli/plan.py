"""`calibrate plan`."""

import json
from collections.abc import Iterator
from pathlib import Path
from textwrap import fill
from typing import TYPE_CHECKING, Annotated

import typer

import calibrate
from calibrate.cli import _options as options
from calibrate.core.messages import counted, msg
from calibrate.core.policy import with_gap_to_raters
from calibrate.metrics.registry import title

if TYPE_CHECKING:
    from calibrate._plan.api import Plan
    from calibrate._plan.label_plan import Improvement, LabelPlan

app = typer.Typer()

_WHY_RANDOM = {
    "low_agreement": "the policy asks for little agreement",
    "nothing_to_divide_by": "no other judge points to likely errors",
    "too_few_labels": "there are too few labels to divide",
}


@app.command()
def plan(
    accuracy: Annotated[float, typer.Option(help="How often the judge is truly right.")] = 0.95,
    scale: Annotated[str, typer.Option(help="binary, pairwise, or grades such as 1-5.")] = "binary",
    pass_rate: Annotated[float, typer.Option(help="The share of items that people pass.")] = 0.5,
    judges: Annotated[int, typer.Option(help="How many configurations will compete.")] = 1,
    power: Annotated[float, typer.Option(help="The chance of a certificate to plan for.")] = 0.8,
    policy: options.PolicyFile = None,
    max_gap_to_raters: options.GapToRaters = None,
    labels: Annotated[
        int | None, typer.Option(help="Say what so many labels can show, and what would help.")
    ] = None,
    study: Annotated[
        Path | None, typer.Option(help="With --labels: use this study and its stored verdicts.")
    ] = None,
    criterion: Annotated[
        str | None, typer.Option(metavar="NAME", help="With --study: which of its criteria.")
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """Say how many labels a certificate will take, before you label or pay."""
    from calibrate._plan.label_plan import LabelPlan

    rules = with_gap_to_raters(policy, max_gap_to_raters)
    found = calibrate.plan(
        accuracy,
        scale=scale,
        pass_rate=pass_rate,
        judges=judges,
        power=power,
        policy=policy if max_gap_to_raters is None else rules,
        labels=labels,
        study=study,
        criterion=criterion,
    )
    judge = f"a judge that is truly {accuracy * 100:g}% right"
    if as_json:
        typer.echo(json.dumps(found.to_dict()))
    elif isinstance(found, LabelPlan):
        typer.echo("\n".join(_lines(found)))
    elif found.labels is None:
        typer.echo(
            f"No likely number of labels would certify {judge}:\n"
            f"its {title(found.binding_gate or '')} misses the policy, or meets it too narrowly."
        )
    else:
        by_raters = rules.max_gap_to_raters is not None
        typer.echo(f"Label about {found.labels:,} test items.")
        if by_raters:
            typer.echo(_two_raters(accuracy, power))
        else:
            typer.echo(f"That certifies {judge} in {power:.0%} of studies.")
        typer.echo("\n".join(_notes(found, judges)))
        if not by_raters:
            typer.echo(
                "With unlabelled logs to choose from, fewer may do: calibrate plan --labels 150"
            )


def _two_raters(accuracy: float, power: float) -> str:
    said = msg(
        "Each needs two raters. If they agree {accuracy:g}% of the time (--accuracy), that "
        "certifies a judge as good as they are in {power:.0%} of studies.",
        accuracy=accuracy * 100,
        power=power,
    )
    return fill(said, width=80)


def _notes(found: "Plan", judges: int) -> Iterator[str]:
    if found.binding_gate:
        yield f"The gate that most often stands in the way is {title(found.binding_gate)}."
    if found.labels_for_agreement:
        yield f"Agreement alone would need about {found.labels_for_agreement:,}."
    if judges > 1:
        yield "With `candidates` in the policy, the first needs no more than one judge."
    yield "This is for independent items; groups, slices and probes can need more."


def _lines(found: "LabelPlan") -> Iterator[str]:
    judge = f"'{found.candidate}', if it is" if found.candidate else "a judge that is"
    yield f"The chance to certify {judge} truly {found.accuracy * 100:g}% right:"
    yield f"  {found.chance:4.0%}  with your {found.labels:,} labels"
    if found.last_look > found.test:
        most = found.dev + found.last_look
        yield f"  {found.chance_by_last_look:4.0%}  if you go on when undecided, up to {most:,}"
    if found.binding_gate:
        yield f"The gate that most often stands in the way is {title(found.binding_gate)}."
    yield ""
    if found.dev:
        yield f"Label {found.dev} dev items to put the judges in order (`candidates`),"
        yield f"then {found.test:,} test items. The chances assume that this judge comes first."
    else:
        yield f"Spend all {found.test:,} on test items."
    if found.drawn_size is None:
        yield f"In the study, write:\n  sampling: {{size: {found.test}, pool: {found.pool}}}"
    elif found.drawn_size != found.test or found.improvements:
        yield f"The study's queue is drawn already, with size: {found.drawn_size}. You can delete"
        yield "its file and draw another only until the first batch is handed out."
    if found.one_stratum:
        yield f"The items will be a plain random sample: {_WHY_RANDOM[found.one_stratum]}."
    if found.improvements:
        yield "\nWhat would help, each on its own:"
        yield from (f"  {each.chance:4.0%}  {_advice(each)}" for each in found.improvements)
    elif found.chance < 0.5:
        yield "\nNo single change to the judges, a limit or the labels helped clearly."
    yield ""
    yield fill(
        f"{_basis(found)} The chances are simulated, and good to about "
        f"{found.margin * 100:.0f} points either way. A biased judge, probes, skipped items and "
        "earlier tries lower them.",
        width=80,
    )


def _basis(found: "LabelPlan") -> str:
    if found.candidate:
        return (
            f"This uses the real verdicts on the pool of {found.pool:,}. Only labels can show "
            "how often they are right, so that is assumed (--accuracy)."
        )
    imagined = f"This imagines {counted(found.judges, 'judge')} on independent items"
    imagined += f", of which {found.pass_rate:.0%} pass (--pass-rate)." if found.pass_rate else "."
    if not found.unjudged:
        return f"{imagined} With --study, it uses real verdicts."
    return (
        f"The pool has not been judged yet by {', '.join(found.unjudged)}: with `sampling` in the "
        f"study, `calibrate run` does that. {imagined}"
    )


def _advice(improvement: "Improvement") -> str:
    to = improvement.to
    return {
        "accuracy": f"a judge that is {to * 100:g}% right",
        "judges": f"{to} judges, with yours alone in `candidates`: the rest point to its errors",
        "candidates": f"name `candidates` beforehand, and spend all {to:,} labels on that order",
        "limit": f"`{improvement.key}: {to:g}` in the policy, if you can accept that",
        "labels": f"plan for {to:,} labels from the start",
    }[improvement.change]
