"""`calibrate score`."""

from pathlib import Path
from typing import Annotated

import typer

import calibrate
from calibrate.cli import _options as options
from calibrate.cli._showing import Language
from calibrate.cli._speech import say, say_next
from calibrate.core.messages import msg, parse_language

app = typer.Typer()


@app.command()
@options.reads(*options.FOR_SAMPLES)
def score(
    result: Annotated[Path, typer.Argument(metavar="DIR", help="The study's result folder.")],
    samples: Annotated[Path, typer.Argument(help="The samples to score. They need no labels.")],
    judge: Annotated[str, typer.Option(help="The judge to run.")],
    study: Annotated[Path, typer.Option(help="The study file that defines the judge.")],
    out: Annotated[
        Path | None,
        typer.Option(
            help="Where the verdicts and the queue go.", show_default="reports/scored-SAMPLES"
        ),
    ] = None,
    spot_check: Annotated[
        int, typer.Option(help="How many random items go to people besides the escalated ones.")
    ] = 200,
    allow_uncertified: Annotated[
        bool,
        typer.Option(
            "--allow-uncertified",
            help="Run a judge that is uncertified, expired or changed, and mark the output.",
        ),
    ] = False,
    budget: options.Budget = None,
    batch: options.Batch = False,
    no_wait: options.NoWait = False,
    as_json: options.AsJson = False,
    language: Language = "en",
    *,
    reading: options.Reading,
) -> None:
    """Run a certified judge on unlabelled samples, and queue for people what it is unsure of."""
    from calibrate._deploy.score_files import QUEUE_FILE, VERDICTS_FILE
    from calibrate.cli._progress import progress_display
    from calibrate.report.terminal.score import score_view
    from calibrate.report.terminal.text import console
    from calibrate.results.result_file import read_result, to_json
    from calibrate.results.score import ScoreSummary

    language = parse_language(language)
    # One criterion's verdicts must not take the place of another's.
    criterion = None if out else read_result(result.expanduser()).criterion
    folder = out or Path("reports", f"scored-{samples.stem}", criterion or "")
    with progress_display() as display:
        content = calibrate.score(
            result,
            samples,
            study=study,
            judge=judge,
            out=folder,
            spot_check=spot_check,
            allow_uncertified=allow_uncertified,
            budget=budget,
            batch=batch,
            wait=not no_wait,
            progress=display.update,
            notify=display.notify,
            **reading,
        )
    if as_json:
        typer.echo(to_json(content), nl=False)
        return
    summary = ScoreSummary.model_validate(content)
    console().print(score_view(summary, language))
    lines = [
        msg("Verdicts: {path}", path=folder / VERDICTS_FILE),
        msg("To label: {path}", path=folder / QUEUE_FILE),
    ]
    if summary.set_aside:
        lines.append(msg("What the folder held before is kept in {path}", path=summary.set_aside))
    say(*lines)
    if summary.queued:
        sheet = ["--study", study, "--out", folder / "queue.xlsx"]
        say_next("labels", "sheet", folder / QUEUE_FILE, *sheet)
    else:
        say_next("estimate", "LABELS", folder / VERDICTS_FILE)
