"""`calibrate report`."""

from pathlib import Path
from typing import Annotated

import typer

import calibrate
from calibrate.cli._output import Language, Text, say_what_follows, show_result
from calibrate.cli._showing import Folder
from calibrate.cli._speech import say
from calibrate.core.messages import msg

app = typer.Typer()


@app.command()
def report(
    folder: Folder,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the report to this file.")
    ] = None,
    language: Language = "en",
    text: Text = True,
) -> None:
    """Show a saved result again, or write its report in another language or without text."""
    from calibrate.results.result_file import criteria_in

    several = criteria_in(folder.expanduser())
    result = calibrate.Overview.load(folder) if several else calibrate.Result.load(folder)
    if html is None:
        if not text:
            raise calibrate.InputError(
                msg("--no-text shapes a new report. Name it with --html FILE.")
            )
        show_result(result, language)
    else:
        result.save_html(html, language=language, text=text)
        say(msg("Report: {path}", path=html))
    say_what_follows(result)
