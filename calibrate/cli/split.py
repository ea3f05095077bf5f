"""`calibrate split`."""

from pathlib import Path
from typing import Annotated

import typer

import calibrate
from calibrate.cli import _options as options
from calibrate.cli._speech import say, say_next
from calibrate.core.messages import msg

app = typer.Typer()


@app.command()
@options.reads(*options.FOR_SAMPLES)
def split(
    samples: Annotated[list[Path], typer.Argument(help="The samples. Rows with a split keep it.")],
    out: Annotated[Path, typer.Option(help="A new file for the samples with their split.")],
    dev: Annotated[float, typer.Option(help="The share to tune on.")] = 0.3,
    seed: Annotated[int, typer.Option(help="The same seed gives the same split.")] = 0,
    *,
    reading: options.Reading,
) -> None:
    """Divide samples into dev, to tune on, and test, to decide on. Groups stay whole."""
    table = calibrate.split(
        samples,
        dev=dev,
        seed=seed,
        out=out,
        **reading,
    )
    counts = table["split"].value_counts()
    sizes = {part: counts.get(part, 0) for part in ("dev", "test")}
    say(msg("{path}: {dev:,} dev and {test:,} test items.", path=out, **sizes))
    say(msg("Name this file under `samples` in your study."))
    say_next("labels", "next", "--study", "STUDY", "--disagreements", "--out", "dev.jsonl")
