"""The root command: it groups the others by job, and gives each of them `--language`."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import typer
from typer.core import TyperGroup

from calibrate.cli._repeats import RefusingRepeats, refuse_several
from calibrate.cli._speech import in_words, speak, spoken
from calibrate.core.errors import InputError
from calibrate.core.library_wording import recognized
from calibrate.core.messages import listed, msg

# In the order of the work, which is the order of the help.
_JOBS = {
    msg("Start"): ("demo", "init", "datasets", "rubrics"),
    msg("Get samples and labels"): ("import", "generate", "plan", "split", "labels"),
    msg("Certify a judge"): ("run", "certify", "report"),
    msg("Improve a judge"): ("improve", "compare"),
    msg("Use a certified judge"): ("check", "scorecard", "score", "estimate", "audit"),
}
_LANGUAGE = "--language"
_as_message = msg  # For help, which `make messages` finds through `help_texts`.


class Root(RefusingRepeats):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        for job, names in _JOBS.items():
            for name in filter(self.commands.__contains__, names):
                command: Any = self.commands.pop(name)
                command.rich_help_panel = job
                self.commands[name] = command
        language = next(each for each in self.params if _LANGUAGE in each.opts)
        for command in with_subcommands(self):
            if not any(_LANGUAGE in each.opts for each in command.params):
                command.params.append(language)

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        # It is read before all else, so that a mistake in another option is told in it too.
        speak(_language_in(args))
        if spoken() != "en":
            for command in with_subcommands(self):
                _translate(command, with_help="--help" in args)
        with _translating_mistakes():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: Any) -> Any:
        with _translating_mistakes():
            return super().invoke(ctx)


def with_subcommands(command: Any) -> Iterator[Any]:
    yield command
    if isinstance(command, TyperGroup):
        for each in command.commands.values():
            yield from with_subcommands(each)


def help_texts(command: Any) -> Iterator[tuple[Any, str]]:
    """Where a command keeps its help: pairs of an object and its attribute."""
    for part in (command, *command.params):
        for attribute in ("help", "epilog", "rich_help_panel"):
            if isinstance(text := getattr(part, attribute, None), str) and text:
                yield part, attribute


def _language_in(args: list[str]) -> str:
    options = args[: args.index("--")] if "--" in args else args
    typed = []
    for word, following in zip(options, [*options[1:], "en"], strict=False):
        name, equals, value = word.partition("=")
        if name == _LANGUAGE:
            typed.append(value if equals else following)
    refuse_several(_LANGUAGE, typed)
    return typed[0] if typed else "en"


def _translate(command: Any, with_help: bool) -> None:
    for option in command.params:
        if _LANGUAGE in option.opts:  # It may have been typed before the command's name.
            option.default = spoken()
    for part, attribute in help_texts(command) if with_help else ():
        setattr(part, attribute, in_words(_as_message(getattr(part, attribute))))


@contextmanager
def _translating_mistakes() -> Iterator[None]:
    """Typer words its own complaints in English only."""
    try:
        yield
    except typer.TyperException as error:
        if spoken() == "en":
            raise
        path = getattr(getattr(error, "ctx", None), "command_path", "calibrate")
        raise InputError(
            msg("{mistake} See `{command} --help`.", mistake=_mistake(error), command=path)
        ) from None


def _mistake(error: Any) -> str:
    if isinstance(error, typer.BadParameter) and error.param is not None:
        name = error.param.get_error_hint()
        if not error.message:
            return msg("{name} is missing.", name=name)
        return msg("{name} cannot take that value: {why}", name=name, why=error.message)
    if near := getattr(error, "possibilities", None):
        return msg(
            "There is no option {name}. Did you mean {near}?",
            name=error.option_name,
            near=listed(near),
        )
    return msg("The command cannot be read: {why}", why=recognized(error.format_message()))
