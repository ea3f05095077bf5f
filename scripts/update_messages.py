"""Bring each catalogue up to date with the source: `make messages`.

New messages are added with an empty translation, and unused ones are dropped. Name a language, as
in `python -m scripts.update_messages de`, to start its catalogue.
"""

import sys

from babel.messages import Catalog
from babel.messages.extract import extract_from_dir
from babel.messages.pofile import read_po, write_po

from calibrate.core.messages import LOCALES, TRANSLATED

_KEYWORDS = {"msg": None, "plural": (1, 2), "msg_in": ((1, "c"), 2)}
_SOURCES = [("**.py", "python"), ("**.html", "jinja2.ext:babel_extract")]


def messages_in_source() -> Catalog:
    template = Catalog()
    options = {"**.html": {"silent": "false"}}
    # By default Babel skips folders whose names start with an underscore.
    found = extract_from_dir(
        LOCALES.parent, _SOURCES, options, _KEYWORDS, directory_filter=lambda _: True
    )
    for _, _, text, _, context in found:
        template.add(text, context=context)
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
