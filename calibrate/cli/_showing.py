"""How `check`, `compare` and `audit` give their answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from calibrate.cli._options import LANGUAGE_CODES
from calibrate.cli._speech import say, say_next
from calibrate.core.errors import InputError
from calibrate.core.messages import msg, parse_language

if TYPE_CHECKING:
    from calibrate.report.shown import Shown

Folder = Annotated[
    Path, typer.Argument(metavar="DIR", help="The folder that `run` or `certify` wrote.")
]
AsMarkdown = Annotated[
    bool, typer.Option("--markdown", help="Print a Markdown summary, as for a pull request.")
]
HtmlFile = Annotated[Path | None, typer.Option(metavar="FILE", help="Also write an HTML page.")]
Language = Annotated[
    str, typer.Option(metavar=LANGUAGE_CODES, help="English or Chinese. JSON is always English.")
]


@dataclass(frozen=True)
class Output:
    as_json: bool
    markdown: bool
    html: Path | None
    language: str
    text: bool = True

    def show(self, answer: "Shown", then: Sequence[object]) -> None:
        """`then` is the command that follows, which only the terminal's view names."""
        from calibrate.report.sheets.sheet import as_terminal
        from calibrate.report.terminal.text import console
        from calibrate.results.result_file import to_json

        language = parse_language(self.language)
        if self.as_json and self.markdown:
            raise InputError(msg("--json and --markdown both print. Choose one."))
        if self.html is not None:
            answer.save_html(self.html, language=language, text=self.text)
        if self.as_json:
            typer.echo(to_json(answer.to_dict()), nl=False)
        elif self.markdown:
            typer.echo(answer.to_markdown(language=language, text=self.text), nl=False)
        else:
            console().print(as_terminal(answer.sheet(text=self.text), language))
            if self.html is not None:
                say(msg("Page: {path}", path=self.html))
            say_next(*then)
