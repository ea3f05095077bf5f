"""`calibrate datasets`: list the public sets, or fetch one."""

import shlex
from pathlib import Path
from textwrap import fill
from typing import Annotated

import typer

import calibrate
from calibrate.core.errors import InputError
from calibrate.data.public.catalogue import PublicSet

app = typer.Typer()


@app.command()
def datasets(
    name: Annotated[
        str | None, typer.Argument(help="The set to fetch. Omit it for the list.")
    ] = None,
    source: Annotated[
        str | None,
        typer.Option(
            "--from",
            metavar="FOLDER|URL",
            help="A copy of the makers' repository, to use instead of GitHub.",
        ),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="The folder to write.", show_default="public-data/NAME")
    ] = None,
) -> None:
    """List the public sets that people labelled, or fetch one with a study that needs no key."""
    if name is None:
        if source or out:
            raise InputError("Name the set to fetch, such as: calibrate datasets llmbar")
        typer.echo("\n".join(map(_described, calibrate.list_datasets())))
        typer.echo("Fetch one with: calibrate datasets NAME")
        return

    fetched = calibrate.fetch_dataset(name, out, source=source)
    typer.echo(_described(fetched.public))
    for path in fetched.edited:
        typer.echo(f"{path} differs from the set's own, and is kept. Delete it to get that one.")
    study = shlex.quote(str(fetched.study))
    typer.echo(f"Checksums match. Next: calibrate run {study} --out reports/{fetched.public.name}")


def _described(public: PublicSet) -> str:
    origin = f"https://github.com/{public.repository}, {public.licence} licence."
    facts = (public.about, public.credit, origin)
    lines = [fill(fact, 80, initial_indent="  ", subsequent_indent="  ") for fact in facts]
    return "\n".join([public.name, *lines, ""])
