"""`calibrate import`."""

from pathlib import Path
from typing import Annotated

import typer

import calibrate
from calibrate.cli import _options as options
from calibrate.cli._speech import in_words, say, say_next

app = typer.Typer()

_WHO = "Who gave a score, where the export does not say"
Label = Annotated[
    list[str] | None, typer.Option(metavar="NAME", help="Raters.", rich_help_panel=_WHO)
]
Judge = Annotated[
    list[str] | None, typer.Option(metavar="NAME", help="A judge.", rich_help_panel=_WHO)
]
Feedback = Annotated[
    list[str] | None, typer.Option(metavar="NAME", help="End users.", rich_help_panel=_WHO)
]


@app.command("import")
@options.reads("columns", "encoding", "sheet", "records")
def import_traces(
    exports: Annotated[list[Path], typer.Argument(help="Exported traces, scores or results.")],
    out: Annotated[Path, typer.Option(help="The folder for the samples, labels and verdicts.")],
    label: Label = None,
    judge: Judge = None,
    feedback: Feedback = None,
    *,
    reading: options.Reading,
) -> None:
    """Turn exports of Langfuse, LangSmith, Phoenix and other tools into the three tables."""
    imported = calibrate.import_traces(
        exports, out=out, labels=label or (), judges=judge or (), feedback=feedback or (), **reading
    )
    typer.echo(in_words(imported.summary))
    say(warnings=imported.warnings, err=True)
    if imported.labels and imported.verdicts:
        tables = ["--labels", imported.labels, "--verdicts", imported.verdicts]
        criteria = (word for name in imported.criteria for word in ("--criterion", name))
        say_next("certify", imported.samples, *tables, *criteria)
    else:
        say_next("split", imported.samples, "--dev", 0.2, "--out", "samples.jsonl")
