"""`calibrate generate`."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import calibrate
from calibrate.cli import _options as options
from calibrate.core.errors import CalibrateError, StoppedError
from calibrate.core.messages import msg, parse_language

if TYPE_CHECKING:
    from calibrate._generate.result import Generated

app = typer.Typer()


@app.command()
@options.reads(*options.FOR_SAMPLES)
def generate(
    documents: Annotated[
        list[Path],
        typer.Argument(
            help="Text and Markdown files or folders, or tables of passages. Without --model, "
            "a table of questions to answer, such as a Ragas test set."
        ),
    ],
    out: Annotated[Path, typer.Option(help="A new .jsonl, .csv, .xlsx or .parquet file.")],
    model: Annotated[
        str | None, typer.Option(help="A chat model, such as openai/gpt-6-luna, or a judge file.")
    ] = None,
    count: Annotated[
        int | None, typer.Option(help="How many questions to write.", show_default="100")
    ] = None,
    system: Annotated[
        str | None,
        typer.Option(metavar="MODULE:FUNCTION", help="Your RAG system, to answer the questions."),
    ] = None,
    seed: Annotated[int, typer.Option(help="The same seed chooses the same passages.")] = 0,
    dry_run: Annotated[
        bool,
        typer.Option(
            "--dry-run", help="Show a prompt and the cost; no call.", rich_help_panel=options.MONEY
        ),
    ] = False,
    budget: options.Budget = None,
    language: Annotated[
        str,
        typer.Option(
            metavar=options.LANGUAGE_CODES,
            help="The language of the messages. Questions are in their document's language.",
        ),
    ] = "en",
    *,
    reading: options.Reading,
) -> None:
    """Write test questions from your documents, and have your RAG system answer them."""
    from calibrate.cli._progress import progress_display
    from calibrate.report.terminal.text import in_terminal, plain

    spoken = parse_language(language)

    def say(line: str, err: bool = False) -> None:
        typer.echo(plain(in_terminal(spoken, line)).plain, err=err)

    try:
        with progress_display() as display:
            made = calibrate.generate(
                documents,
                out=out,
                model=model,
                count=count,
                system=system,
                seed=seed,
                dry_run=dry_run,
                budget=budget,
                progress=display.update,
                **reading,
            )
    except CalibrateError as error:
        error.args = (in_terminal(spoken, error.args[0]),)
        raise
    if made.forecast and (prompt := made.forecast.prompt):
        for line in f"-- system\n{prompt.system}\n-- user\n{prompt.user}\n".split("\n"):
            say(line)
    for line in made.summary:
        say(line)
    for warning in made.warnings:
        say(msg("Warning: {warning}", warning=warning), err=True)
    if dry_run:
        say(msg("Next: the same command without --dry-run."))
        return
    say(msg("Next: {command}", command=_next_command(made, out, system)))
    if made.unanswered:
        raise typer.Exit(StoppedError.exit_status)


def _next_command(made: "Generated", out: Path, system: str | None) -> str:
    if made.unanswered or "answer" not in made.samples:
        answered = out.with_stem(f"{out.stem}-answered")
        step = ["generate", str(out), "--system", system or "MODULE:FUNCTION"]
        return shlex.join(["calibrate", *step, "--out", str(answered)])
    rubric = "faithfulness" if "contexts" in made.samples else "answer-relevance"
    step = ["labels", "sheet", str(out), "--rubric", rubric]
    return shlex.join(["calibrate", *step, "--out", str(out.with_name(f"{out.stem}-sheet.xlsx"))])
