"""Bring each catalogue up to date with the source: `make messages`.

New messages are added with an empty translation, and unused ones are dropped. Name a language, as
in `python -m scripts.update_messages de`, to start its catalogue.
"""

import ast
import sys
from collections.abc import Collection, Iterator
from typing import IO, Any

from babel.messages import Catalog
from babel.messages.extract import extract_from_dir
from babel.messages.pofile import read_po, write_po
from typer.main import get_command

from calibrate.cli import app
from calibrate.cli._root import help_texts, with_subcommands
from calibrate.core.messages import LOCALES, TRANSLATED

_KEYWORDS = {"msg": None, "plural": (1, 2), "msg_in": ((1, "c"), 2)}


def _python_calls(
    file: IO[bytes], keywords: Collection[str], *_: object, **__: object
) -> Iterator[Any]:
    """Babel's own reader misses a message that is a value of another message."""
    for node in ast.walk(ast.parse(file.read())):
        if isinstance(node, ast.Call) and getattr(node.func, "id", None) in keywords:
            texts = tuple(getattr(argument, "value", None) for argument in node.args)
            yield node.lineno, node.func.id, texts, []


def messages_in_source() -> Catalog:
    template = Catalog()
    sources = [("**.py", _python_calls), ("**.html", "jinja2.ext:babel_extract")]
    options = {"**.html": {"silent": "false"}}
    # By default Babel skips folders whose names start with an underscore.
    found = extract_from_dir(
        LOCALES.parent, sources, options, _KEYWORDS, directory_filter=lambda _: True
    )
    for _, _, text, _, context in found:
        template.add(text, context=context)
    for command in with_subcommands(get_command(app)):
        for part, attribute in help_texts(command):
            template.add(str(getattr(part, attribute)))
    return template


def read_catalogue(language: str) -> Catalog:
    path = LOCALES / f"{language}.po"
    if not path.exists():
        header = "# The messages of calibrate. `make messages` brings this file up to date."
        return Catalog(language, header_comment=header, project="calibrate", fuzzy=False)
    with path.open("rb") as file:
        return read_po(file)


def write_catalogue(language: str, catalogue: Catalog) -> None:
    # Sorted, unwrapped and without line numbers, so that two branches' changes merge.
    with (LOCALES / f"{language}.po").open("wb") as file:
        write_po(file, catalogue, 0, no_location=True, sort_output=True, ignore_obsolete=True)


def main() -> None:
    template = messages_in_source()
    for language in {*TRANSLATED, *sys.argv[1:]}:
        catalogue = read_catalogue(language)
        catalogue.update(template, no_fuzzy_matching=True, update_creation_date=False)
        write_catalogue(language, catalogue)


if __name__ == "__main__":
    main()
