"""`calibrate init`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

import calibrate

app = typer.Typer()


@app.command()
def init(folder: Annotated[Path, typer.Argument(help="Where the lab goes.")] = Path()) -> None:
    """Make a lab with example judges, starter sets and notebooks. Overwrites nothing."""
    lab = calibrate.init(folder)
    typer.echo(f"Wrote {len(lab.written)} files in {folder.resolve()}.")
    if lab.kept:
        typer.echo(f"{len(lab.kept)} were there already, and are left as they are.")
    if any(path.name == ".gitignore" for path in lab.kept):
        typer.echo("Make sure that .gitignore lists .env, which will hold your keys.")
    step_in = "" if folder.resolve() == Path.cwd() else f"cd {shlex.quote(str(folder))} && "
    typer.echo(f"Try it with no key: {step_in}calibrate run judges/starter.yaml")
    typer.echo("Then point judges/study.yaml at your own samples and labels.")
    typer.echo("With few labels or none yet, turn on `sampling` there.")
