"""`calibrate run`: ask a study's judges, and decide on each."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

import calibrate
from calibrate.cli._options import MONEY, Batch, Budget, NoWait
from calibrate.cli._output import Language, Text, say_what_follows, show_result
from calibrate.cli._speech import say, say_next
from calibrate.core.messages import msg

app = typer.Typer()


@app.command()
def run(
    study: Annotated[Path, typer.Argument(help="The study file.")],
    out: Annotated[
        Path | None,
        typer.Option(help="The result's folder.", show_default="reports/ and the study's name"),
    ] = None,
    round_name: Annotated[
        str | None,
        typer.Option("--round", metavar="NAME", help="Ask afresh; earlier replies are kept."),
    ] = None,
    split: Annotated[
        str | None,
        typer.Option(metavar="dev", help="Judge only the dev items. This certifies nothing."),
    ] = None,
    language: Language = "en",
    text: Text = True,
    dry_run: Annotated[
        bool,
        typer.Option(
            "--dry-run",
            help="Show calls, tokens, price and a prompt, and call nothing.",
            rich_help_panel=MONEY,
        ),
    ] = False,
    try_out: Annotated[
        bool,
        typer.Option(
            "--try",
            help="Ask about three items, and show each reply, verdict and price.",
            rich_help_panel=MONEY,
        ),
    ] = False,
    budget: Budget = None,
    early_stop: Annotated[
        bool,
        typer.Option(
            "--early-stop", help="Stop a judge that cannot plausibly pass.", rich_help_panel=MONEY
        ),
    ] = False,
    batch: Batch = False,
    no_wait: NoWait = False,
) -> None:
    """Score labelled samples with a study's judges, and say which may run unattended."""
    if dry_run:
        from calibrate.cli._preview import show_preview

        preview = calibrate.dry_run(
            study, round=round_name, split=split, budget=budget, batch=batch, early_stop=early_stop
        )
        show_preview(preview, budget)
        say(msg("Next: the same command without --dry-run."))
        return

    if try_out:
        from calibrate.cli._tryout import show_tryout

        show_tryout(calibrate.try_judges(study, round=round_name, budget=budget))
        say_next("run", study, *(["--round", round_name] if round_name else []))
        return

    from calibrate.cli._progress import progress_display

    # A dev run or another round must not take the place of the certificate that is in use.
    suffixes = [re.sub(r"[^\w.-]+", "-", part) for part in (round_name, split) if part]
    with progress_display() as display:
        result = calibrate.run(
            study,
            out=out or Path("reports", "-".join([study.stem, *suffixes])),
            round=round_name,
            split=split,
            budget=budget,
            early_stop=early_stop,
            batch=batch,
            wait=not no_wait,
            language=language,
            text=text,
            progress=display.update,
            notify=display.notify,
        )
    show_result(result, language)
    baseline = Path("reports", study.stem)
    if round_name and not split and _is_to_audit(result, baseline):
        say_next("audit", result.folder, "--baseline", baseline)
    else:
        say_what_follows(result, study)


def _is_to_audit(result: "calibrate.Result | calibrate.Overview", baseline: Path) -> bool:
    """Whether an earlier round certified one of its judges: it takes an audit to see a decline."""
    from calibrate.results.result_file import read_result

    if isinstance(result, calibrate.Result) and not result.findings.result.waiting:
        now = result.findings.result
        with suppress(calibrate.InputError):
            then = read_result(baseline)
            held = any(then.judges[name].certified for name in then.judges.keys() & now.judges)
            return held and then.round != now.round
    return False
