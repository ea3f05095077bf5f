"""`calibrate labels`: choose items, have them labelled blind, and gather the labels."""

import shlex
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import calibrate
from calibrate.cli import _options as options

if TYPE_CHECKING:
    from calibrate.labelling.labels_file import Merged

app = typer.Typer()
labels_app = typer.Typer(no_args_is_help=True)
app.add_typer(labels_app, name="labels", help="Collect human labels, in Label Studio or a sheet.")

_MAX_LISTED = 20
_SHARE_THE_WORK = (
    "Each has all the items, in another order. To divide them instead, add --overlap 20."
)

Samples = Annotated[Path, typer.Argument(help="The samples to label.")]
Source = Annotated[Path, typer.Argument(help="A samples file, or a result's folder.")]
Rubric = Annotated[str, typer.Option(help="The judges' rubric: a built-in name or a YAML file.")]
AskedScale = Annotated[
    str | None, typer.Option(help="Grades such as 1-5.", show_default="binary, or pairwise")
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
    out: Annotated[Path, typer.Option(help="A new file for the chosen samples.")],
    source: Annotated[
        Path | None, typer.Argument(help="A samples file, or a result's folder.")
    ] = None,
    study: Annotated[
        Path | None,
        typer.Option(help="Hand out this study's queue. Its judges may be asked first."),
    ] = None,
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
    scale: options.LabelScale = None,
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
            count=count,
            split=split,
            disagreements=disagreements,
            feedback=feedback,
            seed=seed,
            labels=labels,
            verdicts=verdicts,
            scale=scale,
            pass_at=pass_at,
            **reading,
        )
    _say(chosen.summary, warnings=chosen.warnings)
    _say(f"Next: calibrate labels push {_typed(out)} --rubric NAME (or `labels sheet`)")


@labels_app.command()
@options.reads(*options.FOR_SAMPLES)
def push(
    samples: Samples,
    rubric: Rubric,
    scale: AskedScale = None,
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
        rubric,
        scale=scale,
        language=language,
        project=project,
        raters=raters,
        overlap=overlap,
        url=url,
        **reading,
    )
    _say(
        f"Project {pushed.project.id} ('{pushed.project.title}'): {pushed.added:,} added, "
        f"{pushed.known:,} there already.",
        f"Raters open: {pushed.url}",
        f"Then: calibrate labels pull {pushed.project.id} --out labels.csv",
        warnings=pushed.warnings,
    )


@labels_app.command()
@options.reads("columns", "label_words")
def pull(
    project: Annotated[str, typer.Argument(help="The project's number or title.")],
    out: LabelsOut,
    update: Update = False,
    scale: options.LabelScale = None,
    url: Url = None,
    *,
    reading: options.Reading,
) -> None:
    """Add each rater's labels in Label Studio to a file. No label in the file is lost."""
    merged = calibrate.labels_pull(
        project,
        out=out,
        update=update,
        scale=scale,
        url=url,
        **reading,
    )
    _show_merged(merged)


@labels_app.command("sheet")
@options.reads(*options.FOR_SAMPLES)
def blind_sheet(
    samples: Samples,
    rubric: Rubric,
    out: Annotated[Path, typer.Option(help="A new xlsx file.")],
    scale: AskedScale = None,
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
        rubric,
        out=out,
        scale=scale,
        language=language,
        raters=raters or (),
        overlap=overlap,
        **reading,
    )
    _say(
        *(
            f"{path}: {count:,} to label."
            for path, count in zip(written.paths, written.counts, strict=True)
        ),
        *([_SHARE_THE_WORK] if written.paths[1:] and overlap is None else []),
        f"Then: calibrate labels import {' '.join(map(_typed, written.paths))} --out labels.csv",
        warnings=written.warnings,
    )


@labels_app.command("import")
@options.reads(*options.FOR_LABELS)
def import_files(
    files: Annotated[
        list[Path], typer.Argument(help="Filled-in sheets, exports or other labels tables.")
    ],
    out: LabelsOut,
    rater: Annotated[str | None, typer.Option(help="Who gave these labels.")] = None,
    update: Update = False,
    scale: options.LabelScale = None,
    *,
    reading: options.Reading,
) -> None:
    """Add the labels of filled-in sheets to a file. No label in the file is lost."""
    merged = calibrate.labels_import(
        files,
        out=out,
        rater=rater,
        update=update,
        scale=scale,
        **reading,
    )
    _show_merged(merged)


@labels_app.command()
@options.reads(*options.FOR_VERDICTS)
def review(
    source: Source,
    out: Annotated[
        Path | None, typer.Option(help="A new file for all of these samples, to label again.")
    ] = None,
    labels: options.Labels = None,
    verdicts: Verdicts = None,
    scale: options.LabelScale = None,
    pass_at: options.PassAt = None,
    *,
    reading: options.Reading,
) -> None:
    """List the items where raters split, or every judge contradicts the label."""
    chosen = calibrate.labels_review(
        source,
        out=out,
        labels=labels,
        verdicts=verdicts,
        scale=scale,
        pass_at=pass_at,
        **reading,
    )
    headings = {"raters_split": "Raters split", "contradicted": "Every judge contradicts the label"}
    for why, heading in headings.items():
        rows = chosen.samples[chosen.samples["queue"] == why]
        said = rows[["id", "people_said", "judges_said"]].itertuples(index=False)
        lines = [f"{item}  " + " | ".join(filter(None, both)) for item, *both in said]
        _list(heading, lines, "--out FILE writes all")
    _say(chosen.summary, warnings=chosen.warnings)
    if out is not None and len(chosen.samples):
        _say(f"{out} holds them, ready for `calibrate labels push` or `sheet`.")


def _show_merged(merged: "Merged") -> None:
    changes = [
        f"{item} by {rater}: {on_disk} on disk, now {label}"
        for item, rater, label, on_disk in merged.differing.itertuples(index=False)
    ]
    kept = "Kept as on disk; --update takes the new label"
    _list("Updated" if merged.updated else kept, changes, "not listed")
    fate = "updated" if merged.updated else "differing"
    _say(
        f"{merged.path}: {merged.added:,} added, {merged.known:,} there already, "
        f"{len(changes):,} {fate}; {merged.total:,} in all.",
        warnings=merged.warnings,
    )
    if merged.earlier_copy is not None:
        _say(f"The file as it was is kept in {merged.earlier_copy}")


def _list(heading: str, lines: list[str], about_the_rest: str) -> None:
    if lines:
        _say(f"{heading}:", *(f"  {line}" for line in lines[:_MAX_LISTED]))
    if len(lines) > _MAX_LISTED:
        _say(f"  and {len(lines) - _MAX_LISTED:,} more ({about_the_rest})")


def _say(*lines: str, warnings: Iterable[str] = ()) -> None:
    from calibrate.report.terminal.text import plain

    for line in (*(f"Warning: {warning}" for warning in warnings), *lines):
        typer.echo(plain(line).plain)


def _typed(path: Path) -> str:
    return shlex.quote(str(path))
