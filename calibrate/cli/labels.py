"""`calibrate labels`: choose items, have them labelled blind, and gather the labels."""

from pathlib import Path
from typing import Annotated

import typer

import calibrate
from calibrate.cli import _labels_output as output
from calibrate.cli import _options as options

app = typer.Typer()
labels_app = typer.Typer(no_args_is_help=True)
app.add_typer(labels_app, name="labels", help="Collect human labels, in Label Studio or a sheet.")

Samples = Annotated[Path, typer.Argument(help="The samples to label.")]
Source = Annotated[Path | None, typer.Argument(help="A samples file, or a result's folder.")]
Rubrics = Annotated[
    list[str] | None,
    typer.Option(
        help="The judges' rubric: a built-in name or a YAML file. Once for each question."
    ),
]
AskedStudy = Annotated[Path | None, typer.Option(help="Ask this study's criteria instead.")]
Criteria = Annotated[
    list[str] | None,
    typer.Option("--criterion", metavar="NAME", help="Only this criterion.", show_default="all"),
]
Criterion = Annotated[
    str | None, typer.Option(metavar="NAME", help="Keep one question's labels under this name.")
]
Language = Annotated[str, typer.Option(help="What raters read: en or zh.")]
Url = Annotated[str | None, typer.Option(help="The server.", show_default="LABEL_STUDIO_URL")]
Overlap = Annotated[
    int | None,
    typer.Option(
        min=0,
        help="Give every rater this many common items, and divide the rest.",
        show_default="all",
    ),
]
LabelsOut = Annotated[Path, typer.Option(help="The CSV file that the labels are added to.")]
Update = Annotated[
    bool,
    typer.Option("--update", help="Take a rater's changed label; the earlier file is kept aside."),
]
Verdicts = Annotated[Path | None, typer.Option(help="A table of the judges' verdicts.")]


@labels_app.command("next")
@options.reads(*options.FOR_VERDICTS)
def next_items(
    out: Annotated[
        Path, typer.Option(help="A new file for the chosen samples; with --rater, an xlsx file.")
    ],
    source: Source = None,
    study: Annotated[
        Path | None,
        typer.Option(
            help="Choose for this study, by its queue if it has one. Its judges may be asked first."
        ),
    ] = None,
    raters: Annotated[
        list[str] | None,
        typer.Option(
            "--rater", metavar="NAME", help="With --study: write this person's blind sheet."
        ),
    ] = None,
    overlap: Overlap = None,
    language: Language = "en",
    between: Annotated[
        tuple[str, str] | None,
        typer.Option(
            metavar="A B", help="Only where two of the study's judges, or two rounds, differ."
        ),
    ] = None,
    count: Annotated[
        int | None,
        typer.Option(min=1, help="How many to choose.", show_default="100, or up to the next look"),
    ] = None,
    labels: options.Labels = None,
    split: Annotated[
        str | None, typer.Option(help="Draw from dev or test.", show_default="test")
    ] = None,
    disagreements: Annotated[
        bool, typer.Option("--disagreements", help="Choose the dev items that divide the judges.")
    ] = False,
    feedback: Annotated[
        str | None, typer.Option(help="Choose dev items that end users rated: down, up or any.")
    ] = None,
    verdicts: Verdicts = None,
    seed: Annotated[int, typer.Option(help="The same seed gives the same draw.")] = 0,
    criteria: Criteria = None,
    scale: options.Scales = None,
    pass_at: options.PassAt = None,
    *,
    reading: options.Reading,
) -> None:
    """Choose unlabelled items: at random, or by a study's queue."""
    from calibrate.cli._progress import progress_display

    with progress_display() as display:
        chosen = calibrate.labels_next(
            source,
            study=study,
            between=between,
            progress=display.update,
            notify=display.notify,
            out=out,
            raters=raters or (),
            overlap=overlap,
            language=language,
            count=count,
            split=split,
            disagreements=disagreements,
            feedback=feedback,
            seed=seed,
            labels=labels,
            verdicts=verdicts,
            criteria=criteria or (),
            scale=options.scales(scale),
            pass_at=pass_at,
            **reading,
        )
    output.show_chosen(chosen, out, study, divided=overlap is not None)


