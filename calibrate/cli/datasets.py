"""`calibrate datasets`: list the public sets, or fetch one."""

from pathlib import Path
from textwrap import fill
from typing import Annotated

import typer

import calibrate
from calibrate.cli._speech import command_line, in_words, say, say_next
from calibrate.core.errors import InputError
from calibrate.core.messages import msg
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
            raise InputError(msg("Name the set to fetch, such as: calibrate datasets llmbar"))
        for public in calibrate.list_datasets():
            _describe(public)
        say(msg("Fetch one with: {command}", command=command_line("datasets", "NAME")))
        return

    fetched = calibrate.fetch_dataset(name, out, source=source)
    _describe(fetched.public)
    for path in fetched.edited:
        say(
            msg(
                "{path} differs from the set's own, and is kept. Delete it to get that one.",
                path=path,
            )
        )
    say(msg("Checksums match."))
    say_next("run", fetched.study, "--out", f"reports/{fetched.public.name}")


def _describe(public: PublicSet) -> None:
    address = f"https://github.com/{public.repository}"
    origin = msg("{address}, {licence} licence.", address=address, licence=public.licence)
    facts = (in_words(fact) for fact in (public.about, public.credit, origin))
    lines = [fill(fact, 80, initial_indent="  ", subsequent_indent="  ") for fact in facts]
    typer.echo("\n".join([public.name, *lines, ""]))
