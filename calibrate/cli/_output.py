"""What the commands that make a result print at the end, and the options that shape it."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from calibrate.cli._options import LANGUAGE_CODES
from calibrate.cli._speech import say, say_next
from calibrate.core.messages import localize, msg, parse_language

if TYPE_CHECKING:
    from calibrate import Overview, Result

Language = Annotated[
    str, typer.Option(metavar=LANGUAGE_CODES, help="The report's language: English or Chinese.")
]
Text = Annotated[
    bool,
    typer.Option(help="--no-text leaves all sample text out of report.html, for sharing."),
]


def show_result(result: "Result | Overview", language: str = "en") -> None:
    from calibrate import Overview
    from calibrate._certify.result import today
    from calibrate.core.records import columns_read
    from calibrate.report.subject import Subject
    from calibrate.report.terminal.overview import overview_view
    from calibrate.report.terminal.result import result_view
    from calibrate.report.terminal.text import console

    spoken = parse_language(language)
    results = result.values() if isinstance(result, Overview) else [result]
    every = [each.findings for each in results]
    for columns in dict.fromkeys(columns_read(each.dataset, each.verdicts) for each in every):
        show_columns_read(columns, language)
    if isinstance(result, Overview):
        console().print(overview_view(result.glance, spoken))
    else:
        console().print(result_view(Subject.of(today(result), result.folder), spoken))
    if result.folder is not None:
        say(msg("Report: {path}", path=result.folder / "report.html"))
    if result.set_aside is not None:
        say(msg("What the folder held before is kept in {path}", path=result.set_aside))


def say_what_follows(result: "Result | Overview", study: Path | None = None) -> None:
    """Of several criteria, labels come first, then one that is still open, then the first."""
    from calibrate import Overview
    from calibrate._certify.result import today
    from calibrate.report.advice.next_command import next_command
    from calibrate.report.subject import Subject

    commands = []
    for each in result.values() if isinstance(result, Overview) else [result]:
        # A page hides where its files are, but this command must work as it is printed.
        subject = replace(Subject.of(today(each)), folder=str(each.folder))
        if study is not None:
            subject = replace(
                subject, origin=subject.origin.model_copy(update={"study": str(study)})
            )
        commands.append(next_command(subject))
    if words := min(commands, key=lambda each: ("--study" not in each[:3], each[:1] == ["check"])):
        say_next(*words)
    else:
        say(msg("Next: add what could not be measured, and decide again with run or certify."))


def show_columns_read(columns: str, language: str = "en") -> None:
    """A result that was loaded no longer knows its columns, and gets no line."""
    from calibrate.report.terminal.text import console, plain

    if columns:
        line = msg("Columns read (ours=yours): {columns}", columns=columns)
        console().print(plain(localize(parse_language(language), line)), soft_wrap=True)