@labels_app.command()
@options.reads(*options.FOR_SAMPLES)
def push(
    samples: Samples,
    rubric: Rubrics = None,
    study: AskedStudy = None,
    criteria: Criteria = None,
    scale: options.Scales = None,
    language: Language = "en",
    project: Annotated[
        str | None,
        typer.Option(help="A title, or a project's number.", show_default="SAMPLES - RUBRIC"),
    ] = None,
    raters: Annotated[
        int | None, typer.Option(min=1, help="How many people label each item.", show_default="1")
    ] = None,
    overlap: Overlap = None,
    url: Url = None,
    *,
    reading: options.Reading,
) -> None:
    """Put samples in Label Studio, to be labelled blind. Pushing twice adds nothing twice."""
    pushed = calibrate.labels_push(
        samples,
        rubric or (),
        study=study,
        criteria=criteria or (),
        scale=options.scales(scale),
        language=language,
        project=project,
        raters=raters,
        overlap=overlap,
        url=url,
        **reading,
    )
    output.show_pushed(pushed, url)


@labels_app.command()
@options.reads("columns", "label_words")
def pull(
    project: Annotated[str, typer.Argument(help="The project's number or title.")],
    out: LabelsOut,
    update: Update = False,
    criterion: Criterion = None,
    scale: options.Scales = None,
    url: Url = None,
    *,
    reading: options.Reading,
) -> None:
    """Add each rater's labels in Label Studio to a file. No label in the file is lost."""
    merged = calibrate.labels_pull(
        project,
        out=out,
        update=update,
        criterion=criterion,
        scale=options.scales(scale),
        url=url,
        **reading,
    )
    output.show_merged(merged)


@labels_app.command("sheet")
@options.reads(*options.FOR_SAMPLES)
def blind_sheet(
    samples: Samples,
    out: Annotated[Path, typer.Option(help="A new xlsx file.")],
    rubric: Rubrics = None,
    study: AskedStudy = None,
    criteria: Criteria = None,
    scale: options.Scales = None,
    language: Language = "en",
    raters: Annotated[
        list[str] | None,
        typer.Option("--rater", metavar="NAME", help="Write a workbook for each person named."),
    ] = None,
    overlap: Overlap = None,
    *,
    reading: options.Reading,
) -> None:
    """Write samples as a workbook to be labelled blind, with no server."""
    written = calibrate.labels_sheet(
        samples,
        rubric or (),
        study=study,
        criteria=criteria or (),
        out=out,
        scale=options.scales(scale),
        language=language,
        raters=raters or (),
        overlap=overlap,
        **reading,
    )
    output.show_sheets(written, divided=overlap is not None)


@labels_app.command("import")
@options.reads(*options.FOR_LABELS)
def import_files(
    files: Annotated[
        list[Path], typer.Argument(help="Filled-in sheets, exports or other labels tables.")
    ],
    out: LabelsOut,
    rater: Annotated[str | None, typer.Option(help="Who gave these labels.")] = None,
    update: Update = False,
    criterion: Criterion = None,
    scale: options.Scales = None,
    *,
    reading: options.Reading,
) -> None:
    """Add the labels of filled-in sheets to a file. No label in the file is lost."""
    merged = calibrate.labels_import(
        files,
        out=out,
        rater=rater,
        update=update,
        criterion=criterion,
        scale=options.scales(scale),
        **reading,
    )
    output.show_merged(merged)


@labels_app.command()
@options.reads(*options.FOR_VERDICTS)
def review(
    source: Source = None,
    study: Annotated[Path | None, typer.Option(help="Review this study's labels instead.")] = None,
    out: Annotated[
        Path | None, typer.Option(help="A new file for all of these samples, to label again.")
    ] = None,
    labels: options.Labels = None,
    verdicts: Verdicts = None,
    criteria: Criteria = None,
    scale: options.Scales = None,
    pass_at: options.PassAt = None,
    *,
    reading: options.Reading,
) -> None:
    """List the items where raters split, or every judge contradicts the label."""
    chosen = calibrate.labels_review(
        source,
        study=study,
        out=out,
        labels=labels,
        verdicts=verdicts,
        criteria=criteria or (),
        scale=options.scales(scale),
        pass_at=pass_at,
        **reading,
    )
    output.show_review(chosen, out, study)
