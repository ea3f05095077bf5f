"""What the commands that make a result print at the end, and the options that shape it."""

from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from calibrate import Result

Language = Annotated[
    str, typer.Option(metavar="en|zh", help="The report's language: English or Chinese.")
]
Text = Annotated[
    bool,
    typer.Option(help="--no-text leaves all sample text out of report.html, for sharing."),
]


def show_result(result: "Result", language: str = "en") -> None:
    from calibrate.core.messages import parse_language
    from calibrate.report.terminal.result import console, result_view
    from calibrate.report.wording import say

    spoken = parse_language(language)
    console().print(result_view(result.findings.summary, spoken))
    if result.folder is not None:
        typer.echo(say(spoken, "Report: ", "报告：") + str(result.folder / "report.html"))
    if result.set_aside is not None:
        kept = say(spoken, "What the folder held before is kept in ", "该文件夹原有的结果保存在 ")
        typer.echo(f"{kept}{result.set_aside}")
