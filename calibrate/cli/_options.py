"""Options that several commands share."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

from calibrate.cli._repeats import refuse_several
from calibrate.core.errors import InputError
from calibrate.core.messages import LANGUAGES, msg
from calibrate.core.scales import refuse_fractional_mark


def pass_mark(help_text: str) -> Any:
    """An option for a whole grade, which says what to do about one such as 3.5."""

    def grade(typed: str) -> int:
        try:
            refuse_fractional_mark(float(typed))
            return int(typed.removesuffix(".0"))
        except InputError as error:
            raise typer.BadParameter(error.args[0]) from None
        except ValueError:
            mistake = msg("'{typed}' is no grade. Give one such as 4.", typed=typed)
            raise typer.BadParameter(mistake) from None

    return typer.Option(help=help_text, parser=grade, metavar="INTEGER")


_READING = "Reading files"
MONEY = "Saving money"
LANGUAGE_CODES = "|".join(LANGUAGES)

Labels = Annotated[
    Path | None, typer.Option(help="The human labels, unless they are a column of the samples.")
]
LabelScale = Annotated[str | None, typer.Option(help="The scale of graded labels, such as 1-5.")]
Scales = Annotated[
    list[str] | None,
    typer.Option(help="Grades such as 1-5. For one of several criteria, NAME=1-5."),
]
PassAt = Annotated[int | None, pass_mark("Human grades from here up count as a pass.")]
ScoreThreshold = Annotated[
    float | None, typer.Option(help="Scores from here up count as a pass.", show_default="0.5")
]
PolicyFile = Annotated[Path | None, typer.Option(help="A YAML file of the policy's keys.")]
GapToRaters = Annotated[
    float | None,
    typer.Option(help="Hold judges within this margin of one rater, such as 0.05, not to floors."),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON instead of text.")]
Columns = Annotated[
    list[str] | None,
    typer.Option(
        "--column",
        metavar="OURS=YOURS",
        help="Which of your columns holds what, such as label=人工结论.",
        rich_help_panel=_READING,
    ),
]
LabelWords = Annotated[
    list[str] | None,
    typer.Option(
        "--label-word",
        metavar="YOURS=OURS",
        help="What one of your label words means, such as grounded=pass.",
        rich_help_panel=_READING,
    ),
]
Encoding = Annotated[
    str | None,
    typer.Option(help="The text encoding, such as gbk, if not detected.", rich_help_panel=_READING),
]
Sheet = Annotated[
    str | None, typer.Option(help="The sheet of an xlsx file.", rich_help_panel=_READING)
]
Rows = Annotated[
    list[str] | None,
    typer.Option(
        metavar="COLUMN=VALUE",
        help="Read only these rows of a long table, such as source=EVAL.",
        rich_help_panel=_READING,
    ),
]
Records = Annotated[
    str | None,
    typer.Option(
        metavar="PATH",
        help="Where a JSON file keeps its list of records, such as results.results.",
        rich_help_panel=_READING,
    ),
]
ScoreRange = Annotated[
    str | None,
    typer.Option(
        metavar="LOW-HIGH",
        help="The lowest and highest score, such as 0-100.",
        show_default="0-1",
        rich_help_panel=_READING,
    ),
]
LowerIsBetter = Annotated[
    bool,
    typer.Option("--lower-is-better", help="A low score is a pass.", rich_help_panel=_READING),
]
Budget = Annotated[
    float | None,
    typer.Option(help="The most to spend, at the judges' prices.", rich_help_panel=MONEY),
]
Batch = Annotated[
    bool, typer.Option("--batch", help="Use the providers' batch services.", rich_help_panel=MONEY)
]
NoWait = Annotated[
    bool,
    typer.Option("--no-wait", help="Exit 3 while a batch is still running.", rich_help_panel=MONEY),
]


def pairs(option: str, typed: list[str] | None) -> dict[str, str]:
    """Repeated `LEFT=RIGHT` values as a mapping. Each left side has one meaning."""
    found = _grouped(option, typed)
    for left, rights in found.items():
        refuse_several(f"{option} {left}", rights)
    return {left: rights[0] for left, rights in found.items()}


def scales(typed: list[str] | None) -> str | dict[str, str] | None:
    """`--scale 1-5` is for every criterion, and `--scale NAME=1-5` for the one that it names."""
    if typed and all("=" in each for each in typed):
        return pairs("--scale", typed)
    refuse_several("--scale", typed or [])
    return typed[0] if typed else None


def _grouped(option: str, typed: list[str] | None) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for text in typed or []:
        left, equals, right = text.partition("=")
        if not (left.strip() and equals):
            raise InputError(
                msg(
                    "{option} takes two names joined by '=', and got '{text}'.",
                    option=option,
                    text=text,
                )
            )
        found.setdefault(left.strip(), []).append(right.strip())
    return found


Reading = dict[str, Any]
"""The reading options of a command, as keyword arguments for its Python call."""

FOR_SAMPLES = ("columns", "encoding", "sheet", "rows", "records")
FOR_LABELS = (*FOR_SAMPLES, "label_words")
FOR_VERDICTS = (*FOR_LABELS, "score_range", "lower_is_better")

_FLAGS = {
    "columns": (Columns, None),
    "label_words": (LabelWords, None),
    "encoding": (Encoding, None),
    "sheet": (Sheet, None),
    "rows": (Rows, None),
    "records": (Records, None),
    "score_range": (ScoreRange, None),
    "lower_is_better": (LowerIsBetter, False),
}
_PARSERS: dict[str, Callable[[Any], Any]] = {
    "columns": lambda typed: pairs("--column", typed),
    "label_words": lambda typed: pairs("--label-word", typed),
    "rows": lambda typed: _grouped("--rows", typed),  # A column named twice may hold either value.
}


def reads(*names: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command these reading flags. It gets them as one argument, `reading`."""

    def with_flags(command: Callable[..., None]) -> Callable[..., None]:
        @wraps(command)
        def run(**given: Any) -> None:
            typed = {name: given.pop(name) for name in names}
            parsed = {name: parse(typed[name]) for name, parse in _PARSERS.items() if name in typed}
            command(**given, reading=typed | parsed)

        own = inspect.signature(command).parameters
        parameters = [own[name] for name in own if name != "reading"] + [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, annotation=flag, default=unset)
            for name, (flag, unset) in _FLAGS.items()
            if name in names
        ]
        # Typer makes a command's flags from these two.
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {each.name: each.annotation for each in parameters}
        return run

    return with_flags
