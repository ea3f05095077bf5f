"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from calibrate.core.errors import InputError
from calibrate.core.messages import LANGUAGES

_READING = "Reading files"
MONEY = "Saving money"
LANGUAGE_CODES = "|".join(LANGUAGES)

Labels = Annotated[
    Path | None, typer.Option(help="The human labels, unless they are a column of the samples.")
]
LabelScale = Annotated[str | None, typer.Option(help="The scale of graded labels, such as 1-5.")]
PassAt = Annotated[int | None, typer.Option(help="Human grades from here up count as a pass.")]
ScoreThreshold = Annotated[
    float | None, typer.Option(help="Scores from here up count as a pass.", show_default="0.5")
]
PolicyFile = Annotated[Path | None, typer.Option(help="A YAML file of the policy's keys.")]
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
    """Repeated `LEFT=RIGHT` values as a mapping."""
    found = {}
    for text in typed or []:
        left, equals, right = text.partition("=")
        if not (left.strip() and equals):
            raise InputError(f"{option} takes two names joined by '=', and got '{text}'.")
        found[left.strip()] = right.strip()
    return found
