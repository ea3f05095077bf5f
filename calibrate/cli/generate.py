"""`calibrate generate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import calibrate
from calibrate.cli import _options as options
from calibrate.cli._speech import say, say_next
from calibrate.core.errors import StoppedError
from calibrate.core.messages import msg

if TYPE_CHECKING:
    from calibrate._generate.result import Generated

app = typer.Typer()


@app.command()
@options.reads(*options.FOR_SAMPLES)
def generate(
    documents: Annotated[
        list[Path],
        typer.Argument(
            help="Text and Markdown files or folders, or tables of passages. Questions are in "
            "their language. Without --model, a table of questions to answer, such as a Ragas "
            "test set."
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
    *,
    reading: options.Reading,
) -> None:
    """Write test questions from your documents, and have your RAG system answer them."""
    from calibrate.cli._progress import progress_display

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
    if made.forecast and (prompt := made.forecast.prompt):
        say(*f"-- system\n{prompt.system}\n-- user\n{prompt.user}\n".split("\n"))
    say(*made.summary)
    say(warnings=made.warnings, err=True)
    if dry_run:
        say(msg("Next: the same command without --dry-run."))
        return
    say_next(*_next_command(made, out, system))
    if made.unanswered:
        raise typer.Exit(StoppedError.exit_status)


def _next_command(made: "Generated", out: Path, system: str | None) -> list[object]:
    if made.unanswered or "answer" not in made.samples:
        answered = out.with_stem(f"{out.stem}-answered")
        return ["generate", out, "--system", system or "MODULE:FUNCTION", "--out", answered]
    rubric = "faithfulness" if "contexts" in made.samples else "answer-relevance"
    sheet = out.with_name(f"{out.stem}-sheet.xlsx")
    return ["labels", "sheet", out, "--rubric", rubric, "--out", sheet]
