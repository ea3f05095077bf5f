"""The `calibrate` command: a thin layer over the Python calls."""

import sys
from importlib import import_module
from io import TextIOWrapper
from pkgutil import iter_modules
from typing import Annotated

import typer

from calibrate import CalibrateError, StoppedError, __version__

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)

# Each public module here adds its own commands, and imports what is heavy inside them.
for _module in iter_modules(__path__):
    if not _module.name.startswith("_"):
        app.add_typer(import_module(f"{__name__}.{_module.name}").app)


def _print_version(asked: bool) -> None:
    if asked:
        typer.echo(f"calibrate {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Measure LLM judges against human labels, and certify which may run unattended."""


def main(arguments: list[str] | None = None) -> None:
    """Run the command; an expected failure becomes a short message and an exit status."""
    # Redirected on Windows, output would be in a code page that lacks ✓, or Chinese, or both.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app(arguments, prog_name="calibrate")
    except CalibrateError as error:
        lead = "Stopped" if isinstance(error, StoppedError) else "Error"
        typer.echo(f"{lead}: {error}", err=True)
        sys.exit(error.exit_status)
