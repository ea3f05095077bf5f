"""Values from the environment and from `.env` files, and `${NAME}` in a judge's settings.

A variable that is named like a key is filled in only as a request leaves. So a new key changes no
reply's place in the store and no certificate, and checking one needs no key. Any other variable is
filled in at once, as if its value were typed.
"""

import os
import re
from collections.abc import Iterator, Mapping
from io import StringIO
from pathlib import Path
from typing import Any

from dotenv import dotenv_values

from calibrate.core.errors import InputError
from calibrate.core.messages import msg
from calibrate.core.secrets import SECRET_NAME, VARIABLE, map_texts
from calibrate.core.text_files import read_text
from calibrate.judges.config import JudgeConfig


def environment_value(name: str, folder: Path) -> str | None:
    """From the environment, or a `.env` beside the study, above it, or in the working folder."""
    return next((value for variable, value in _variables(folder) if variable == name), None)


def _variables(folder: Path) -> Iterator[tuple[str, str]]:
    def sources() -> Iterator[Mapping[str, str | None]]:
        yield os.environ
        for place in (folder.absolute(), folder.absolute().parent, Path.cwd()):
            if (place / ".env").is_file():
                yield dotenv_values(stream=StringIO(read_text(place / ".env")))

    for source in sources():
        yield from ((name, text.strip()) for name, text in source.items() if text and text.strip())


def likely_secrets(folder: Path) -> list[str]:
    """Whatever a user's own code might hold as a key, to be taken out of its error messages."""
    return [
        value for name, value in _variables(folder) if len(value) >= 8 and SECRET_NAME.search(name)
    ]


def with_settings(value: Any, config: JudgeConfig) -> Any:
    """A setting with its variables filled in, except those that hold keys."""
    return _filled(value, config, keys=False)


def with_keys(value: Any, config: JudgeConfig) -> Any:
    """What `with_settings` gave, with the keys filled in too."""
    return _filled(value, config, keys=True)


def _filled(value: Any, config: JudgeConfig, *, keys: bool) -> Any:
    def value_of(variable: re.Match[str]) -> str:
        if bool(SECRET_NAME.search(variable[1])) != keys:
            return variable[0]
        found = environment_value(variable[1], config.folder)
        if found is None:
            raise InputError(
                msg(
                    "Judge '{name}' uses {variable}, which is not set. Set it in the environment, "
                    "or add it as NAME=value to {path}.",
                    name=config.name,
                    variable=variable[0],
                    path=config.folder / ".env",
                )
            )
        return found

    return map_texts(value, lambda text, _: VARIABLE.sub(value_of, text))
