"""`calibrate scorecard`."""

import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import calibrate
from calibrate.cli import _options as options
from calibrate.cli._showing import AsMarkdown, Language
from calibrate.cli._speech import command_line, say
from calibrate.core.errors import InputError
from calibrate.core.messages import msg, parse_language

if TYPE_CHECKING:
    from calibrate._scorecard.result import Scorecard

app = typer.Typer()

_GATES = "Gating"


@app.command()
@options.reads(*options.FOR_SAMPLES)
def scorecard(
    answers: Annotated[
        list[str],
        typer.Argument(
            help="A samples file or an export of traces for each version, the one to compare "
            "with first. NAME=FILE names a version."
        ),
    ],
    study: Annotated[Path, typer.Option(help="The study file with the criteria and the judges.")],
    result: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The study's result. Without it, no judge is certified."),
    ] = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The scorecard's folder.")] = Path(
        "reports", "scorecard"
    ),
    labels: Annotated[
        list[str] | None,
        typer.Option(metavar="[VERSION=]FILE", help="People's labels on these answers."),
    ] = None,
    judge: Annotated[
        list[str] | None,
        typer.Option(
            metavar="[CRITERION=]NAME", help="The judge to use.", show_default="the result's best"
        ),
    ] = None,
    slices: Annotated[
        list[str] | None,
        typer.Option(
            "--slice",
            metavar="COLUMN",
            help="Also give every figure by this column.",
            show_default="the study's",
        ),
    ] = None,
    confidence: Annotated[float, typer.Option(help="Of the two-sided intervals.")] = 0.95,
    min_rate: Annotated[
        float | None,
        typer.Option(help="Exit 1 unless every rate is surely this high.", rich_help_panel=_GATES),
    ] = None,
    max_drop: Annotated[
        float | None,
        typer.Option(
            help="Exit 1 unless any drop is surely this small; 2 points is 0.02.",
            rich_help_panel=_GATES,
        ),
    ] = None,
    allow_uncertified: Annotated[
        bool,
        typer.Option(
            "--allow-uncertified",
            help="Let a gate pass on an uncertified judge's word, without labels.",
            rich_help_panel=_GATES,
        ),
    ] = False,
    dry_run: Annotated[
        bool,
        typer.Option(
            "--dry-run",
            help="Show calls, tokens, price and a prompt, and call nothing.",
            rich_help_panel=options.MONEY,
        ),
    ] = False,
    budget: options.Budget = None,
    batch: options.Batch = False,
    no_wait: options.NoWait = False,
    as_json: options.AsJson = False,
    markdown: AsMarkdown = False,
    language: Language = "en",
    text: Annotated[
        bool, typer.Option(help="--no-text quotes no sample in the page, Markdown or JSON.")
    ] = True,
    *,
    reading: options.Reading,
) -> None:
    """Judge versions of a RAG system on every criterion, and compare them on one page."""
    from calibrate._run.dry_run import Preview
    from calibrate.cli._preview import show_preview
    from calibrate.cli._progress import progress_display
    from calibrate.report.scorecard.views import card_sheet
    from calibrate.report.sheets.sheet import as_terminal
    from calibrate.report.terminal.text import console
    from calibrate.results.result_file import to_json

    language = parse_language(language)
    if as_json and markdown:
        raise InputError(msg("--json and --markdown both print. Choose one."))
    with progress_display() as display:
        found = calibrate.scorecard(
            answers,
            study=study,
            result=result,
            out=out,
            labels=labels or (),
            judge=judge or (),
            slices=slices or (),
            min_rate=min_rate,
            max_drop=max_drop,
            allow_uncertified=allow_uncertified,
            confidence=confidence,
            language=language,
            text=text,
            dry_run=dry_run,
            budget=budget,
            batch=batch,
            wait=not no_wait,
            progress=display.update,
            notify=display.notify,
            **reading,
        )
    if isinstance(found, Preview):
        show_preview(found, budget)
        return
    if as_json:
        typer.echo(to_json(found.to_dict()), nl=False)
    elif markdown:
        typer.echo(found.to_markdown(language=language), nl=False)
    else:
        console().print(as_terminal(card_sheet(found.card(), examples=False), language))
        say(*_last_lines(found, study))
    raise typer.Exit(0 if found.passed else 1)


def _last_lines(found: "Scorecard", study: Path) -> Iterator[str]:
    from calibrate._scorecard.folder import MARKDOWN, PAGE

    yield msg("Report: {path}", path=found.folder / PAGE)
    yield msg("For a pull request: {path}", path=found.folder / MARKDOWN)
    if found.set_aside:
        yield msg("What the folder held before is kept in {path}", path=found.set_aside)
    card = found.card()
    to_label = [each for each in card.handouts if each.purpose == "to_label"]
    for handout in to_label:
        for command in handout.commands:
            yield msg("Next: {command}", command=command_line(*shlex.split(command)[1:]))
    if to_label:
        yield msg("Then run this command again, with --labels for each file of labels.")
    elif any(each.objections for each in card.criteria):
        yield msg("Next: {command}", command=command_line("run", study))
    elif failing := [each.file for each in card.handouts]:
        sheet = ["--study", study, "--out", found.folder / "failing.xlsx"]
        label = command_line("labels", "sheet", found.folder / failing[-1], *sheet)
        yield msg("Next, to have people look at the failing items: {command}", command=label)
    else:
        again = command_line("scorecard", "OLD_ANSWERS", "NEW_ANSWERS", "--study", study)
        yield msg("Next, for a new version of your system: {command}", command=again)
