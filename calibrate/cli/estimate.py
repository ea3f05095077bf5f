"""`calibrate estimate`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

import calibrate
from calibrate.cli import _options as options
from calibrate.cli._output import show_columns_read
from calibrate.cli._showing import AsMarkdown, HtmlFile, Language
from calibrate.cli._speech import command_line, say
from calibrate.core.errors import InputError
from calibrate.core.messages import msg, parse_language, plural

app = typer.Typer()

_GATES = "Comparing and gating"


@app.command()
@options.reads(*options.FOR_VERDICTS)
def estimate(
    tables: Annotated[
        list[Path],
        typer.Argument(
            metavar="LABELS VERDICTS ...",
            help="People's labels on a few items, and a judge's verdicts on all. "
            "Give such a pair for each metric.",
        ),
    ],
    samples: Annotated[
        Path | None, typer.Option(help="The samples, if they say which items form a group.")
    ] = None,
    judge: Annotated[
        list[str] | None, typer.Option(help="The judge, where a table holds several.")
    ] = None,
    metric: Annotated[
        list[str] | None,
        typer.Option(help="What each pair measures.", show_default="the verdicts' rubric"),
    ] = None,
    method: Annotated[
        Literal["ppi", "recall"],
        typer.Option(help="Use recall if the labelled items are no random sample."),
    ] = "ppi",
    queue: Annotated[
        Path | None, typer.Option(help="The file of the queue that chose the labels.")
    ] = None,
    confidence: Annotated[float, typer.Option(help="Of the two-sided intervals.")] = 0.95,
    baseline: Annotated[
        list[Path] | None,
        typer.Option(help="The verdicts on an earlier version.", rich_help_panel=_GATES),
    ] = None,
    baseline_labels: Annotated[
        list[Path] | None,
        typer.Option(help="People's labels on that version.", rich_help_panel=_GATES),
    ] = None,
    min_rate: Annotated[
        float | None,
        typer.Option(help="Exit 1 unless the rate is surely this high.", rich_help_panel=_GATES),
    ] = None,
    max_drop: Annotated[
        float | None,
        typer.Option(
            help="Exit 1 unless any drop is surely this small; 2 points is 0.02.",
            rich_help_panel=_GATES,
        ),
    ] = None,
    scale: options.LabelScale = None,
    pass_at: options.PassAt = None,
    judge_scale: Annotated[
        str | None, typer.Option(help="The judge's scale, if it is not the labels'.")
    ] = None,
    judge_pass_at: Annotated[
        int | None, options.pass_mark("The judge's grades from here up count as a pass.")
    ] = None,
    score_threshold: options.ScoreThreshold = None,
    slices: Annotated[
        list[str] | None,
        typer.Option("--slice", metavar="COLUMN", help="Also give the rate by this column."),
    ] = None,
    as_json: options.AsJson = False,
    markdown: AsMarkdown = False,
    html: HtmlFile = None,
    language: Language = "en",
    *,
    reading: options.Reading,
) -> None:
    """Estimate a pass rate from many verdicts, corrected by a few labels."""
    from calibrate.report.terminal.estimate import estimates_view
    from calibrate.report.terminal.text import console
    from calibrate.results.result_file import to_json

    language = parse_language(language)
    if as_json and markdown:
        raise InputError(msg("--json and --markdown both print. Choose one."))
    metrics = _by_metric(
        tables, judge=judge, baseline=baseline, baseline_labels=baseline_labels, metric=metric
    )
    found = calibrate.estimate_metrics(
        metrics,
        samples=samples,
        method=method,
        queue=queue,
        confidence=confidence,
        min_rate=min_rate,
        max_drop=max_drop,
        scale=scale,
        pass_at=pass_at,
        judge_scale=judge_scale,
        judge_pass_at=judge_pass_at,
        score_threshold=score_threshold,
        slices=slices or (),
        **reading,
    )
    if html is not None:
        found.save_html(html, language=language)
    if as_json:
        first, *others = found.metrics.values()
        typer.echo(to_json((found if others else first).to_dict()), nl=False)
    elif markdown:
        typer.echo(found.to_markdown(language=language), nl=False)
    else:
        for line in dict.fromkeys(each.columns_read for each in found.metrics.values()):
            show_columns_read(line, language)
        console().print(estimates_view(found, found.card(), language))
        if html is not None:
            say(msg("Page: {path}", path=html))
        more = [
            "labels",
            "next",
            samples or "SAMPLES",
            "--labels",
            tables[0],
            "--out",
            "more.jsonl",
        ]
        if queue is not None:
            more = ["labels", "next", "--study", "STUDY", "--out", "more.jsonl"]
        say(msg("Next, for a narrower interval: {command}", command=command_line(*more)))
    raise typer.Exit(0 if found.passed else 1)


def _by_metric(
    tables: list[Path], **repeated: list[str] | list[Path] | None
) -> list[dict[str, object]]:
    """Each pair of files, with its own value of each option that is given once for each pair."""
    pairs, odd = divmod(len(tables), 2)
    if odd:
        raise InputError(msg("Give the labels and then the verdicts: two files for each metric."))
    given = {"labels": tables[::2], "verdicts": tables[1::2], **repeated}
    for name, values in repeated.items():
        if values and len(values) != pairs:
            raise InputError(
                msg(
                    "--{option} is given {times} for {pairs} of files. Give it once for each pair, "
                    "in the same order.",
                    option=name.replace("_", "-"),
                    times=plural("{n:,} time", "{n:,} times", len(values)),
                    pairs=plural("{n:,} pair", "{n:,} pairs", pairs),
                )
            )
    return [{name: each[pair] for name, each in given.items() if each} for pair in range(pairs)]
