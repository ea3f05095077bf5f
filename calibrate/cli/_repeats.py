"""An option that takes one value is given once. Left to itself, the parser keeps the last."""

from collections.abc import Iterable
from copy import copy
from typing import Any

import typer
from typer.core import TyperGroup, TyperOption

from calibrate.core.errors import InputError
from calibrate.core.messages import listed, msg


class RefusingRepeats(TyperGroup):
    """As the root, it checks the options of whichever command is named."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _check(self, list(args))
        return super().parse_args(ctx, args)


def refuse_several(option: str, values: Iterable[str]) -> None:
    """The same value twice does no harm."""
    if (distinct := list(dict.fromkeys(values)))[1:]:
        raise InputError(
            msg(
                "{option} takes one value, and was given {values}. Keep one.",
                option=option,
                values=listed(f"'{value}'" for value in distinct),
            )
        )


def _check(command: Any, args: list[str]) -> None:
    """Parse once with every option collecting its values. Other mistakes are left for later."""
    collecting = copy(command)
    collecting.params = [copy(each) for each in command.params]
    single = [
        each
        for each in collecting.params
        if isinstance(each, TyperOption) and not (each.multiple or each.count)
    ]
    for option in single:
        option.multiple = True
    context = typer.Context(collecting, resilient_parsing=True)
    given, rest, _ = collecting.make_parser(context).parse_args(args)
    for option in single:
        values = given.get(option.name, ())
        refuse_several(option.opts[0], (_as_typed(option, value) for value in values))
    if isinstance(command, TyperGroup) and rest and rest[0] in command.commands:
        _check(command.commands[rest[0]], rest[1:])


def _as_typed(option: TyperOption, value: str | bool | tuple[str, ...]) -> str:
    if isinstance(value, tuple):
        return " ".join(value)
    if isinstance(value, str):
        return value
    return (option.opts if value else option.secondary_opts or option.opts)[0]
