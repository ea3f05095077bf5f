"""Where a chat judge's requests go, and whether the provider's usual key may go with them."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import parse_qsl, urlencode, urlsplit

from calibrate.core.errors import InputError
from calibrate.core.messages import msg
from calibrate.core.secrets import VARIABLE
from calibrate.judges.chat.environment import environment_value, with_settings
from calibrate.judges.chat.services import Service, service_at
from calibrate.judges.config import JudgeConfig, is_address

PUBLIC_QUERY = "api-version"


class Provider(NamedTuple):
    name: str
    """Also the name of its SDK, and the prefix of its environment variables."""
    client_class: str
    url: str
    added_by_sdk: str
    """A pattern for the end of a URL that the SDK adds itself, and that people paste in."""


@dataclass(frozen=True)
class Endpoint:
    """A server. The fields that `repr` leaves out may hold keys."""

    service: Service
    is_providers_own: bool
    is_usual: bool
    """Whether the SDK itself would go here, given no address."""
    key_name: str | None
    """The variable whose value is sent as the key, if one is."""
    address: str = field(repr=False)
    url: str = field(repr=False)
    login: str = field(repr=False)
    query: dict[str, str] = field(repr=False)


def find_endpoint(config: JudgeConfig, provider: Provider) -> Endpoint:
    """The judge's server. The provider's usual key goes only where the SDK itself would send it."""
    prefix = provider.name.upper()
    usual = environment_value(f"{prefix}_BASE_URL", config.folder) or provider.url
    if not is_address(usual):
        raise InputError(
            msg(
                "{prefix}_BASE_URL is not an address such as http://localhost:8000/v1.",
                prefix=prefix,
            )
        )
    typed = with_settings(config.base_url or usual, config)
    if not is_address(typed) or VARIABLE.search(host := _host(typed)):
        raise InputError(
            msg(
                "Judge '{name}': base_url is not an address such as http://localhost:8000/v1 once "
                "its variables are filled in. One that is named like a key cannot give the host.",
                name=config.name,
            )
        )
    address = plain_address(typed, provider)
    is_own = address == provider.url
    is_usual = is_own or address == plain_address(usual, provider)
    parts = urlsplit(typed)
    login = parts.netloc.rpartition("@")[0]
    return Endpoint(
        service=service_at(address),
        is_providers_own=is_own,
        is_usual=is_usual,
        key_name=config.api_key_env or (f"{prefix}_API_KEY" if is_usual and not login else None),
        address=address,
        url=f"{parts.scheme}://{host}{_base_path(parts.path, provider)}",
        login=login,
        query=dict(parse_qsl(parts.query)),
    )


def plain_address(url: str, provider: Provider) -> str:
    """A base URL spelled one way, without its login or query. Its path may still hold a key."""
    parts = urlsplit(url)
    query = urlencode([pair for pair in parse_qsl(parts.query) if pair[0] == PUBLIC_QUERY])
    path = _base_path(parts.path, provider)
    return f"{parts.scheme}://{_host(url).lower()}{path}{'?' if query else ''}{query}"


def _host(url: str) -> str:
    return urlsplit(url).netloc.rpartition("@")[2]


def _base_path(path: str, provider: Provider) -> str:
    return re.sub(provider.added_by_sdk, "", path.rstrip("/"))
