"""What the commands that make a result print at the end."""

from typing import TYPE_CHECKING

import typer

if TYPE_CHECKING:
    from calibrate import Result


def show_result(result: "Result") -> None:
    from calibrate.report.terminal import console, result_view

    console().print(result_view(result.findings.summary))
    if result.folder is not None:
        typer.echo(f"Report: {result.folder / 'report.html'}")
    if result.set_aside is not None:
        typer.echo(f"What the folder held before is kept in {result.set_aside}")
