"""`calibrate compare`."""

from typing import Annotated

import typer

import calibrate
from calibrate.cli._options import AsJson
from calibrate.cli._showing import AsMarkdown, Folder, HtmlFile, Language, Output

app = typer.Typer()


@app.command()
def compare(
    folder: Folder,
    judge_a: Annotated[str | None, typer.Argument(help="The judge that you have.")] = None,
    judge_b: Annotated[str | None, typer.Argument(help="The judge that may replace it.")] = None,
    as_json: AsJson = False,
    markdown: AsMarkdown = False,
    html: HtmlFile = None,
    language: Language = "en",
    text: Annotated[
        bool,
        typer.Option(help="--no-text quotes no sample, explanation or rubric, except in JSON."),
    ] = True,
) -> None:
    """A/B test two judges on the same items; name none to compare a grid by factor."""
    found = calibrate.compare(folder, judge_a, judge_b)
    then = ["report", folder] if judge_a else ["compare", folder, "JUDGE_A", "JUDGE_B"]
    Output(as_json, markdown, html, language, text).show(found, then)
