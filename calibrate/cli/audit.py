"""`calibrate audit`."""

from pathlib import Path
from typing import Annotated

import typer

import calibrate
from calibrate.cli._options import AsJson
from calibrate.cli._showing import AsMarkdown, Folder, HtmlFile, Language, Output

app = typer.Typer()


@app.command()
def audit(
    folder: Folder,
    baseline: Annotated[
        list[Path],
        typer.Option(
            metavar="EARLIER_DIR",
            help="The earlier result. Repeat it, oldest first, for a trend; the last one decides.",
        ),
    ],
    as_json: AsJson = False,
    markdown: AsMarkdown = False,
    html: HtmlFile = None,
    language: Language = "en",
) -> None:
    """Hold a new result against an earlier one; exit 1 if a judge got worse. Calls no model."""
    found = calibrate.audit(folder, baseline)
    Output(as_json, markdown, html, language).show(found, ["report", folder])
    raise typer.Exit(1 if found.alarm else 0)
