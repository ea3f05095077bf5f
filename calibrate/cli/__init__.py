"""The `calibrate` command: a thin layer over the Python calls."""

import sys
import traceback
from importlib import import_module
from io import TextIOWrapper
from pkgutil import iter_modules
from typing import Annotated

import typer

from calibrate import CalibrateError, StoppedError, __version__
from calibrate.cli._answers import with_answers
from calibrate.cli._options import LANGUAGE_CODES
from calibrate.cli._root import Root
from calibrate.cli._speech import in_words, speak
from calibrate.core.errors import UnclearError, is_out_of_memory
from calibrate.core.messages import msg

app = typer.Typer(
    cls=Root,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    epilog="New here? Start with: calibrate demo",
)

_OUT_OF_MEMORY = msg(
    "Out of memory, so the command did not finish. Close other programs, use a machine "
    "with more memory, or leave out the rows and columns that you do not need."
)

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
    language: Annotated[
        str,
        typer.Option(
            metavar=LANGUAGE_CODES,
            help="English or Chinese. JSON is always English.",
            expose_value=False,
        ),
    ] = "en",
) -> None:
    """Measure LLM judges against human labels, and certify which may run unattended."""


def _complain(message: str) -> None:
    typer.echo(in_words(message), err=True)


def main(arguments: list[str] | None = None) -> None:
    """Run the command; a failure becomes a short message and an exit status."""
    # Redirected on Windows, output would be in a code page that lacks ✓, or Chinese, or both.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    speak("en")
    try:
        app(arguments, prog_name="calibrate")
    except Exception as error:
        # Python's own status for a crash is 1, which here means "not certified".
        status = CalibrateError.exit_status
        if is_out_of_memory(error):  # Its own text is left out, since it could quote a sample.
            _complain(msg("Error: {reason}", reason=_OUT_OF_MEMORY))
        elif isinstance(error, CalibrateError):
            reason = error.args[0]
            stopped = msg("Stopped: {reason}", reason=reason)
            failed = msg("Error: {reason}", reason=reason)
            _complain(stopped if isinstance(error, StoppedError) else failed)
            status = error.exit_status
            if isinstance(error, UnclearError) and error.flags:
                typed = sys.argv[1:] if arguments is None else arguments
                _complain(with_answers(typed, error.flags))
        else:
            traceback.print_exc()
        sys.exit(status)
