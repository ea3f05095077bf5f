"""`calibrate split`."""

from pathlib import Path
from typing import Annotated

import typer

import calibrate
from calibrate.cli import _options as options

app = typer.Typer()


@app.command()
def split(
    samples: Annotated[Path, typer.Argument(help="The samples to divide.")],
    out: Annotated[Path, typer.Option(help="A new file for the samples with their split.")],
    dev: Annotated[float, typer.Option(help="The share to tune on.")] = 0.3,
    seed: Annotated[int, typer.Option(help="The same seed gives the same split.")] = 0,
    columns: options.Columns = None,
    encoding: options.Encoding = None,
    sheet: options.Sheet = None,
) -> None:
    """Divide samples into dev, to tune on, and test, to decide on. Groups stay whole."""
    table = calibrate.split(
        samples,
        dev=dev,
        seed=seed,
        columns=options.pairs("--column", columns),
        encoding=encoding,
        sheet=sheet,
        out=out,
    )
    counts = table["split"].value_counts()
    typer.echo(f"{out}: {counts['dev']:,} dev and {counts['test']:,} test items.")
