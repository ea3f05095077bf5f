"""`calibrate plan`."""

import json
from pathlib import Path
from typing import Annotated

import typer

import calibrate
from calibrate.cli import _options as options
from calibrate.cli._speech import in_words, say, say_next
from calibrate.core.messages import msg
from calibrate.core.policy import with_gap_to_raters

app = typer.Typer()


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
    from calibrate._plan.wording import label_plan_lines, plan_lines
    from calibrate.report.terminal.text import console, plain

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
    if as_json:
        typer.echo(json.dumps(found.to_dict()))
        return
    if isinstance(found, LabelPlan):
        lines = label_plan_lines(found)
    else:
        lines = plan_lines(found, accuracy, power, judges, rules.max_gap_to_raters is not None)
    for line in lines:
        console().print(plain(in_words(line)))
    if study is not None:
        say_next("run", study)
    elif labels is not None:
        say_next("run", "STUDY")
    elif rules.max_gap_to_raters is None:
        say(msg("With unlabelled logs to choose from, fewer may do."))
        say_next("plan", "--labels", 150)
    else:
        say_next("labels", "next", "SAMPLES", "--out", "batch.jsonl")
