"""`calibrate rubrics`: list the built-in rubrics, or print one."""

from typing import Annotated

import typer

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
    from calibrate.study.show_rubric import list_rubrics, show_rubric

    if name is None:
        typer.echo(list_rubrics(language))
    else:
        typer.echo(show_rubric(name, language, scale, as_yaml=as_yaml))
