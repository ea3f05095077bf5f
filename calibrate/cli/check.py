"""`calibrate check`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import calibrate
from calibrate.cli._options import AsJson
from calibrate.cli._showing import AsMarkdown, Folder, HtmlFile, Language, Output
from calibrate.core.messages import code_of

if TYPE_CHECKING:
    from calibrate._check.result import Check

app = typer.Typer()


@app.command()
def check(
    folder: Folder,
    judge: Annotated[str, typer.Option(metavar="NAME", help="The judge to be deployed.")],
    study: Annotated[
        Path | None,
        typer.Option(help="Also fail if its judge, data or policy changed since the certificate."),
    ] = None,
    allow_escalation: Annotated[
        bool,
        typer.Option(
            "--allow-escalation", help="Accept a judge certified only on the items it is sure of."
        ),
    ] = False,
    as_json: AsJson = False,
    markdown: AsMarkdown = False,
    html: HtmlFile = None,
    language: Language = "en",
) -> None:
    """Exit 0 only if a judge is certified, unexpired and unchanged. Calls no model."""
    found = calibrate.check(folder, judge, study=study, allow_escalation=allow_escalation)
    then: list[object] = ["report", folder]
    if found and study:
        then = ["scorecard", "ANSWERS", "--study", study, "--result", folder, "--judge", judge]
    elif found:
        then = ["audit", "NEXT_QUARTER_DIR", "--baseline", folder]
    elif study and _only_changed(found, folder, allow_escalation):
        then = ["run", study]
    Output(as_json, markdown, html, language).show(found, then)
    raise typer.Exit(0 if found else 1)


def _only_changed(found: "Check", folder: Path, allow_escalation: bool) -> bool:
    """Whether the certificate itself stands, so that its report would not say what is wrong."""
    from calibrate.results.judge import WITHDRAWN

    alone = calibrate.check(folder, found.judge, allow_escalation=allow_escalation)
    return alone.passed and WITHDRAWN not in map(code_of, found.reasons)
