"""`calibrate rubrics`: list the built-in rubrics, or print one."""

from typing import Annotated

import typer

import calibrate
from calibrate.cli._speech import command_line, say, spoken
from calibrate.core.messages import localize, msg

app = typer.Typer()


@app.command()
def rubrics(
    name: Annotated[
        str | None, typer.Argument(help="A built-in rubric or a YAML file. Omit it for the list.")
    ] = None,
    language: Annotated[str, typer.Option(help="en or zh.")] = "en",
    scale: Annotated[
        str | None, typer.Option(help="binary, pairwise, or grades such as 1-5.")
    ] = None,
    as_yaml: Annotated[
        bool, typer.Option("--yaml", help="Print its file, to start a rubric of your own from.")
    ] = False,
) -> None:
    """List the built-in rubrics, or print one as a judge reads it."""
    described = calibrate.describe_rubric(name, language=language, scale=scale, as_yaml=as_yaml)
    typer.echo(localize(spoken(), described))
    if name and not as_yaml:
        # On standard error, so that the rubric's text can be piped.
        copy = command_line("rubrics", name, "--yaml")
        say(msg("To edit a copy: {command} > my-rubric.yaml", command=copy), err=True)
