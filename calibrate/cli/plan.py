"""`calibrate plan`."""

import json
from typing import Annotated

import typer

import calibrate
from calibrate.cli import _options as options
from calibrate.metrics.registry import title

app = typer.Typer()


@app.command()
def plan(
    accuracy: Annotated[float, typer.Option(help="How often the judge is truly right.")] = 0.95,
    scale: Annotated[str, typer.Option(help="binary, pairwise, or grades such as 1-5.")] = "binary",
    pass_rate: Annotated[float, typer.Option(help="The share of items that people pass.")] = 0.5,
    judges: Annotated[int, typer.Option(help="How many configurations will compete.")] = 1,
    power: Annotated[float, typer.Option(help="The chance of a certificate to plan for.")] = 0.8,
    policy: options.PolicyFile = None,
    as_json: options.AsJson = False,
) -> None:
    """Say how many labels a certificate will take, before you label or pay."""
    found = calibrate.plan(
        accuracy, scale=scale, pass_rate=pass_rate, judges=judges, power=power, policy=policy
    )
    judge = f"a judge that is truly {accuracy * 100:g}% right"
    if as_json:
        typer.echo(json.dumps(found.to_dict()))
    elif found.labels is None:
        typer.echo(
            f"No likely number of labels would certify {judge}:\n"
            f"its {title(found.binding_gate or '')} misses the policy, or meets it too narrowly."
        )
    else:
        typer.echo(f"Label about {found.labels:,} test items.")
        typer.echo(f"That certifies {judge} in {power:.0%} of studies.")
        if found.binding_gate:
            typer.echo(
                f"The gate that most often stands in the way is {title(found.binding_gate)}."
            )
        if found.labels_for_agreement:
            typer.echo(f"Agreement alone would need about {found.labels_for_agreement:,}.")
        if judges > 1:
            typer.echo("With `candidates` in the policy, the first needs no more than one judge.")
        typer.echo("This is for independent items; groups, slices and probes can need more.")
