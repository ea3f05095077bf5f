"""`calibrate demo`."""

from pathlib import Path
from typing import Annotated

import typer

import calibrate
from calibrate.cli._output import Language, show_result

app = typer.Typer()


@app.command()
def demo(
    out: Annotated[Path, typer.Option(help="Where the result goes.")] = Path("reports/demo"),
    language: Language = "en",
) -> None:
    """Judge the starter set with local NLI models and baselines. Needs no key."""
    from calibrate._run.demo import demo_study, has_local_models
    from calibrate.cli._progress import progress_display

    with progress_display() as display:
        if not has_local_models():
            display.notify(
                "The NLI models need the `local` extra, so only the baselines run. "
                "In a checkout, `make demo` installs it."
            )
        result = calibrate.run(
            demo_study(out / "demo-lab"),
            out=out,
            language=language,
            progress=display.update,
            notify=display.notify,
        )
    show_result(result, language)
