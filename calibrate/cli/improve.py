"""`calibrate improve`: a judge's errors by cause, and a better rubric."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import calibrate
from calibrate.cli._options import MONEY, AsJson, Budget
from calibrate.cli._speech import in_words
from calibrate.core.messages import joined, msg, plural

if TYPE_CHECKING:
    from collections.abc import Iterator

    from calibrate._improve.mistakes import Cause
    from calibrate._improve.result import Improvement

app = typer.Typer()

_LISTED_OF_EACH_CAUSE = 5
_LONGEST_QUOTE = 160


@app.command()
def improve(
    study: Annotated[Path, typer.Argument(help="The study file.")],
    judge: Annotated[str, typer.Option(metavar="NAME", help="The judge to improve.")],
    criterion: Annotated[
        str | None, typer.Option(metavar="NAME", help="Which of the study's criteria.")
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="RUBRIC",
            help="A new YAML file for the rubric.",
            show_default="NAME-improved.yaml beside the study",
        ),
    ] = None,
    rewriter: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="A judge of the study, or a chat model, to do the rewriting.",
            show_default="the judge's own model",
        ),
    ] = None,
    as_json: AsJson = False,
    budget: Budget = None,
    dry_run: Annotated[
        bool,
        typer.Option("--dry-run", help="Show the price, and call nothing.", rich_help_panel=MONEY),
    ] = False,
) -> None:
    """Group a judge's errors on dev items by cause, and have a model revise its rubric."""
    from calibrate.cli._progress import progress_display
    from calibrate.report.terminal.text import console, plain
    from calibrate.results.result_file import to_json

    with progress_display() as display:
        found = calibrate.improve(
            study,
            judge,
            criterion=criterion,
            out=out,
            rewriter=rewriter,
            budget=budget,
            dry_run=dry_run,
            progress=display.update,
        )
    if as_json:
        typer.echo(to_json(found.to_dict()), nl=False)
        return
    for line, style in _lines(found):
        console().print(plain(in_words(line), style), soft_wrap=True)


def _lines(found: "Improvement") -> "Iterator[tuple[str, str]]":
    """The errors come first, so that the outcome is what stays on the screen."""
    yield from ((msg("Warning: {warning}", warning=each), "yellow") for each in found.warnings)
    if found.price is None:
        heading = msg(
            "'{name}' differs from people on {errors:,} of {items:,} dev items.",
            name=found.judge,
            errors=sum(len(cause.errors) for cause in found.causes),
            items=found.dev_items,
        )
        yield from [(heading, "bold"), ("", "")]
    for cause in found.causes:
        yield from [*_cause_lines(cause), ("", "")]
    if found.diff:
        for line in [*found.diff.splitlines(), ""]:
            yield line, {"+": "green", "-": "red"}.get(line[:1], "")
    yield found.summary, "bold"
    if files := found.files:
        paths = {"rubric": files.rubric, "diff": files.diff, "judge": files.judge}
        yield msg("Written: {rubric}, {diff} and {judge}", **paths), ""
    yield found.next_step, ""


def _cause_lines(cause: "Cause") -> "Iterator[tuple[str, str]]":
    from calibrate._improve.mistakes import KINDS
    from calibrate.report.wording import label_word

    title = msg("{kind} ({count:,})", kind=KINDS[cause.kind], count=len(cause.errors))
    yield joined(title, _quoted(cause.comment), by=" ") if cause.comment else title, "bold"
    for error in cause.errors[:_LISTED_OF_EACH_CAUSE]:
        sides = msg(
            "{id}: people said {label}, the judge {verdict}.",
            id=error.id,
            label=joined(*map(label_word, error.label.split("/")), by="/"),
            verdict=label_word(error.verdict or "failure"),
        )
        notes = [_quoted(comment) for comment in error.comments if comment != cause.comment]
        if error.explanation and not error.comments:
            notes.append(msg("Its reason: {reason}", reason=_quoted(error.explanation)))
        yield joined(" ", sides, *notes, by=" "), ""
    if (more := len(cause.errors) - _LISTED_OF_EACH_CAUSE) > 0:
        rest = plural("{n:,} more is in --json.", "{n:,} more are in --json.", more)
        yield joined("  ", rest), "dim"


def _quoted(text: str) -> str:
    return f'"{text[:_LONGEST_QUOTE]}{"…" * (len(text) > _LONGEST_QUOTE)}"'
