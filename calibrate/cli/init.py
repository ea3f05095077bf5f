"""`calibrate init`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

import calibrate
from calibrate.cli._speech import command_line, say
from calibrate.core.messages import msg

app = typer.Typer()


@app.command()
def init(folder: Annotated[Path, typer.Argument(help="Where the lab goes.")] = Path()) -> None:
    """Make a lab with example judges, starter sets and notebooks. Overwrites nothing."""
    lab = calibrate.init(folder)
    say(msg("Wrote {count} files in {path}.", count=len(lab.written), path=folder.resolve()))
    if lab.kept:
        say(msg("{count} were there already, and are left as they are.", count=len(lab.kept)))
    if any(path.name == ".gitignore" for path in lab.kept):
        say(msg("Make sure that .gitignore lists .env, which will hold your keys."))
    say(msg("For your own data, edit judges/study.yaml. First try a study that needs no key."))
    step_in = "" if folder.resolve() == Path.cwd() else f"cd {shlex.quote(str(folder))} && "
    say(msg("Next: {command}", command=step_in + command_line("run", "judges/starter.yaml")))
