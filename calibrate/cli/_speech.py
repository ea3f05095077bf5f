"""What a command says, in the language that `--language` named."""

from collections.abc import Iterable
from contextvars import ContextVar

import typer

from calibrate.core.commands import command
from calibrate.core.messages import msg, parse_language

_LANGUAGE = ContextVar("language", default="en")


def speak(language: str) -> None:
    _LANGUAGE.set(parse_language(language))


def spoken() -> str:
    return _LANGUAGE.get()


def in_words(text: str) -> str:
    """A message as the terminal shows it."""
    from calibrate.report.terminal.text import in_terminal

    return in_terminal(spoken(), text)


def say(*lines: str, warnings: Iterable[str] = (), err: bool = False) -> None:
    """Print each message unwrapped, so that a command in it can be copied."""
    from calibrate.report.terminal.text import plain

    for line in (*(msg("Warning: {warning}", warning=each) for each in warnings), *lines):
        typer.echo(plain(in_words(line)).plain, err=err)


def command_line(*words: object) -> str:
    """A command to paste. It goes on in the language of this one."""
    language = [] if spoken() == "en" else ["--language", spoken()]
    return command(*words, *language)


def say_next(*words: object) -> None:
    say(msg("Next: {command}", command=command_line(*words)))
