"""Where a chat judge's requests go, and which key may go with them."""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from io import StringIO
from pathlib import Path
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from dotenv import dotenv_values

from calibrate.core.errors import InputError
from calibrate.core.text_files import read_text
from calibrate.judges.config import JudgeConfig, is_address

_PUBLIC_QUERY = "api-version"


class Provider(NamedTuple):
    name: str
    """Also the name of its SDK, and the prefix of its environment variables."""
    url: str
    added_by_sdk: str
    """A pattern for the end of a URL that the SDK adds itself, and that people paste in."""


@dataclass(frozen=True)
class Endpoint:
    """A server. Only `address` and `key_name` may be printed or stored."""

    address: str
    """The URL without its credentials."""
    is_providers_own: bool
    key_name: str | None
    """The variable whose value is sent as the key, if one is."""
    url: str = field(repr=False)
    query: dict[str, str] = field(repr=False)


def find_endpoint(config: JudgeConfig, provider: Provider) -> Endpoint:
    """The judge's server. The provider's usual key goes only where the SDK itself would send it."""
    prefix = provider.name.upper()
    usual = environment_value(f"{prefix}_BASE_URL", config.folder) or provider.url
    if not is_address(usual):
        raise InputError(f"{prefix}_BASE_URL is not an address such as http://localhost:8000/v1.")
    typed = config.base_url or usual
    address = public_address(typed, provider)
    is_own = address == provider.url
    is_usual = is_own or address == public_address(usual, provider)
    key_name = config.api_key_env or (f"{prefix}_API_KEY" if is_usual else None)
    parts = urlsplit(typed)
    url = f"{parts.scheme}://{parts.netloc}{_base_path(parts.path, provider)}"
    return Endpoint(address, is_own, key_name, url, dict(parse_qsl(parts.query)))


def public_address(url: str, provider: Provider) -> str:
    """A base URL spelled one way, without the login or query that may hold a key."""
    parts = urlsplit(url)
    query = urlencode([pair for pair in parse_qsl(parts.query) if pair[0] == _PUBLIC_QUERY])
    host = parts.netloc.rpartition("@")[2].lower()
    return f"{parts.scheme}://{host}{_base_path(parts.path, provider)}{'?' if query else ''}{query}"


def _base_path(path: str, provider: Provider) -> str:
    return re.sub(provider.added_by_sdk, "", path.rstrip("/"))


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
        value
        for name, value in _variables(folder)
        if len(value) >= 8 and re.search("KEY|TOKEN|SECRET|PASSWORD", name, re.IGNORECASE)
    ]


def find_key(endpoint: Endpoint, config: JudgeConfig) -> str | None:
    """The key to send, or `InputError` if one is called for and missing."""
    if endpoint.key_name is None:
        return None
    key = environment_value(endpoint.key_name, config.folder)
    name = shown_name(endpoint.key_name)
    if key is None:
        raise InputError(
            f"Judge '{config.name}' needs an API key, and {name} is not set. Set it in the "
            f"environment, or add it as NAME=key to {config.folder / '.env'}."
        )
    if not (key.isascii() and key.isprintable()):
        raise InputError(f"{name} holds characters that no API key has. Copy the key again.")
    return key


def shown_name(key_name: str) -> str:
    """A variable's name for a message, unless it might be a key that was pasted in its place."""
    looks_like_a_key = len(key_name) >= 20 and re.search(r"[a-z].*\d|\d.*[a-z]|\w{48}", key_name)
    return "the variable that api_key_env names" if looks_like_a_key else key_name


def secrets_of(endpoint: Endpoint, key: str | None) -> list[str]:
    """Every text that must be taken out of a server's words, longest first."""
    parts = urlsplit(endpoint.url)
    login = parts.password or parts.username or ""
    hidden = [value for name, value in endpoint.query.items() if name != _PUBLIC_QUERY]
    return sorted({key or "", login, unquote(login), *hidden} - {""}, key=len, reverse=True)
