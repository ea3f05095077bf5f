"""`calibrate demo`."""

from pathlib import Path
from typing import Annotated

import typer

from calibrate.cli._output import Language
from calibrate.core.messages import parse_language

app = typer.Typer()


@app.command()
def demo(
    out: Annotated[Path, typer.Option(help="Where the results go.")] = Path("reports/demo"),
    language: Language = "en",
) -> None:
    """Certify real models against people's labels, and try judges live. Needs no key."""
    from calibrate._demo.api import run_demo
    from calibrate.cli._progress import progress_display
    from calibrate.report.terminal.demo import demo_view
    from calibrate.report.terminal.text import console

    spoken = parse_language(language)
    with progress_display() as display:
        found = run_demo(out.expanduser(), spoken, display.update)
    console().print(demo_view(found, spoken), soft_wrap=False)
