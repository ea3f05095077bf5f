"""`calibrate estimate`."""

from pathlib import Path
from typing import Annotated, Literal, TypeVar

import typer

from calibrate.cli import _options as options
from calibrate.core.errors import InputError
from calibrate.core.messages import counted

app = typer.Typer()

T = TypeVar("T")

_GATES = "Comparing and gating"


@app.command()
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
        int | None, typer.Option(help="The judge's grades from here up count as a pass.")
    ] = None,
    score_threshold: Annotated[
        float | None, typer.Option(help="Scores from here up count as a pass.", show_default="0.5")
    ] = None,
    as_json: options.AsJson = False,
    columns: options.Columns = None,
    label_words: options.LabelWords = None,
    encoding: options.Encoding = None,
    sheet: options.Sheet = None,
) -> None:
    """Estimate a pass rate from many verdicts, corrected by a few labels."""
    from calibrate._estimate import api as workflow
    from calibrate.report.terminal.estimate import estimate_view
    from calibrate.report.terminal.text import console, plain
    from calibrate.results.result_file import to_json

    pairs, odd = divmod(len(tables), 2)
    if odd:
        raise InputError("Give the labels and then the verdicts: two files for each metric.")
    found = {}
    for place in range(pairs):
        one = workflow.estimate(
            tables[2 * place],
            tables[2 * place + 1],
            samples=samples,
            judge=_of_pair("--judge", judge, place, pairs),
            method=method,
            confidence=confidence,
            baseline=_of_pair("--baseline", baseline, place, pairs),
            baseline_labels=_of_pair("--baseline-labels", baseline_labels, place, pairs),
            min_rate=min_rate,
            max_drop=max_drop,
            scale=scale,
            pass_at=pass_at,
            judge_scale=judge_scale,
            judge_pass_at=judge_pass_at,
            score_threshold=score_threshold,
            columns=options.pairs("--column", columns),
            label_words=options.pairs("--label-word", label_words),
            encoding=encoding,
            sheet=sheet,
        )
        name = _of_pair("--metric", metric, place, pairs) or one.metric
        if name in found:
            raise InputError(f"Two pairs of files measure '{name}'. Name each with --metric.")
        found[name] = one
    advice = workflow.diagnose(found) if pairs > 1 else None
    passed = all(each.passed for each in found.values())
    if as_json:
        metrics = {name: each.to_dict() | {"metric": name} for name, each in found.items()}
        several = {"format": 1, "metrics": metrics, "look_first": advice, "passed": passed}
        typer.echo(to_json(several if pairs > 1 else metrics[name]), nl=False)
    else:
        for name, each in found.items():
            console().print(estimate_view(name, each))
        if advice:
            console().print("", plain(advice, "bold"), sep="\n")
    raise typer.Exit(0 if passed else 1)


def _of_pair(option: str, values: list[T] | None, place: int, pairs: int) -> T | None:
    if values and len(values) != pairs:
        raise InputError(
            f"{option} is given {counted(len(values), 'time')} for {counted(pairs, 'pair')} of "
            "files. Give it once for each pair, in the same order."
        )
    return values[place] if values else None
