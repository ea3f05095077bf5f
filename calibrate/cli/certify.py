"""`calibrate certify`."""

from pathlib import Path
from typing import Annotated

import typer

import calibrate
from calibrate.cli import _options as options
from calibrate.cli._output import Language, Text, say_what_follows, show_result
from calibrate.core.policy import with_gap_to_raters

app = typer.Typer()


@app.command()
@options.reads(*options.FOR_VERDICTS)
def certify(
    samples: Annotated[
        Path, typer.Argument(help="The samples, or one file that holds everything.")
    ],
    labels: options.Labels = None,
    verdicts: Annotated[Path | None, typer.Option(help="A table of the judges' verdicts.")] = None,
    judge: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN[=MODEL]", help="A verdict column of the samples."),
    ] = None,
    criterion: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="One of several questions: a column of labels."),
    ] = None,
    scale: options.Scales = None,
    pass_at: options.PassAt = None,
    judge_scale: Annotated[
        str | None, typer.Option(help="The judges' scale, if it is not the labels'.")
    ] = None,
    judge_pass_at: Annotated[
        int | None, options.pass_mark("The judges' grades from here up count as a pass.")
    ] = None,
    score_threshold: options.ScoreThreshold = None,
    slices: Annotated[
        list[str] | None,
        typer.Option("--slice", metavar="COLUMN", help="Give every figure by this column too."),
    ] = None,
    policy: options.PolicyFile = None,
    max_gap_to_raters: options.GapToRaters = None,
    queue: Annotated[
        Path | None, typer.Option(help="The file of the queue that chose the labels.")
    ] = None,
    also_tried: Annotated[
        int, typer.Option(help="How many other judges were scored on these items and left out.")
    ] = 0,
    out: Annotated[
        Path | None, typer.Option(help="Where the result goes.", show_default="reports/SAMPLES")
    ] = None,
    language: Language = "en",
    text: Text = True,
    *,
    reading: options.Reading,
) -> None:
    """Certify judges from verdicts that you already have. Calls no model."""
    result = calibrate.certify(
        samples,
        labels,
        verdicts,
        judge=judge or (),
        criteria=criterion or (),
        scale=options.scales(scale),
        pass_at=pass_at,
        judge_scale=judge_scale,
        judge_pass_at=judge_pass_at,
        score_threshold=score_threshold,
        slices=slices or (),
        policy=policy
        if max_gap_to_raters is None
        else with_gap_to_raters(policy, max_gap_to_raters),
        queue=queue,
        also_tried=also_tried,
        out=out or Path("reports", samples.stem),
        language=language,
        text=text,
        **reading,
    )
    show_result(result, language)
    say_what_follows(result)
